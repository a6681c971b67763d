package torch

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func olderCholesky(k *kernel.Call) layout.Layout {
	if k.X.Empty(k.Env) { // nothing is checked
		return k.RowMajorLike(k.Input())
	}
	return readMatrices(k, k.Input(), squareMatrix).requireDType().overwritten()
}

// system is the equations A X = B, or X A = B, with both sides expanded to one batch.
type system struct{ a, b matrices }

func readSystem(k *kernel.Call, a, b kernel.Operand, left bool) system {
	square, sides := readMatrices(k, a, squareMatrix), readMatrices(k, b, anyMatrix)
	kernel.Check(checkSameDType(a, b))
	side := sides.n
	if left {
		side = sides.m
	}
	k.RejectIf(!k.Env.NeedEq(square.n, side), ops.ShapeMismatch, "%s, %v, does not fit %s, %v", b.Role, ops.Shape(b.Shape()), a.Role, ops.Shape(a.Shape()))
	return broadcastSystem(square, sides)
}

func broadcastSystem(a, b matrices) system {
	batch := kernel.Must(a.k.Broadcast(rules.BatchDims(a.Layout), rules.BatchDims(b.Layout)))
	s := system{a.expandedTo(batch), b.expandedTo(batch)}
	if s.b.Empty(a.k.Env) {
		a = s.b
	}
	a.requireDType()
	return s
}

func padOp() ops.Op {
	return ops.Op{Names: "pad", Signature: "x, pad: [sizes], mode: str = constant, value: number = None", Forms: ops.Functional, Copies: ops.Computes,
		Run: compute(pad), Help: "Add elements before and after dims, from the last dim back; negative amounts crop.", AutocastFor: padCasts}
}

func padCasts(c *ops.Call) (cpu, cuda ops.Cast) {
	if mode := c.Str("mode"); mode == "replicate" || mode == "reflect" && len(c.Sizes("pad")) < 6 {
		return ops.ToFloat32, ops.NoCast
	}
	return ops.NoCast, ops.NoCast
}

// padding is what is added before and after one dim.
type padding struct {
	dim           int
	before, after dim.Dim
}

func pad(k *kernel.Call) layout.Layout {
	amounts, shape, mode := k.Sizes("pad"), k.X.Shape(), k.Str("mode")
	k.RejectIf(len(amounts)%2 != 0 || len(amounts) > 2*len(shape), ops.BadArgument,
		"pad takes two amounts for each of at most %s, and has %d", diag.Count(len(shape), "dim"), len(amounts))
	pads := make([]padding, len(amounts)/2)
	for i := range pads {
		p := padding{len(shape) - 1 - i, amounts[2*i], amounts[2*i+1]}
		pads[i], shape[p.dim] = p, shape[p.dim].Add(p.before).Add(p.after)
	}
	kernel.Check(ops.As(ops.NotImplementedError, checkWord(k, "mode", "constant reflect replicate circular")))
	if mode == "constant" {
		return padWithConstant(k, pads, shape)
	}
	value, known := ops.AsFloat(k.Value("value"))
	k.RejectIf(known && value != 0, ops.BadArgument, "only the mode constant takes a value to fill with")
	requirePadFromEdges(k, mode, pads)
	if mode == "circular" {
		return k.RowMajor(shape, k.X.DType).WithEdgesOf(k.X.Layout)
	}
	kernel.Check(k.CheckDType(k.X.DType, kernel.Numeric))
	format, result := ops.SuggestFormat(k.Env, k.X.Layout), resampled(k, shape)
	if format != ops.ContiguousFormat {
		k.Note(ops.DeviceDependent, "the CPU keeps channels-last here; CUDA may give a row-major result")
	}
	if len(pads) == 3 && k.X.Rank() == 4 { // the kernel for a single volume is row-major, whatever the result's format
		k.Contiguous(k.Input(), ops.ContiguousFormat)
		k.Contiguous(kernel.Operand{Layout: result, Role: "its result"}, ops.ContiguousFormat)
	} else {
		k.Contiguous(k.Input(), format)
	}
	return result
}

// padWithConstant crops first. If nothing is left to add, the result is a clone of that view.
func padWithConstant(k *kernel.Call, pads []padding, shape []dim.Dim) layout.Layout {
	cropped, grows := k.Input(), false
	for _, p := range pads {
		size := cropped.Size(p.dim)
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.AtLeast(amount, 0) {
				size = size.Add(amount)
			} else if !grows {
				grows = !k.Env.IsZero(amount)
			}
		}
		k.RejectIf(!k.AtLeast(size, 0), ops.OutOfRange, "dim %d has size %v, too small for the negative padding to crop", p.dim, cropped.Size(p.dim))
		cropped = cropped.Resized(p.dim, size)
	}
	if !grows {
		return cropped.Preserved(k.Env, k.X.DType)
	}
	value, _ := ops.AsFloat(k.Value("value"))
	kernel.Check(rules.CheckTorchOverflow(k.Call, ops.Float(value), k.X.DType))
	return resampled(k, shape)
}

// requirePadFromEdges checks the modes that fill with the tensor's own elements.
func requirePadFromEdges(k *kernel.Call, mode string, pads []padding) {
	leading := k.X.Rank() - len(pads)
	k.RaiseIf(len(pads) < 1 || len(pads) > 3 || leading < 1 || leading > 2, ops.NotImplementedError, ops.WrongRank,
		"mode %s pads the last 1 to 3 dims, and needs 1 or 2 more before them", mode)
	k.NeedsBindingIf(k.X.Empty(k.Env) && (leading == 1 || !hasOnlyEmptyBatch(k)), "mode "+mode+" on an empty image")
	for _, p := range pads {
		size := k.X.Axes[p.dim].Size
		kept := size
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.AtLeast(amount, 0) {
				kept = kept.Add(amount)
			} else {
				k.RejectIf(mode == "reflect" && !k.IsBelow(amount, size) || mode == "circular" && !k.Env.NeedLessEq(amount, size), ops.OutOfRange,
					"dim %d has size %v, too small for mode %s to add %v", p.dim, size, mode, amount)
			}
		}
		wrapsTooFar := mode == "circular" && !(k.Env.NeedLessEq(p.before, kept) && k.Env.NeedLessEq(p.after, kept))
		k.NoRuleIf(!dim.Identical(kept, size) && (wrapsTooFar || !k.AtLeast(size.Add(p.before).Add(p.after), 1)),
			"cropping this much in mode "+mode, "crop with a slice")
	}
}
