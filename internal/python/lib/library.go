package lib

import "github.com/tlayout/tlayout/internal/python/interp"

// Library implements interp.Library.
type Library struct{}

// classTables has what each builtin class itself defines. It is searched in order, so the most used come first.
var classTables = [...]struct {
	class *Class
	fill  func(table)
}{
	{interp.ObjectType, objectMembers}, {interp.TypeType, typeMembers}, {interp.DictType, dictMembers}, {interp.SuperType, superMembers},
	{interp.ListType, listMembers}, {interp.TupleType, tupleMembers}, {interp.StrType, strMembers}, {interp.SetType, setMembers},
	{interp.FunctionType, functionMembers}, {interp.MethodType, methodMembers}, {interp.BuiltinType, builtinMembers},
	{interp.IntType, intMembers}, {interp.BoolType, boolMembers}, {interp.FloatType, floatMembers}, {interp.NoneType, noneMembers},
	{interp.RangeType, rangeMembers}, {interp.SliceType, sliceMembers}, {interp.FrozenSetType, frozenSetMembers},
	{interp.BytesType, bytesMembers}, {interp.ModuleType, moduleMembers},
	{keysType, setViewMembers}, {itemsType, setViewMembers}, {valuesType, viewMembers},
	{interp.IteratorType, iteratorMembers}, {interp.GeneratorType, generatorMembers}, {enumerateType, adapterMembers},
	{zipType, adapterMembers}, {mapType, adapterMembers}, {filterType, adapterMembers}, {reversedType, adapterMembers},
	{propertyType, propertyMembers}, {staticMethodType, wrapperMembers}, {classMethodType, wrapperMembers},
	{interp.BaseException, exceptionMembers}, {interp.StopIteration, stopIterationMembers}, {interp.SystemExit, systemExitMembers},
	{interp.ImportError, importErrorMembers},
}

var (
	filledTables                      [len(classTables)]lazyTable
	builtins, capitalized, mathModule lazyTable
)

// Attributes implements interp.Library.
func (Library) Attributes(class *Class) map[string]Value {
	for i := range classTables {
		if classTables[i].class == class {
			return filledTables[i].get(classTables[i].fill)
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
		from = builtins.get(lowerCaseBuiltins)
	case len(name) >= len("Warning"):
		from = capitalized.get(capitalizedBuiltins)
	}
	v, found := from[name]
	return v, found
}

// Natives returns the part of a module that is written in Go, or nil if it has none. The caller must not change it.
func Natives(module string) map[string]Value {
	if module == "math" {
		return mathModule.get(mathFunctions)
	}
	return nil
}
