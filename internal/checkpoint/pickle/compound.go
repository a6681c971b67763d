package pickle

import "errors"

// produce runs an opcode that leaves a value on the stack, and returns that value.
func (d *Decoder) produce() ref {
	switch d.op {
	case opDup:
		return d.top()
	case opGet, opBinGet, opLongBinGet:
		return d.recall(d.memoIndex())
	case opEmptyTuple:
		return d.newContainer(Tuple)
	case opTuple1, opTuple2, opTuple3:
		return d.newContainer(Tuple, d.pop(int(d.op-opTuple1)+1)...)
	case opTuple, opFrozenSet:
		return d.newContainer(Tuple, d.popToMark()...)
	case opEmptyList, opEmptySet:
		return d.newContainer(List)
	case opList:
		return d.newContainer(List, d.popToMark()...)
	case opEmptyDict:
		return d.newContainer(Dict)
	case opDict:
		return d.newContainer(Dict, d.inPairs(d.popToMark())...)
	case opStackGlobal:
		names := d.pop(2)
		if names[0].Kind() != String || names[1].Kind() != String {
			d.fail(errors.New("the name of a class is not a string"))
		}
		return d.newContainer(Global, names...)
	case opReduce, opNewObj:
		return d.newObject(d.pop(2)...)
	case opNewObjEx:
		return d.newObject(d.pop(3)...)
	case opInst: // this and OBJ make instances of Python 2's old-style classes
		return d.newObject(d.literal(), d.newContainer(Tuple, d.popToMark()...))
	case opObj:
		if operands := d.popToMark(); len(operands) > 0 {
			return d.newObject(operands[0], d.newContainer(Tuple, operands[1:]...))
		}
		d.fail(errors.New("an instance has no class"))
	case opPersID:
		return d.newContainer(Persistent, d.literal())
	case opBinPersID:
		return d.newContainer(Persistent, d.pop(1)...)
	}
	return d.literal()
}

// newObject takes a callable, its arguments, and perhaps its keywords.
func (d *Decoder) newObject(call ...ref) ref {
	var parts [objectParts]ref
	copy(parts[:], call)
	// The arguments may be a subclass of tuple, such as a named tuple, which is itself written as a call.
	if parts[args].Kind() == Object {
		parts[args] = d.partsOf(parts[args])[args]
	}
	if parts[args].Kind() != Tuple {
		d.fail(errors.New("the arguments of a call are not a tuple"))
	}
	return d.newContainer(Object, parts[:]...)
}

func (d *Decoder) appendItems(items []ref) {
	d.addTo(List, appended, items, "it appends to something that is not a list")
}

func (d *Decoder) setItems(keysAndValues []ref) {
	d.addTo(Dict, assigned, d.inPairs(keysAndValues), "it sets a key of something that is not a dict")
}

// addTo extends the container at the top of the stack, or if an object is there, the one that is a part of it.
func (d *Decoder) addTo(kind Kind, part int, more []ref, otherwise string) {
	target := d.top()
	if object := target; object.Kind() == Object {
		if target = d.partsOf(object)[part]; target.Kind() == None {
			target = d.newContainer(kind)
			d.partsOf(object)[part] = target
		}
	}
	if target.Kind() == kind {
		d.extend(target, more)
	} else {
		d.fail(errors.New(otherwise))
	}
}

func (d *Decoder) inPairs(keysAndValues []ref) []ref {
	if len(keysAndValues)%2 != 0 {
		d.fail(errors.New("a key has no value"))
	}
	return keysAndValues
}

func (d *Decoder) setState(value ref) {
	if object := d.top(); object.Kind() == Object {
		d.partsOf(object)[state] = value
	} else {
		d.fail(errors.New("it sets the state of something that is not an object"))
	}
}

// discard pops a value or a mark. An object with its own state setter is written as the object,
// setter(object, state) and POP, so that call is what gives it its state.
func (d *Decoder) discard() {
	if d.available() == 0 {
		d.popToMark()
		return
	}
	given := Value{d.store, d.pop(1)[0]}.part(Object, args)
	if target := given.At(0); given.Len() == 2 && d.available() > 0 && target.ref == d.top() {
		if target.Kind() == Object && target.part(Object, state).Kind() == None {
			d.setState(given.At(1).ref)
		}
	}
}
