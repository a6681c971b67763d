package lib

import (
	"strings"

	"github.com/tlayout/tlayout/internal/python/interp"
)

// Library implements interp.Library.
type Library struct{}

// Attribute implements interp.Library.
func (l Library) Attribute(class *Class, name string) (Value, bool) {
	if class == interp.ObjectType && !strings.HasPrefix(name, "__") {
		return nil, false // every attribute of every instance is looked for here
	}
	v, found := l.tableOf(class)[name]
	return v, found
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

// tableOf returns what a builtin class itself defines.
func (Library) tableOf(class *Class) table {
	switch class {
	case interp.ObjectType:
		return objectTable.get()
	case interp.TypeType:
		return typeTable.get()
	case interp.NoneType:
		return noneTable.get()
	case interp.IntType:
		return intTable.get()
	case interp.BoolType:
		return boolTable.get()
	case interp.FloatType:
		return floatTable.get()
	case interp.StrType:
		return strTable.get()
	case interp.BytesType:
		return bytesTable.get()
	case interp.TupleType:
		return tupleTable.get()
	case interp.ListType:
		return listTable.get()
	case interp.RangeType:
		return rangeTable.get()
	case interp.SliceType:
		return sliceTable.get()
	case interp.DictType:
		return dictTable.get()
	case keysType, itemsType:
		return setViewTable.get()
	case valuesType:
		return viewTable.get()
	case interp.SetType:
		return setTable.get()
	case interp.FrozenSetType:
		return frozenSetTable.get()
	case interp.FunctionType:
		return functionTable.get()
	case interp.MethodType:
		return methodTable.get()
	case interp.BuiltinType:
		return builtinTable.get()
	case interp.IteratorType:
		return iteratorTable.get()
	case enumerateType, zipType, mapType, filterType, reversedType:
		return adapterTable.get()
	case interp.GeneratorType:
		return generatorTable.get()
	case interp.ModuleType:
		return moduleTable.get()
	case interp.SuperType:
		return superTable.get()
	case propertyType:
		return propertyTable.get()
	case staticMethodType, classMethodType:
		return wrapperTable.get()
	case interp.BaseException:
		return exceptionTable.get()
	case interp.StopIteration:
		return stopIterationTable.get()
	case interp.SystemExit:
		return systemExitTable.get()
	}
	return nil
}
