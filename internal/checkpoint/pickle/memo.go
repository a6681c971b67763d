package pickle

import (
	"fmt"
	"strconv"
)

// memo holds the values that a pickle can refer back to. Python numbers them 0, 1, 2...;
// any other index goes to a map, so that a huge one allocates nothing.
type memo struct {
	dense  []Value
	sparse map[uint64]Value
}

func (m *memo) len() uint64 { return uint64(len(m.dense) + len(m.sparse)) }

func (m *memo) put(index uint64, v Value) error {
	switch next := uint64(len(m.dense)); {
	case index < next:
		m.dense[index] = v
	case index == next:
		m.dense = append(m.dense, v)
		delete(m.sparse, index)
	case len(m.sparse) >= maxSparseMemo:
		return fmt.Errorf("more than the limit of %d values are numbered out of order", maxSparseMemo)
	default:
		if m.sparse == nil {
			m.sparse = map[uint64]Value{}
		}
		m.sparse[index] = v
	}
	return nil
}

func (m *memo) get(index uint64) (Value, error) {
	if index < uint64(len(m.dense)) {
		return m.dense[index], nil
	}
	if v, ok := m.sparse[index]; ok {
		return v, nil
	}
	return nil, fmt.Errorf("it refers back to value %d, which was never stored", index)
}

func isPut(op byte) bool {
	return op == opPut || op == opBinPut || op == opLongBinPut || op == opMemoize
}

func (d *Decoder) remember(in *instruction) error {
	index, err := d.memoIndex(in)
	if err != nil {
		return err
	}
	v, err := d.top()
	if err != nil {
		return err
	}
	return d.memo.put(index, v)
}

func (d *Decoder) recall(in *instruction) (Value, error) {
	index, err := d.memoIndex(in)
	if err != nil {
		return nil, err
	}
	return d.memo.get(index)
}

func (d *Decoder) memoIndex(in *instruction) (uint64, error) {
	switch in.op {
	case opMemoize:
		return d.memo.len(), nil
	case opPut, opGet:
		index, err := strconv.ParseUint(string(in.operand), 10, 64)
		if err != nil {
			return 0, fmt.Errorf("%.20q is not an index", in.operand)
		}
		return index, nil
	}
	return in.number(), nil
}
