package pickle

import (
	"errors"
	"fmt"
	"io"
)

// Limits on one pickle.
const (
	maxOpcodes     = 10_000_000 // a tensor takes about 30
	maxStack       = 1_000_000  // Python appends in batches of 1,000, so only a tuple gets near
	maxSparseMemo  = 2_000_000  // Python 2 numbers from 1, so all of its memo is out of order
	maxString      = 4096       // a longer string is passed over and becomes [Opaque]
	maxStringBytes = 128 << 20  // of all the strings that are kept
)

// Decoder reads pickles that follow one another in a stream.
type Decoder struct {
	scanner
	stack []Value
	marks []int
	memo  memo
}

// NewDecoder reads r from its start. Long strings are not read.
func NewDecoder(r *io.SectionReader) *Decoder {
	return &Decoder{scanner: scanner{source: r, buffer: make([]byte, 0, bufferBytes)}}
}

// Offset returns how many bytes the pickles so far took.
func (d *Decoder) Offset() int64 { return d.position }

// Decode reads the next pickle.
func (d *Decoder) Decode() (Value, error) {
	start := d.position
	remembered, err := d.measure()
	if err != nil {
		return nil, err
	}
	d.position = start
	d.stack, d.marks, d.memo = nil, nil, memo{dense: make([]Value, 0, remembered)}
	if err := d.each(d.step); err != nil {
		return nil, err
	}
	return d.stack[len(d.stack)-1], nil
}

// measure reads the pickle without building anything, so that one which is too long or cut off is
// refused at little cost. It returns how many values go into the memo.
func (d *Decoder) measure() (remembered int, err error) {
	var opcodes, stringBytes int
	err = d.each(func(in *instruction) error {
		opcodes++
		if isPut(in.op) {
			remembered++
		} else if len(in.operand) > 0 && !hasFixedOperand(in.op) {
			stringBytes += len(in.operand)
		}
		switch {
		case opcodes > maxOpcodes:
			return fmt.Errorf("it is longer than the limit of %d opcodes", maxOpcodes)
		case stringBytes > maxStringBytes:
			return fmt.Errorf("its strings take more than the limit of %d MiB", maxStringBytes>>20)
		}
		return nil
	})
	return remembered, err
}

// each passes use the instructions of one pickle, STOP included.
func (d *Decoder) each(use func(*instruction) error) error {
	in := new(instruction)
	for {
		start := d.position
		err := d.scan(in)
		if err == nil {
			err = use(in)
		}
		if err != nil {
			return fmt.Errorf("pickle, byte %d: %w", start, err)
		}
		if in.op == opStop {
			return nil
		}
	}
}

func (d *Decoder) step(in *instruction) error {
	if len(d.stack)+len(d.marks) > maxStack {
		return fmt.Errorf("its stack grows past the limit of %d values", maxStack)
	}
	if isPut(in.op) {
		return d.remember(in)
	}
	switch in.op {
	case opProto:
		if in.number() > highestProtocol {
			return fmt.Errorf("protocol %d is newer than %d", in.number(), highestProtocol)
		}
		return nil
	case opFrame:
		return d.need(in.number())
	case opStop, opReadOnlyBuffer:
		_, err := d.top()
		return err
	case opMark:
		d.marks = append(d.marks, len(d.stack))
		return nil
	case opPop:
		return d.discard()
	case opPopMark:
		_, err := d.popToMark()
		return err
	case opAppend, opAppends, opAddItems:
		return d.appendItems(in.op)
	case opSetItem, opSetItems:
		return d.setItems(in.op)
	case opBuild:
		return d.build()
	}
	value, err := d.produce(in)
	d.stack = append(d.stack, value)
	return err
}

// produce runs an opcode that leaves a value on the stack, and returns that value.
func (d *Decoder) produce(in *instruction) (Value, error) {
	switch in.op {
	case opDup:
		return d.top()
	case opGet, opBinGet, opLongBinGet:
		return d.recall(in)
	case opEmptyTuple, opTuple1, opTuple2, opTuple3, opTuple, opEmptyList, opList, opEmptySet, opFrozenSet:
		return d.sequence(in.op)
	case opEmptyDict:
		return &Dict{}, nil
	case opDict:
		return d.dict()
	case opGlobal:
		return global(in), nil
	case opStackGlobal:
		return d.stackGlobal()
	case opReduce, opNewObj, opNewObjEx:
		return d.call(in.op)
	case opInst, opObj:
		return d.instance(in)
	case opPersID:
		return &Persistent{ID: string(in.operand)}, nil
	case opBinPersID:
		id, err := d.pop(1)
		return &Persistent{ID: At(id, 0)}, err
	case opNextBuffer:
		return nil, errors.New("it refers to a buffer that is not in the file")
	}
	return scalar(in)
}

// available counts the values above the latest mark.
func (d *Decoder) available() int {
	if len(d.marks) == 0 {
		return len(d.stack)
	}
	return len(d.stack) - d.marks[len(d.marks)-1]
}

// pop removes n values. The slice is valid until the next push.
func (d *Decoder) pop(n int) ([]Value, error) {
	if d.available() < n {
		return nil, errors.New("an opcode has too few operands")
	}
	values := d.stack[len(d.stack)-n:]
	d.stack = d.stack[:len(d.stack)-n]
	return values, nil
}

func (d *Decoder) popToMark() ([]Value, error) {
	if len(d.marks) == 0 {
		return nil, errors.New("an opcode has no MARK before it")
	}
	values, err := d.pop(d.available())
	d.marks = d.marks[:len(d.marks)-1]
	return values, err
}

func (d *Decoder) top() (Value, error) {
	if d.available() == 0 {
		return nil, errors.New("an opcode has no operand")
	}
	return d.stack[len(d.stack)-1], nil
}

func (d *Decoder) discard() error {
	if d.available() == 0 {
		_, err := d.popToMark()
		return err
	}
	values, err := d.pop(1)
	// A class with its own state setter is written as the object, setter(object, state), then POP.
	call, isCall := At(values, 0).(*Object)
	below, _ := d.top()
	if target, ok := below.(*Object); ok && isCall && len(call.Args.Items) == 2 && call.Args.Items[0] == below && target.State == nil {
		target.State = call.Args.Items[1]
	}
	return err
}
