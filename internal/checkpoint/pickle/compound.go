package pickle

import (
	"cmp"
	"errors"
	"slices"
)

// produce runs an opcode that leaves a value on the stack, and returns that value.
func (d *Decoder) produce() Value {
	switch d.op {
	case opDup:
		return d.top()
	case opGet, opBinGet, opLongBinGet:
		return d.recall(d.memoIndex())
	case opEmptyTuple, opEmptyList, opEmptySet:
		return newSequence(nil, d.op == opEmptyTuple)
	case opTuple1, opTuple2, opTuple3:
		return newSequence(d.pop(int(d.op-opTuple1)+1), true)
	case opTuple, opList, opFrozenSet:
		return newSequence(d.popToMark(), d.op != opList)
	case opEmptyDict:
		return &Dict{}
	case opDict:
		return d.addEntries(nil, d.popToMark())
	case opStackGlobal:
		return d.stackGlobal(d.pop(2))
	case opReduce, opNewObj:
		return d.call(d.pop(2))
	case opNewObjEx:
		return d.call(d.pop(3))
	case opInst: // this and OBJ make instances of Python 2's old-style classes
		return &Object{Callable: d.literal(), Args: newSequence(d.popToMark(), true)}
	case opObj:
		if operands := d.popToMark(); len(operands) > 0 {
			return &Object{Callable: operands[0], Args: newSequence(operands[1:], true)}
		}
		d.fail(errors.New("an instance has no class"))
	case opPersID:
		return &Persistent{ID: d.literal()}
	case opBinPersID:
		return &Persistent{ID: d.pop(1)[0]}
	}
	return d.literal()
}

func newSequence(items []Value, tuple bool) *Sequence {
	return &Sequence{Items: append([]Value(nil), items...), Tuple: tuple}
}

func (d *Decoder) stackGlobal(names []Value) Global {
	module, moduleOK := names[0].(String)
	name, nameOK := names[1].(String)
	if !moduleOK || !nameOK {
		d.fail(errors.New("the name of a class is not a string"))
	}
	return Global{Module: string(module), Name: string(name)}
}

func (d *Decoder) call(operands []Value) *Object {
	args, ok := operands[1].(*Sequence)
	if subclass, isObject := operands[1].(*Object); isObject {
		// The arguments may be a subclass of tuple, such as a named tuple, which is itself written as a call.
		args, ok = subclass.Args, true
	}
	if !ok || !args.Tuple {
		d.fail(errors.New("the arguments of a call are not a tuple"))
	}
	return &Object{Callable: operands[0], Args: args, Keywords: At(operands, 2)}
}

func (d *Decoder) appendItems(items []Value) {
	target := d.top()
	if object, ok := target.(*Object); ok {
		object.Items = cmp.Or(object.Items, &Sequence{})
		target = object.Items
	}
	if list, ok := target.(*Sequence); ok && !list.Tuple {
		list.Items = append(list.Items, items...)
	} else {
		d.fail(errors.New("it appends to something that is not a list"))
	}
}

func (d *Decoder) setItems(keysAndValues []Value) {
	switch target := d.top().(type) {
	case *Dict:
		d.addEntries(target, keysAndValues)
	case *Object:
		target.Entries = d.addEntries(target.Entries, keysAndValues)
	default:
		d.fail(errors.New("it sets a key of something that is not a dict"))
	}
}

// addEntries returns dict, or a new one if that is nil.
func (d *Decoder) addEntries(dict *Dict, keysAndValues []Value) *Dict {
	if len(keysAndValues)%2 != 0 {
		d.fail(errors.New("a key has no value"))
	}
	dict = cmp.Or(dict, &Dict{})
	for pair := range slices.Chunk(keysAndValues, 2) {
		dict.Entries = append(dict.Entries, Entry{Key: pair[0], Value: At(pair, 1)})
	}
	return dict
}

func (d *Decoder) setState(state Value) {
	if object, ok := d.top().(*Object); ok {
		object.State = state
	} else {
		d.fail(errors.New("it sets the state of something that is not an object"))
	}
}

// discard pops a value or a mark. An object with its own state setter is written as the object,
// setter(object, state) and POP, so that call is what gives it its state.
func (d *Decoder) discard() {
	if d.available() == 0 {
		d.popToMark()
	} else if call, ok := d.pop(1)[0].(*Object); ok && len(call.Args.Items) == 2 && d.available() > 0 {
		if target, ok := d.top().(*Object); ok && call.Args.Items[0] == target && target.State == nil {
			target.State = call.Args.Items[1]
		}
	}
}
