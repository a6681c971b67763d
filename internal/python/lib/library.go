package lib

import "github.com/tlayout/tlayout/internal/python/interp"

// Library implements interp.Library.
type Library struct{}

// classTables has what each builtin class itself defines. It is searched in order, so the most used come first.
var classTables = [...]struct {
	class *Class
	table *lazyTable
}{
	{interp.ObjectType, objectTable}, {interp.TypeType, typeTable}, {interp.DictType, dictTable}, {interp.SuperType, superTable},
	{interp.ListType, listTable}, {interp.TupleType, tupleTable}, {interp.StrType, strTable}, {interp.SetType, setTable},
	{interp.FunctionType, functionTable}, {interp.MethodType, methodTable}, {interp.BuiltinType, builtinTable},
	{interp.IntType, intTable}, {interp.BoolType, boolTable}, {interp.FloatType, floatTable}, {interp.NoneType, noneTable},
	{interp.RangeType, rangeTable}, {interp.SliceType, sliceTable}, {interp.FrozenSetType, frozenSetTable},
	{interp.BytesType, bytesTable}, {interp.ModuleType, moduleTable},
	{keysType, setViewTable}, {itemsType, setViewTable}, {valuesType, viewTable},
	{interp.IteratorType, iteratorTable}, {interp.GeneratorType, generatorTable}, {enumerateType, adapterTable},
	{zipType, adapterTable}, {mapType, adapterTable}, {filterType, adapterTable}, {reversedType, adapterTable},
	{propertyType, propertyTable}, {staticMethodType, wrapperTable}, {classMethodType, wrapperTable},
	{interp.BaseException, exceptionTable}, {interp.StopIteration, stopIterationTable}, {interp.SystemExit, systemExitTable},
	{interp.ImportError, importErrorTable},
}

// Attributes implements interp.Library.
func (Library) Attributes(class *Class) map[string]Value {
	for i := range classTables {
		if classTables[i].class == class {
			return classTables[i].table.get()
		}
	}
	return nil
}

// Builtin returns a builtin function, class or constant. print is the host's.
func Builtin(name string) (Value, bool) {
	var from table
	switch {
	case len(name) < len("id"):
	case name[0] > 'Z':
		from = builtins.get()
	case len(name) >= len("Warning"):
		from = capitalized.get()
	}
	v, found := from[name]
	return v, found
}

// Natives returns the part of a module that is written in Go, or nil if it has none. The caller must not change it.
func Natives(module string) map[string]Value {
	if module == "math" {
		return mathModule.get()
	}
	return nil
}
