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
		from = builtins()
	case len(name) >= len("Warning"):
		from = capitalized()
	}
	v, found := from[name]
	return v, found
}

// Natives returns the part of a module that is written in Go, or nil if it has none. The caller must not change it.
func Natives(module string) map[string]Value {
	if module == "math" {
		return mathModule()
	}
	return nil
}

// tableOf returns what a builtin class itself defines.
func (Library) tableOf(class *Class) table {
	switch class {
	case interp.ObjectType:
		return objectTable()
	case interp.TypeType:
		return typeTable()
	case interp.NoneType:
		return noneTable()
	case interp.IntType:
		return intTable()
	case interp.BoolType:
		return boolTable()
	case interp.FloatType:
		return floatTable()
	case interp.StrType:
		return strTable()
	case interp.BytesType:
		return bytesTable()
	case interp.TupleType:
		return tupleTable()
	case interp.ListType:
		return listTable()
	case interp.RangeType:
		return rangeTable()
	case interp.SliceType:
		return sliceTable()
	case interp.DictType:
		return dictTable()
	case keysType, itemsType:
		return setViewTable()
	case valuesType:
		return viewTable()
	case interp.SetType:
		return setTable()
	case interp.FrozenSetType:
		return frozenSetTable()
	case interp.FunctionType:
		return functionTable()
	case interp.MethodType:
		return methodTable()
	case interp.BuiltinType:
		return builtinTable()
	case interp.IteratorType:
		return iteratorTable()
	case enumerateType, zipType, mapType, filterType, reversedType:
		return adapterTable()
	case interp.GeneratorType:
		return generatorTable()
	case interp.ModuleType:
		return moduleTable()
	case interp.SuperType:
		return superTable()
	case propertyType:
		return propertyTable()
	case staticMethodType, classMethodType:
		return wrapperTable()
	case interp.BaseException:
		return exceptionTable()
	case interp.StopIteration:
		return stopIterationTable()
	case interp.SystemExit:
		return systemExitTable()
	}
	return nil
}
