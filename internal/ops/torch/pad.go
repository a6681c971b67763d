package torch

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func padOp() ops.Op {
	return ops.Op{Names: "pad", Signature: "x, pad: [sizes], mode: str = constant, value: number = None", Forms: ops.Functional, Copies: ops.Computes,
		Run: kernel.Compute(pad), Help: "Add elements before and after dims, from the last dim back; negative amounts crop.", AutocastFor: padCasts}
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

func pad(k *kernel.Call) (layout.Layout, error) {
	amounts, shape := k.Sizes("pad"), k.X.Shape()
	if len(amounts)%2 != 0 || len(amounts) > 2*len(shape) {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "pad takes two amounts for each of at most %s, and has %d",
			diag.Count(len(shape), "dim"), len(amounts))
	}
	pads := make([]padding, len(amounts)/2)
	for i := range pads {
		p := padding{len(shape) - 1 - i, amounts[2*i], amounts[2*i+1]}
		pads[i], shape[p.dim] = p, shape[p.dim].Add(p.before).Add(p.after)
	}
	mode := k.Str("mode")
	if mode == "constant" {
		return padWithConstant(k, pads, shape)
	}
	if err := checkPadFromEdges(k, mode, pads); err != nil {
		return layout.Layout{}, err
	}
	format := ops.SuggestFormat(k.Env, k.X.Layout)
	if mode == "circular" {
		format = ops.ContiguousFormat
	}
	if format != ops.ContiguousFormat {
		k.Note(ops.DeviceDependent, "the CPU keeps channels-last here; CUDA may give a row-major result")
	}
	result := k.LayoutIn(format, shape, k.X.DType).WithEdgesOf(k.X.Layout)
	switch {
	case mode == "circular":
	case len(pads) == 3 && k.X.Rank() == 4: // the kernel for a single volume is row-major, whatever the result's format
		k.Contiguous(k.Input(), ops.ContiguousFormat)
		k.Contiguous(kernel.Operand{Layout: result, Role: "its result"}, ops.ContiguousFormat)
	default:
		k.Contiguous(k.Input(), format)
	}
	return result, nil
}

// padWithConstant crops first. If nothing is left to add, the result is a clone of that view.
func padWithConstant(k *kernel.Call, pads []padding, shape []dim.Dim) (layout.Layout, error) {
	cropped, grows := k.X.Layout, false
	for _, p := range pads {
		a := cropped.Axes[p.dim]
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.AtLeast(amount, 0) {
				a.Size = a.Size.Add(amount)
			} else if !grows {
				grows = !k.Env.IsZero(amount)
			}
		}
		if !k.AtLeast(a.Size, 0) {
			return cropped, ops.Reject(ops.OutOfRange, "dim %d has size %v, which is less than is cropped from it", p.dim, k.X.Axes[p.dim].Size)
		}
		cropped = cropped.WithAxis(p.dim, a.Size, a.Stride)
	}
	if !grows {
		return cropped.Preserved(k.Env, k.X.DType), nil
	}
	value, _ := ops.AsFloat(k.Value("value"))
	return resampled(k, shape), rules.CheckTorchOverflow(k.Call, ops.Float(value), k.X.DType)
}

// checkPadFromEdges checks the modes that fill with the tensor's own elements.
func checkPadFromEdges(k *kernel.Call, mode string, pads []padding) error {
	switch leading := k.X.Rank() - len(pads); {
	case !ops.HasWord("reflect replicate circular", mode):
		return ops.Raise(ops.NotImplementedError, ops.BadArgument, "the modes are constant, reflect, replicate and circular, not %q", diag.Clip(mode))
	case len(pads) < 1 || len(pads) > 3 || leading < 1 || leading > 2:
		return ops.Raise(ops.NotImplementedError, ops.WrongRank, "mode %s pads the last 1 to 3 dims, and needs 1 or 2 more before them", mode)
	case k.X.Empty(k.Env) && (leading == 1 || !hasOnlyEmptyBatch(k, k.Input())):
		return ops.NeedsBinding("mode " + mode + " on an empty image")
	}
	for _, p := range pads {
		size := k.X.Axes[p.dim].Size
		kept := size
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.AtLeast(amount, 0) {
				kept = kept.Add(amount)
			} else if mode == "reflect" && !k.IsBelow(amount, size) || mode == "circular" && !k.Env.NeedLessEq(amount, size) {
				return ops.Reject(ops.OutOfRange, "dim %d has size %v, too small for mode %s to add %v", p.dim, size, mode, amount)
			}
		}
		wrapsTooFar := mode == "circular" && !(k.Env.NeedLessEq(p.before, kept) && k.Env.NeedLessEq(p.after, kept))
		if !dim.Identical(kept, size) && (wrapsTooFar || !k.AtLeast(size.Add(p.before).Add(p.after), 1)) {
			return ops.NoRule("cropping this much in mode "+mode, "crop with a slice")
		}
	}
	if mode == "circular" {
		return nil
	}
	return k.CheckDType(k.X.DType, kernel.Numeric)
}
