package pickle

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// Decoder reads pickles that follow one another in a stream.
type Decoder struct {
	in          input
	stack       []Value
	marks       []int
	memo        memo
	stringBytes int
}

// NewDecoder reads from r, which holds size bytes. If r can seek, long strings are not read.
func NewDecoder(r io.Reader, size int64) *Decoder {
	return &Decoder{in: input{source: r, buffer: bufio.NewReaderSize(r, 4*MaxString), size: size}}
}

// Offset returns how many bytes the pickles so far took.
func (d *Decoder) Offset() int64 { return d.in.position }

// Decode reads the next pickle.
func (d *Decoder) Decode() (Value, error) {
	d.stack, d.marks, d.memo = nil, nil, memo{}
	for range MaxOpcodes {
		start := d.in.position
		op, err := d.in.uint(1)
		if err == nil {
			err = d.step(byte(op))
		}
		if err != nil {
			return nil, fmt.Errorf("pickle, byte %d: %w", start, err)
		}
		if op == opStop {
			return d.stack[len(d.stack)-1], nil
		}
		if len(d.stack)+len(d.marks) > MaxStack {
			return nil, fmt.Errorf("the pickle's stack grows past the limit of %d values", MaxStack)
		}
	}
	return nil, fmt.Errorf("the pickle is longer than the limit of %d opcodes", MaxOpcodes)
}

func (d *Decoder) step(op byte) error {
	switch op {
	case opProto:
		return d.protocol()
	case opFrame:
		length, err := d.in.uint(8)
		if err != nil {
			return err
		}
		return d.in.need(length)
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
	case opPut, opBinPut, opLongBinPut, opMemoize:
		return d.remember(op)
	case opAppend, opAppends, opAddItems:
		return d.appendItems(op)
	case opSetItem, opSetItems:
		return d.setItems(op)
	case opBuild:
		return d.build()
	}
	value, err := d.produce(op)
	d.stack = append(d.stack, value)
	return err
}

// produce runs an opcode that leaves a value on the stack, and returns that value.
func (d *Decoder) produce(op byte) (Value, error) {
	switch op {
	case opDup:
		return d.top()
	case opGet, opBinGet, opLongBinGet:
		return d.recall(op)
	case opEmptyTuple, opTuple1, opTuple2, opTuple3, opTuple, opEmptyList, opList, opEmptySet, opFrozenSet:
		return d.sequence(op)
	case opEmptyDict:
		return &Dict{}, nil
	case opDict:
		return d.dict()
	case opGlobal:
		return d.global()
	case opStackGlobal:
		return d.stackGlobal()
	case opReduce, opNewObj, opNewObjEx:
		return d.call(op)
	case opInst, opObj:
		return d.instance(op)
	case opPersID:
		id, err := d.keptLine()
		return &Persistent{ID: id}, err
	case opBinPersID:
		id, err := d.pop(1)
		return &Persistent{ID: At(id, 0)}, err
	case opNextBuffer:
		return nil, errors.New("it refers to a buffer that is not in the file")
	}
	return d.scalar(op)
}

func (d *Decoder) protocol() error {
	version, err := d.in.uint(1)
	if version > highestProtocol {
		return fmt.Errorf("protocol %d is newer than %d", version, highestProtocol)
	}
	return err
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
	// A class with its own state setter is written as setter(object, state), then POP.
	if call, ok := At(values, 0).(*Object); ok && len(call.Args.Items) == 2 {
		if target, ok := call.Args.Items[0].(*Object); ok && target.State == nil {
			target.State = call.Args.Items[1]
		}
	}
	return err
}
