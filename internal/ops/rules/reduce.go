package rules

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// ReducedShape drops the reduced dims, or keeps them with size 1.
func ReducedShape(shape []dim.Dim, reduced []int, keep bool) []dim.Dim {
	result := make([]dim.Dim, 0, len(shape))
	for d, size := range shape {
		if !slices.Contains(reduced, d) {
			result = append(result, size)
		} else if keep {
			result = append(result, dim.Of(1))
		}
	}
	return result
}

// CheckNotEmptyAlong rejects an empty dim, for a reduction such as max that has no identity.
func CheckNotEmptyAlong(k *kernel.Call, dims []int) error {
	for _, d := range dims {
		if k.Env.IsZero(k.X.Axes[d].Size) {
			return ops.Raise(ops.ByFramework(k.Op.Framework, ops.IndexError, ops.ValueError), ops.ShapeMismatch, "dim %d is empty, so it has no largest or smallest element", d)
		}
	}
	return nil
}
