package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// withArrays makes arrays of the lists and numbers that a NumPy op is given in place of arrays. Each is a step, since
// a list of arrays is copied. An array in place of a shape becomes its elements.
func (m *machine) withArrays(op *ops.Op, args interp.Args) interp.Args {
	if op.Framework != ops.NumPy || op.Forms == ops.Einops || ops.HasWord("astype unstack take_along_axis "+ops.FromNumPy, op.Name()) {
		return args
	}
	args, position := slices.Clone(args), 0
	if ops.HasWord("dot inner vdot", op.Name()) && len(args) > 1 {
		for i, arg := range args[:2] { // a list without elements has no say in the dtype
			if m.isHollow(arg.Value) && !m.isHollow(args[1-i].Value) {
				args[i].Value = m.asArray(arg.Value, layout.Bool)
			}
		}
	}
	for i, arg := range args {
		switch op.ArrayLikeAt(position, arg.Keyword) {
		case ops.ListsAndNumbers:
			args[i].Value = m.arrayFor(arg.Value, !ops.HasWord("real imag", op.Name())) // those give a number for a number
		case ops.ListsOnly:
			args[i].Value = m.arrayFor(arg.Value, false)
		case ops.Integers:
			args[i].Value = m.integersIn(arg.Value)
		case ops.EachItem:
			if m.isNested(arg.Value) || interp.Is[*tensor](arg.Value) {
				numbersToo := op.Name() != "concatenate" // it promotes them as a ufunc does
				args[i].Value = interp.Tuple(each.Map(m.Items(arg.Value), func(item Value) Value {
					if t, ok := item.(*tensor); ok && t.now().Framework == ops.Torch {
						return m.sharedArray(t)
					}
					return m.arrayFor(item, numbersToo)
				}))
			}
		}
		if arg.Keyword == "" {
			position++
		}
	}
	return args
}

func (m *machine) arrayFor(v Value, numbersToo bool) Value {
	if n, ok := v.(*numpyNumber); ok && n.dtype.Size() < 8 && numbersToo {
		return m.asArray(v, n.dtype)
	}
	if m.isNested(v) || numbersToo && (interp.IsNumber(v) || interp.Is[*numpyNumber](v)) {
		return m.asArray(v)
	}
	return v
}

// integersIn returns the elements of a vector of integers, if they are known. It returns any other value as it is.
func (m *machine) integersIn(v Value) Value {
	if t, ok := v.(*tensor); ok && t.lost == nil && t.now().Rank() == 1 && t.now().DType.Integer() {
		if elements := m.read(t); elements != nil {
			return interp.Tuple(elements)
		}
	}
	return v
}

func (m *machine) isNested(v Value) bool {
	switch m.Base(v).(type) {
	case interp.Tuple, *interp.List, *interp.Range, *size, *pieces:
		return true
	}
	return false
}

// isHollow reports whether a value is nested lists with nothing else in them.
func (m *machine) isHollow(v Value) (hollow bool) {
	m.Nested(func() { hollow = m.isNested(v) && ops.Every(m.Items(v), m.isHollow) })
	return hollow
}

// forEachArray is np.atleast_1d and its kin on several arrays, which give a tuple.
func (m *machine) forEachArray(op *ops.Op, args interp.Args) (Value, bool) {
	if len(args) < 2 || !ops.HasWord("atleast_1d atleast_2d atleast_3d", op.Called()) {
		return nil, false
	}
	return interp.Tuple(each.Map(args, func(arg ops.Arg) Value { return m.callOp(op, interp.Args{arg}, ops.AsFunction) })), true
}

// ufuncMethod returns a function such as np.add.reduce, whose row has that dotted name.
func (f *opFunction) ufuncMethod(name string) (Value, bool) {
	if f.op.Framework != ops.NumPy || f.self != nil || !f.op.Elementwise {
		return nil, false
	}
	op := catalog.Find(ops.NumPy, f.op.Called()+"."+name, ops.Function)
	return &opFunction{op: op, spelling: ops.AsFunction}, op != nil
}
