package numpy

import (
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// This file has the checks of arguments that several families share.

// checkPaired rejects two sizes that a product sums over together, unless they are equal.
func checkPaired(k *kernel.Call, a, b dim.Dim) error {
	if !k.Env.NeedEq(a, b) {
		return ops.Reject(ops.ShapeMismatch, "the axes that %s pairs have sizes %v and %v, which must be equal", k.Op.Called(), a, b)
	}
	return nil
}

// checkChoice rejects a string argument that is none of some words.
func checkChoice(c *ops.Call, name, words string) error {
	if c.Has(name) && !ops.HasWord(words, c.Str(name)) {
		return ops.Reject(ops.BadArgument, "%s must be one of %s, not %v", name, strings.ReplaceAll(words, " ", ", "), c.Value(name))
	}
	return nil
}

// isTrue is Python's truth of a flag that may be of any type. It is right if checkFlags passes.
func isTrue(c *ops.Call, name string) bool {
	items, _ := ops.Items(c.Value(name))
	number, _ := ops.AsFloat(c.Value(name))
	return number != 0 || len(items) > 0
}

func checkFlags(c *ops.Call, names ...string) error {
	for _, name := range names {
		if _, known := ops.AsFloat(c.Value(name)); c.Has(name) && !known && !ops.IsSequence(c.Value(name)) {
			return ops.NoRule("this value of "+name, "write True or False")
		}
	}
	return nil
}

// isIndexOf reports whether an index, which may count from the end, is within a size.
func isIndexOf(k *kernel.Call, index, size dim.Dim) bool {
	return k.IsBelow(index, size) && k.Env.NeedLessEq(size.Neg(), index)
}

// positionsIn checks integer indices against a size, and counts each from the start.
func positionsIn(k *kernel.Call, indices []ops.Value, size dim.Dim) (positions []ops.Value, err error) {
	for _, v := range indices {
		index := v.(dim.Dim)
		if !isIndexOf(k, index, size) {
			return nil, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no entry %v among %v", index, size)
		}
		if !k.AtLeast(index, 0) {
			index = index.Add(size)
		}
		positions = append(positions, index)
	}
	return positions, nil
}

// knownFloats returns an array's values, or nil unless all are known.
func knownFloats(k *kernel.Call, t *ops.Tensor) (floats []float64) {
	for _, v := range k.Elements(t) {
		f, known := ops.AsFloat(v)
		if !known {
			return nil
		}
		floats = append(floats, f)
	}
	return floats
}
