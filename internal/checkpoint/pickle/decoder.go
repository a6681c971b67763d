package pickle

import (
	"errors"
	"fmt"
	"io"
	"strconv"
)

// Limits on one pickle.
const (
	maxOpcodes     = 10_000_000 // a tensor takes about 30
	maxStack       = 1_000_000  // Python appends in batches of 1,000, so only a tuple gets near
	maxSparseMemo  = 2_000_000  // Python 2 numbers from 1, so all of its memo is out of order
	maxString      = 4096       // a longer string is skipped and becomes [Opaque]
	maxStringBytes = 128 << 20  // of all the strings that are kept
)

// Decoder reads pickles that follow one another in a stream. An instruction that fails records
// its error and finishes with None for what is missing; decoding stops after it.
type Decoder struct {
	scanner
	stack []Value
	marks []int // heights of the stack: 0, then one for each MARK
	memo  memo
}

// NewDecoder reads r from its start. Long strings are not read.
func NewDecoder(r *io.SectionReader) *Decoder {
	return &Decoder{scanner: scanner{source: r, buffer: make([]byte, 0, bufferBytes)}}
}

// Offset returns how many bytes the pickles so far took.
func (d *Decoder) Offset() int64 { return d.position }

// Decode reads the next pickle. Once it has failed, it keeps returning that error.
func (d *Decoder) Decode() (Value, error) {
	start := d.position
	memoSize := d.measure()
	if d.err != nil {
		return nil, d.err
	}
	d.position, d.stack, d.marks = start, nil, []int{0}
	d.memo = memo{dense: make([]Value, 0, memoSize), sparse: map[uint64]Value{}}
	d.each(d.step)
	return d.top(), d.err
}

// measure reads the pickle without building anything, so that one which is too long or cut off is
// refused at little cost. It returns how many values go into the memo.
func (d *Decoder) measure() (memoSize int) {
	var opcodes, stringBytes int
	d.each(func() {
		if d.op == opPut || d.op == opBinPut || d.op == opLongBinPut || d.op == opMemoize {
			memoSize++
		} else if encoding, _ := operandOf(d.op); encoding != fixed {
			stringBytes += len(d.operand)
		}
		if opcodes++; opcodes > maxOpcodes {
			d.fail(fmt.Errorf("it is longer than the limit of %d opcodes", maxOpcodes))
		} else if stringBytes > maxStringBytes {
			d.fail(fmt.Errorf("its strings take more than the limit of %d MiB", maxStringBytes>>20))
		}
	})
	return memoSize
}

// each calls use for each instruction of one pickle, STOP included.
func (d *Decoder) each(use func()) {
	for done := false; !done && d.err == nil; done = d.op == opStop {
		start := d.position
		if d.scan(); d.err == nil {
			use()
		}
		if errors.Is(d.err, errCutOff) {
			d.err = fmt.Errorf("cut off or corrupt: cannot read its pickle at byte %d: %w", start, d.err)
		} else if d.err != nil {
			d.err = fmt.Errorf("cannot read its pickle at byte %d: %w", start, d.err)
		}
	}
}

func (d *Decoder) step() {
	if len(d.stack)+len(d.marks)-1 > maxStack {
		d.fail(fmt.Errorf("its stack grows past the limit of %d values", maxStack))
	}
	switch d.op {
	case opProto:
		if d.operand[0] > highestProtocol {
			d.fail(fmt.Errorf("protocol %d is newer than %d", d.operand[0], highestProtocol))
		}
	case opFrame:
		d.need(littleEndian(d.operand))
	case opStop, opReadOnlyBuffer:
		d.top()
	case opPut, opBinPut, opLongBinPut, opMemoize:
		d.memoize()
	case opMark:
		d.marks = append(d.marks, len(d.stack))
	case opPop:
		d.discard()
	case opPopMark:
		d.popToMark()
	case opAppend:
		d.appendItems(d.pop(1))
	case opAppends, opAddItems:
		d.appendItems(d.popToMark())
	case opSetItem:
		d.setItems(d.pop(2))
	case opSetItems:
		d.setItems(d.popToMark())
	case opBuild:
		d.setState(d.pop(1)[0])
	case opNextBuffer:
		d.fail(errors.New("it refers to a buffer that is not in the file"))
	default:
		value := d.produce() // it may pop, so it has to run before d.stack is read
		d.stack = append(d.stack, value)
	}
}

// available counts the values above the latest mark.
func (d *Decoder) available() int { return len(d.stack) - d.marks[len(d.marks)-1] }

// pop removes n values. The slice is valid until the next push.
func (d *Decoder) pop(n int) []Value {
	if d.available() < n {
		d.fail(errors.New("an opcode has too few operands"))
		return make([]Value, n)
	}
	values := d.stack[len(d.stack)-n:]
	d.stack = d.stack[:len(d.stack)-n]
	return values
}

func (d *Decoder) popToMark() []Value {
	if len(d.marks) == 1 {
		d.fail(errors.New("an opcode has no MARK before it"))
		return nil
	}
	values := d.pop(d.available())
	d.marks = d.marks[:len(d.marks)-1]
	return values
}

func (d *Decoder) top() Value {
	if d.available() == 0 {
		d.fail(errors.New("an opcode has no operand"))
		return nil
	}
	return d.stack[len(d.stack)-1]
}

// memo holds the values that a pickle can refer back to. Python numbers them 0, 1, 2...;
// any other index goes to a map, so that a huge one allocates nothing.
type memo struct {
	dense  []Value
	sparse map[uint64]Value
}

// memoize stores the top of the stack in the memo.
func (d *Decoder) memoize() {
	m, index, v := &d.memo, d.memoIndex(), d.top()
	switch next := uint64(len(m.dense)); {
	case index < next:
		m.dense[index] = v
	case index == next:
		m.dense = append(m.dense, v)
		delete(m.sparse, index)
	case len(m.sparse) >= maxSparseMemo:
		d.fail(fmt.Errorf("more than the limit of %d values are numbered out of order", maxSparseMemo))
	default:
		m.sparse[index] = v
	}
}

func (d *Decoder) recall(index uint64) Value {
	if index < uint64(len(d.memo.dense)) {
		return d.memo.dense[index]
	}
	v, ok := d.memo.sparse[index]
	if !ok {
		d.fail(fmt.Errorf("it refers back to value %d, which was never stored", index))
	}
	return v
}

// memoIndex returns the index that the current instruction stores to or reads from.
func (d *Decoder) memoIndex() uint64 {
	switch d.op {
	case opMemoize:
		return uint64(len(d.memo.dense) + len(d.memo.sparse))
	case opPut, opGet:
		index, err := strconv.ParseUint(string(d.operand), 10, 64)
		if err != nil {
			d.fail(fmt.Errorf("%.20q is not an index", d.operand))
		}
		return index
	}
	return littleEndian(d.operand)
}
