package pickle

import (
	"errors"
	"slices"
	"strings"
)

func (d *Decoder) sequence(op byte) (Value, error) {
	var items []Value
	var err error
	switch op {
	case opTuple1, opTuple2, opTuple3:
		items, err = d.pop(int(op-opTuple1) + 1)
	case opTuple, opList, opFrozenSet:
		items, err = d.popToMark()
	}
	mutable := op == opEmptyList || op == opList || op == opEmptySet
	return &Sequence{Items: append([]Value(nil), items...), Tuple: !mutable}, err
}

func (d *Decoder) dict() (Value, error) {
	items, err := d.popToMark()
	if err != nil {
		return nil, err
	}
	dict := &Dict{}
	return dict, dict.add(items)
}

func (dict *Dict) add(keysAndValues []Value) error {
	if len(keysAndValues)%2 != 0 {
		return errors.New("a key has no value")
	}
	for pair := range slices.Chunk(keysAndValues, 2) {
		dict.Entries = append(dict.Entries, Entry{Key: pair[0], Value: pair[1]})
	}
	return nil
}

// operands pops what an opcode adds to a container, and returns that container too.
func (d *Decoder) operands(op byte) (target Value, items []Value, err error) {
	switch op {
	case opAppend, opBuild:
		items, err = d.pop(1)
	case opSetItem:
		items, err = d.pop(2)
	default:
		items, err = d.popToMark()
	}
	if err != nil {
		return nil, nil, err
	}
	target, err = d.top()
	return target, items, err
}

func (d *Decoder) appendItems(op byte) error {
	target, items, err := d.operands(op)
	if err != nil {
		return err
	}
	if object, ok := target.(*Object); ok {
		if object.Items == nil {
			object.Items = &Sequence{}
		}
		target = object.Items
	}
	list, ok := target.(*Sequence)
	if !ok || list.Tuple {
		return errors.New("it appends to something that is not a list")
	}
	list.Items = append(list.Items, items...)
	return nil
}

func (d *Decoder) setItems(op byte) error {
	target, items, err := d.operands(op)
	if err != nil {
		return err
	}
	switch target := target.(type) {
	case *Dict:
		return target.add(items)
	case *Object:
		if target.Entries == nil {
			target.Entries = &Dict{}
		}
		return target.Entries.add(items)
	}
	return errors.New("it sets a key of something that is not a dict")
}

func (d *Decoder) build() error {
	target, state, err := d.operands(opBuild)
	if err != nil {
		return err
	}
	object, ok := target.(*Object)
	if !ok {
		return errors.New("it sets the state of something that is not an object")
	}
	object.State = state[0]
	return nil
}

func global(in *instruction) Global {
	module, name, _ := strings.Cut(string(in.operand), "\n")
	return Global{Module: module, Name: name}
}

func (d *Decoder) stackGlobal() (Value, error) {
	names, err := d.pop(2)
	if err != nil {
		return nil, err
	}
	module, moduleOK := names[0].(string)
	name, nameOK := names[1].(string)
	if !moduleOK || !nameOK {
		return nil, errors.New("the name of a class is not a string")
	}
	return Global{Module: module, Name: name}, nil
}

func (d *Decoder) call(op byte) (Value, error) {
	count := 2
	if op == opNewObjEx {
		count = 3
	}
	operands, err := d.pop(count)
	if err != nil {
		return nil, err
	}
	args, ok := operands[1].(*Sequence)
	if subclass, isObject := operands[1].(*Object); isObject {
		// The arguments may be a subclass of tuple, such as a named tuple, which is itself written as a call.
		args, ok = subclass.Args, true
	}
	if !ok || !args.Tuple {
		return nil, errors.New("the arguments of a call are not a tuple")
	}
	return &Object{Callable: operands[0], Args: args, Keywords: At(operands, 2)}, nil
}

// instance reads an instance of one of Python 2's old-style classes.
func (d *Decoder) instance(in *instruction) (Value, error) {
	args, err := d.popToMark()
	if err != nil {
		return nil, err
	}
	var class Value
	switch {
	case in.op == opInst:
		class = global(in)
	case len(args) == 0:
		err = errors.New("an instance has no class")
	default:
		class, args = args[0], args[1:]
	}
	return &Object{Callable: class, Args: &Sequence{Items: slices.Clone(args), Tuple: true}}, err
}
