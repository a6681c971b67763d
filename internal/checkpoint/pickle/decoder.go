package pickle

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// Limits on one pickle. Those on all of a file's pickles are in [listing.Budget].
const (
	maxStack      = 1_000_000 // Python appends in batches of 1,000, so only a tuple gets near
	maxSparseMemo = 500_000   // Python itself numbers them in order
	maxString     = 4096      // a longer string is skipped and becomes [Opaque]
)

// Decoder reads pickles that follow one another in a stream. An instruction that fails records
// its error and finishes with None for what is missing; decoding stops after it.
type Decoder struct {
	scanner
	*store
	budget *listing.Budget
	stack  []ref
	marks  []int // heights of the stack: 0, then one for each MARK
	memo   memo
}

// NewDecoder reads r from its start. Long strings are not read.
func NewDecoder(r *io.SectionReader, budget *listing.Budget) *Decoder {
	buffer := make([]byte, 0, min(r.Size(), int64(bufferBytes)))
	return &Decoder{scanner: scanner{source: r, buffer: buffer}, store: &store{}, budget: budget}
}

// Offset returns how many bytes the pickles so far took.
func (d *Decoder) Offset() int64 { return d.position }

// Decode reads the next pickle. Once it has failed, it keeps returning that error.
func (d *Decoder) Decode() (Value, error) {
	d.stack, d.marks, d.memo = nil, []int{0}, memo{sparse: map[uint64]ref{}}
	for d.err == nil {
		start := d.position
		if d.scan(); d.err == nil {
			d.step()
		}
		switch {
		case d.err == nil && d.op == opStop:
			return Value{d.store, d.top()}, nil
		case d.err == nil:
		case errors.Is(d.err, errCutOff):
			d.err = fmt.Errorf("cut off or corrupt: cannot read its pickle at byte %d: %w", start, d.err)
		default:
			d.err = fmt.Errorf("cannot read its pickle at byte %d: %w", start, d.err)
		}
	}
	return Value{}, d.err
}

func (d *Decoder) step() {
	if err := d.budget.Opcode(d.textBytes); err != nil {
		d.fail(err)
	}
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
func (d *Decoder) pop(n int) []ref {
	if d.available() < n {
		d.fail(errors.New("an opcode has too few operands"))
		return make([]ref, n)
	}
	values := d.stack[len(d.stack)-n:]
	d.stack = d.stack[:len(d.stack)-n]
	return values
}

func (d *Decoder) popToMark() []ref {
	if len(d.marks) == 1 {
		d.fail(errors.New("an opcode has no MARK before it"))
		return nil
	}
	values := d.pop(d.available())
	d.marks = d.marks[:len(d.marks)-1]
	return values
}

func (d *Decoder) top() ref {
	if d.available() == 0 {
		d.fail(errors.New("an opcode has no operand"))
		return newRef(None, 0)
	}
	return d.stack[len(d.stack)-1]
}

// memo holds the values that a pickle can refer back to. Python numbers them in order, from 0 or
// in Python 2 from 1. Any other index goes to a map, so that a huge one allocates nothing.
type memo struct {
	first  uint64 // the index of the first in dense
	dense  []ref
	sparse map[uint64]ref
}

// memoize stores the top of the stack in the memo.
func (d *Decoder) memoize() {
	m, index, v := &d.memo, d.memoIndex(), d.top()
	if len(m.dense) == 0 && index == 1 {
		m.first = 1
	}
	switch i := index - m.first; {
	case i < uint64(len(m.dense)):
		m.dense[i] = v
	case i == uint64(len(m.dense)):
		m.dense = append(listing.Doubled(m.dense, 1), v)
		delete(m.sparse, index)
	case len(m.sparse) >= maxSparseMemo:
		d.fail(fmt.Errorf("its memo has more than the limit of %d values that are numbered out of order", maxSparseMemo))
	default:
		m.sparse[index] = v
	}
}

func (d *Decoder) recall(index uint64) ref {
	if i := index - d.memo.first; i < uint64(len(d.memo.dense)) {
		return d.memo.dense[i]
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
