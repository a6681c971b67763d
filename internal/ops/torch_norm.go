package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// affine is a norm's weight and bias, those of them that it has.
type affine []operand

func withAffine(norm func(*kernel, affine) (layout.Layout, error)) func(*kernel) (layout.Layout, error) {
	return func(k *kernel) (layout.Layout, error) {
		var parameters affine
		for _, name := range [...]string{"weight", "bias"} {
			if k.Has(name) {
				parameters = append(parameters, k.named(name))
			}
		}
		return norm(k, parameters)
	}
}

// checkAffine checks a norm's parameters. Beside a 16-bit input they may be float32.
func (k *kernel) checkAffine(parameters affine, shape ...dim.Dim) error {
	x := k.input()
	if len(parameters) > 0 && parameters[0].DType == widened(x.DType) {
		x = parameters[0]
	}
	for _, p := range parameters {
		if err := cmp.Or(k.checkShape(p, shape...), checkSameDType(x, p)); err != nil {
			return err
		}
	}
	return k.checkDomain(k.X.DType, floats)
}

// normalizedShape returns the call's, after checking that the input ends in it.
func (k *kernel) normalizedShape() ([]dim.Dim, error) {
	shape, have := k.sizes("normalized_shape"), k.X.Shape()
	if len(shape) == 0 || !slices.EqualFunc(have[max(len(have)-len(shape), 0):], shape, k.Env.NeedEq) {
		return nil, reject(shapeMismatch, "the input has shape %v, which does not end in the normalised shape %v", Shape(have), Shape(shape))
	}
	return shape, nil
}

func (k *kernel) layerNorm(parameters affine) (layout.Layout, error) {
	shape, err := k.normalizedShape()
	x := k.packed(k.input(), ContiguousFormat)
	for _, p := range parameters {
		k.packed(p, ContiguousFormat)
	}
	return k.rowMajorLike(x), cmp.Or(err, k.checkAffine(parameters, shape...))
}

// rmsNorm has no kernel of its own on the CPU. It is elementwise ops, whose result is made contiguous unless the
// input is channels-last.
func (k *kernel) rmsNorm(parameters affine) (layout.Layout, error) {
	shape, err := k.normalizedShape()
	if len(parameters) > 0 {
		err = cmp.Or(err, k.checkShape(parameters[0], shape...))
	}
	if err = cmp.Or(err, k.checkDomain(k.X.DType, inexact)); err != nil {
		return layout.Layout{}, err
	}
	k.note(otherDevice, "the CPU builds rms_norm from elementwise ops; a GPU may have one kernel, with other copies")
	x := k.cast(k.input(), widened(k.X.DType))
	scale := k.summed(x, layout.RowMajor(x.Rank())[x.Rank()-len(shape):])
	for _, by := range append(affine{scale}, parameters...) {
		if x.Layout, err = promoting(anyDType)(k, x, by); err != nil {
			return x.Layout, err
		}
	}
	if x.role = "its result"; !k.X.LooksChannelsLast(k.Env) {
		x = k.packed(x, ContiguousFormat)
	}
	return k.cast(x, k.X.DType).Layout, nil
}

func (k *kernel) groupNorm(parameters affine) (layout.Layout, error) {
	x, groups := k.input(), k.size("num_groups")
	if err := checkRank(x, 2, layout.MaxRank); err != nil {
		return layout.Layout{}, err
	}
	if !k.atLeast(groups, 1) || !k.Env.NeedDivisible(x.size(1), groups) {
		return layout.Layout{}, reject(shapeMismatch, "%v channels do not fall into %v groups", x.size(1), groups)
	}
	if err := cmp.Or(k.checkSeveralValues(x.Count().FloorDiv(groups)), k.checkAffine(parameters, x.size(1))); err != nil {
		return layout.Layout{}, err
	}
	format := suggestedFormat(k.Env, x.Layout)
	if format != ContiguousFormat {
		k.note(otherDevice, "the CPU keeps channels-last here; a GPU may copy the input to row-major")
	}
	k.packed(x, format)
	return k.newIn(format, x.Shape(), x.DType).Continuing(x.Layout), nil
}

// batchNormAt is the norm of a module that takes inputs of some ranks. Its running statistics are shaped as a weight.
func batchNormAt(leastRank, mostRank int) func(*kernel, affine) (layout.Layout, error) {
	return func(k *kernel, _ affine) (layout.Layout, error) {
		x := k.input()
		if err := checkRank(x, leastRank, mostRank); err != nil {
			return layout.Layout{}, err
		}
		if x.Empty(k.Env) {
			return layout.Layout{}, unsupportedForm("batch norm of an empty tensor", "bind the result with --let")
		}
		format := suggestedFormat(k.Env, x.Layout)
		if x.Contiguous(k.Env) {
			format = ContiguousFormat
		} else if x.ChannelsLast(k.Env) {
			format = channelsLastAt(x.Rank())
		}
		statistics := affine{k.buffer("the running mean", k.size("num_features"))}
		err := cmp.Or(k.checkAffine(statistics, x.size(1)), k.checkSeveralValues(x.Count().FloorDiv(x.size(1))))
		return k.newIn(format, x.Shape(), x.DType).Continuing(x.Layout), err
	}
}

func (k *kernel) checkSeveralValues(count dim.Dim) error {
	if k.isOne(count) {
		return reject(shapeMismatch, "each channel has a single value, which has no variance to normalise by")
	}
	return nil
}

func torchNormalize(k *kernel) (layout.Layout, error) {
	reduced, err := k.reducedDims()
	if err = cmp.Or(err, k.checkDomain(k.X.DType, inexact)); err != nil {
		return layout.Layout{}, err
	}
	x := k.input()
	norm := layout.PackedRowMajor(k.Env, reducedShape(x.Shape(), reduced, true), x.DType.RealPart())
	return promoting(inexact)(k, x, operand{Layout: norm.Stretched(k.Env, x.Shape()), role: "the norm"})
}
