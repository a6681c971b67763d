package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func fftOps() []ops.Op {
	var rows []ops.Op
	for _, t := range []fourier{
		{name: "fft", help: "The Fourier transform"},
		{name: "ifft", conjugates: true, help: "The inverse of fft"},
		{name: "rfft", halves: true, help: "Half of the transform of a real signal"},
		{name: "ihfft", halves: true, conjugates: true, help: "The inverse of hfft"},
		{name: "irfft", doubles: true, help: "The inverse of rfft"},
		{name: "hfft", doubles: true, conjugates: true, help: "The real transform of half of a symmetric signal"},
	} {
		row := func(suffix, signature, help string) ops.Op {
			op := ops.Op{Names: t.name + suffix, Signature: signature + ", norm: str = None", Forms: ops.FFT, Copies: ops.Computes,
				Run: kernel.Compute(t.run), Help: t.help + help, Out: ops.StrictOut, CPUAutocast: ops.ToFloat32}
			if suffix != "" && t.conjugates && (t.halves || t.doubles) { // autocast does not list hfft and ihfft over several dims
				op.CPUAutocast = ops.NoCast
				if t.halves {
					op.Out = ops.UnknownOut
				}
			}
			if t.conjugates && t.doubles {
				return refusingConjugates(op)
			}
			return conjugatedIf(t.endsWithConj, op)
		}
		rows = append(rows,
			row("", "x, n: size = None, dim: int = -1", ". The transformed dim becomes the innermost in memory."),
			row("2", "x, s: sizes = None, dim: ints = (-2,-1)", ", over two dims."),
			row("n", "x, s: sizes = None, dim: ints = None", ", over several dims or all."))
	}
	const frequencies = "n: size, d: number = 1" + factoryOptions
	return append(rows,
		ops.Op{Names: "fftshift", Signature: "x, dim: ints = None", Forms: ops.FFT, Copies: ops.Always, Run: shiftSpectrum(0),
			Help: "Roll dims by half of their size, with one copy for each dim."},
		ops.Op{Names: "ifftshift", Signature: "x, dim: ints = None", Forms: ops.FFT, Copies: ops.Always, Run: shiftSpectrum(1), Help: "The inverse of fftshift."},
		ops.Op{Names: "fftfreq", Signature: frequencies, Forms: ops.FFT, Copies: ops.Creates, Run: frequenciesOf(func(n dim.Dim) dim.Dim { return n }),
			Help: "The n frequencies of fft's result."},
		ops.Op{Names: "rfftfreq", Signature: frequencies, Forms: ops.FFT, Copies: ops.Creates, Run: frequenciesOf(halfSpectrum),
			Help: "The n // 2 + 1 frequencies of rfft's result."},
		rules.ComputeOp("stft", stftWindows+", pad_mode: str = reflect, normalized: bool = False, onesided: bool = None, return_complex: bool = None, "+
			"align_to_window: bool = None", stft, "The transforms of overlapping frames. Frequencies are the innermost in memory, though not the last dim.").
			WithCPUAutocast(ops.ToFloat32),
		rules.ComputeOp("istft", stftWindows+", normalized: bool = False, onesided: bool = None, length: size = None, return_complex: bool = False",
			istft, "The inverse of stft."))
}

// fourier is one kind of transform, over any number of dims.
type fourier struct {
	name, help string
	halves     bool // it takes a real signal, and keeps half of the last dim
	doubles    bool // it takes such a half, and gives a real signal
	conjugates bool // on its real side, it is another transform and a conjugation
}

// endsWithConj reports whether the call is the forward transform of a real signal along one dim, conjugated.
func (t fourier) endsWithConj(c *ops.Call) bool {
	if !t.conjugates || t.doubles || rules.IsComplex(c) {
		return false
	}
	dims, _, _ := t.signal(&kernel.Call{Call: c})
	return c.Op.Name() == t.name || t.halves && len(dims) == 1
}

func halfSpectrum(n dim.Dim) dim.Dim { return n.FloorDiv(dim.Of(2)).Add(dim.Of(1)) }

func complexDTypeOf(dtype layout.DType) layout.DType {
	return layout.PromoteTorch(dtype, layout.Complex64)
}

func (t fourier) run(k *kernel.Call) (layout.Layout, error) {
	x, isComplex := k.Input(), k.X.DType.Class() == layout.Complex
	dtype := ops.Torch.FloatOf(x.DType)
	dims, sizes, err := t.signal(k)
	oneDim := k.Op.Name() == t.name
	switch {
	case t.halves && isComplex:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "%s takes a real input, and this is %s", k.Op.Called(), x.DType)
	case oneDim || err == nil: // only these check the dtype before the dims
		err = cmp.Or(checkSignalDType(k, dtype), err)
	}
	if err == nil && k.Has("norm") && !ops.HasWord("forward backward ortho", k.Str("norm")) {
		err = ops.Reject(ops.BadArgument, "norm is forward, backward or ortho, not %s", diag.Clip(k.Str("norm")))
	}
	if err != nil {
		return layout.Layout{}, err
	}
	if t.doubles || !t.halves && !oneDim {
		dtype, isComplex = complexDTypeOf(dtype), true
	}
	x = k.Cast(x, dtype)
	if len(dims) == 0 {
		return x.Preserved(k.Env, dtype), nil
	}
	last, others := dims[len(dims)-1:], dims[:len(dims)-1]
	length := sizes[len(others)]
	if t.doubles {
		sizes[len(others)] = halfSpectrum(length)
	}
	if x = resizeSignal(k, x, dims, sizes); x.Empty(k.Env) {
		return layout.Layout{}, errEmptySignal()
	}
	switch {
	case t.doubles:
		if x = transformComplex(k, x, others); t.conjugates {
			x = resolveConjugate(k, x)
		}
		return transform(k, x, last, length, dtype.RealPart()).Layout, nil
	case t.halves && t.conjugates && len(others) > 0:
		x = transform(k, x, last, halfSpectrum(length), complexDTypeOf(dtype))
		return transformComplex(k, x, others).Layout, nil
	case isComplex:
		return transformComplex(k, x, dims).Layout, nil
	case t.halves:
		length = halfSpectrum(length)
	}
	return transform(k, x, append(byFallingStride(k, x, others), last...), length, complexDTypeOf(dtype)).Layout, nil
}

func checkSignalDType(k *kernel.Call, dtype layout.DType) error {
	if err := k.CheckDType(dtype, kernel.AnyDType); err != nil || opMathDType(dtype) == dtype {
		return err
	}
	if k.X.Device != "" {
		return ops.NoRule("a Fourier transform of "+dtype.String()+" on this device", "convert it to float32 first")
	}
	return ops.Reject(ops.WrongDType, "the CPU has no Fourier transform of %s; convert it to float32 first", dtype)
}

func errEmptySignal() error {
	return ops.Reject(ops.ShapeMismatch, "MKL, which computes Fourier transforms on x86 CPUs, takes no empty tensor")
}

// signal returns the dims to transform, and the length of the whole signal along each.
func (t fourier) signal(k *kernel.Call) (dims []int, sizes []dim.Dim, err error) {
	rank := k.X.Rank()
	sizes = slices.Concat(k.Sizes("n"), k.Sizes("s"))
	switch dims, err = k.Axes("dim", rank); {
	case err != nil:
		return nil, nil, err
	case k.Has("s") && len(sizes) > rank:
		return nil, nil, ops.Reject(ops.WrongRank, "s has %s, and the input only %s", diag.Count(len(sizes), "size"), diag.Count(rank, "dim"))
	case !k.Has("dim") && k.Has("s"):
		dims = layout.RowMajor(rank)[rank-len(sizes):]
	case !k.Has("dim"):
		dims = layout.RowMajor(rank)
	case k.Has("s") && len(sizes) != len(dims):
		return nil, nil, ops.Reject(ops.BadArgument, "s has %s for %s", diag.Count(len(sizes), "size"), diag.Count(len(dims), "dim"))
	}
	if len(dims) == 0 && (t.halves || t.doubles) {
		return nil, nil, ops.Reject(ops.BadArgument, "%s needs at least one dim to transform", k.Op.Called())
	}
	for i, d := range dims {
		if i == len(sizes) {
			sizes = append(sizes, dim.Of(-1))
		}
		if !k.Has("n") && k.Env.Eq(sizes[i], dim.Of(-1)) {
			if sizes[i] = k.X.Axes[d].Size; t.doubles && i == len(dims)-1 {
				sizes[i] = sizes[i].Sub(dim.Of(1)).Scale(2)
			}
		}
		if !k.AtLeast(sizes[i], 1) {
			return nil, nil, ops.Reject(ops.BadArgument, "the signal needs at least one point along dim %d, and would have %v", d, sizes[i])
		}
	}
	return dims, sizes, nil
}

// resizeSignal cuts dims that are too long, and pads those that are too short.
func resizeSignal(k *kernel.Call, x kernel.Operand, dims []int, sizes []dim.Dim) kernel.Operand {
	shape, pads := x.Shape(), false
	for i, d := range dims {
		if shape[d] = sizes[i]; k.Env.LessEq(sizes[i], x.Size(d)) {
			x.Layout = x.WithAxis(d, sizes[i], x.Axes[d].Stride)
		} else {
			pads = true
		}
	}
	if !pads {
		return x
	}
	return k.CopyTo(x, k.LayoutIn(ops.SuggestFormat(k.Env, x.Layout), shape, x.DType),
		ops.Because(ops.AskedToCopy, "%s is first padded with zeros to shape %v", x.Role, ops.Shape(shape)))
}

// resolveConjugate is the copy that a kernel makes of a conjugated view.
func resolveConjugate(k *kernel.Call, o kernel.Operand) kernel.Operand {
	if o.DType.Class() != layout.Complex {
		return o
	}
	return k.CopyTo(o, o.Preserved(k.Env, o.DType), ops.Because(ops.AskedToCopy, "%s is first conjugated", o.Role))
}

func byFallingStride(k *kernel.Call, x kernel.Operand, dims []int) []int {
	sorted := slices.Clone(dims)
	for i := range sorted {
		for j := i; j > 0 && k.Env.Less(x.Axes[sorted[j-1]].Stride, x.Axes[sorted[j]].Stride); j-- {
			sorted[j-1], sorted[j] = sorted[j], sorted[j-1]
		}
	}
	return sorted
}

// otherDims returns the dims that are not transformed. Their order settles ties between strides: a transformed dim gives
// its place to the last of them.
func otherDims(rank int, dims []int) []int {
	others, next := make([]int, rank-len(dims)), rank
	for d := range others {
		if others[d] = d; slices.Contains(dims, d) {
			for next--; slices.Contains(dims, next); {
				next--
			}
			others[d] = next
		}
	}
	return others
}

func transformComplex(k *kernel.Call, x kernel.Operand, dims []int) kernel.Operand {
	if len(dims) == 0 {
		return x
	}
	dims = byFallingStride(k, x, dims)
	return transform(k, x, dims, x.Size(dims[len(dims)-1]), x.DType)
}

// transform is one call of MKL, which takes a single batch dim. The result has the other dims outermost, in the order of
// their strides, and then dims. length is the result's size along the last of dims.
func transform(k *kernel.Call, x kernel.Operand, dims []int, length dim.Dim, dtype layout.DType) kernel.Operand {
	others := byFallingStride(k, x, otherDims(x.Rank(), dims))
	order := slices.Concat(others, dims)
	permuted := x.Permute(order)
	batched := slices.Insert(permuted.Shape()[len(others):], 0, dim.Product(permuted.Shape()[:len(others)]))
	input, conflict := permuted.ViewTorch(k.Env, batched)
	if conflict != nil {
		conflict.Outer, conflict.Inner = order[conflict.Outer], order[conflict.Inner]
		k.CopyTo(x, k.RowMajorLike(x), ops.WhyCannotMerge(ops.CannotMerge, "the dims that are not transformed must be merged into one: ", x.Layout, conflict))
	} else if slices.ContainsFunc(input.ByteStrides(), k.Env.IsZero) {
		k.CopyTo(x, k.RowMajorLike(x), ops.Because(ops.NotContiguous, "MKL takes no stride of 0, and %s has one", x.Role))
	}
	if x.Rank() > 1 {
		k.Note(ops.DeviceDependent, "these strides and copies are those of MKL, on x86 CPUs; other CPUs and GPUs may differ")
	}
	shape := x.Shape()
	shape[dims[len(dims)-1]] = length
	return x.With(layout.Packed(k.Env, shape, dtype, order).WithEdgesOf(x.Layout))
}

// shiftSpectrum rolls dims by half of their size. With extra set to 1, it rounds up.
func shiftSpectrum(extra int64) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		dims := c.Ints("dim")
		if !c.Has("dim") {
			dims = layout.RowMajor(c.X.Rank())
		}
		var shifts, along ops.Tuple
		for _, d := range dims {
			d, err := ops.WrapAxis(d, c.X.Rank())
			if err != nil {
				return ops.Result{}, err
			}
			shifts, along = append(shifts, c.X.Axes[d].Size.Add(dim.Of(extra)).FloorDiv(dim.Of(2))), append(along, dim.Of(int64(d)))
		}
		return c.Delegate("roll", c.X, shifts, along)
	}
}

func frequenciesOf(count func(n dim.Dim) dim.Dim) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		if !c.AtLeast(c.Size("n"), 0) {
			return ops.Result{}, ops.NoRule("the frequencies of a negative number of points", "make n positive")
		}
		if dtype := c.DType(layout.Float32); dtype.Class() != layout.Floating || kernel.HasLimitedSupport(dtype) {
			return ops.Result{}, ops.NoRule("frequencies of dtype "+dtype.String(), "use a floating dtype")
		}
		return rules.Create(c, []dim.Dim{count(c.Size("n"))}, layout.Float32)
	}
}
