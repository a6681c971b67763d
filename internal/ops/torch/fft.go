package torch

import (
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
				Run: compute(t.run), Help: t.help + help, Out: ops.StrictOut, CPUAutocast: ops.ToFloat32}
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
		methodOp("stft", stftWindows+", pad_mode: str = reflect, normalized: bool = False, onesided: bool = None, return_complex: bool = None, "+
			"align_to_window: bool = None", stft, "The transforms of overlapping frames. Frequencies are the innermost in memory, though not the last dim.").
			WithCPUAutocast(ops.ToFloat32),
		methodOp("istft", stftWindows+", normalized: bool = False, onesided: bool = None, length: size = None, return_complex: bool = False",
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
	return c.Op.Name() == t.name || t.halves && len(signalDims(c)) == 1
}

func halfSpectrum(n dim.Dim) dim.Dim { return n.FloorDiv(dim.Of(2)).Plus(1) }

func complexDTypeOf(dtype layout.DType) layout.DType {
	return layout.PromoteTorch(dtype, layout.Complex64)
}

func (t fourier) run(k *kernel.Call) layout.Layout {
	x, isComplex, oneDim := k.Input(), rules.IsComplex(k.Call), k.Op.Name() == t.name
	dtype := ops.Torch.FloatOf(x.DType)
	k.RejectIf(t.halves && isComplex, ops.WrongDType, "%s takes a real input, and this is %s", k.Op.Called(), x.DType)
	if oneDim { // only these check the dtype before the dims
		requireSignalDType(k, dtype)
	}
	dims, sizes := t.signal(k)
	requireSignalDType(k, dtype)
	kernel.Check(checkWord(k, "norm", "forward backward ortho"))
	if t.doubles || !t.halves && !oneDim {
		dtype, isComplex = complexDTypeOf(dtype), true
	}
	x = k.Cast(x, dtype)
	if len(dims) == 0 {
		return x.Preserved(k.Env, dtype)
	}
	last, others := dims[len(dims)-1:], dims[:len(dims)-1]
	length := sizes[len(others)]
	if t.doubles {
		sizes[len(others)] = halfSpectrum(length)
	}
	x = resizeSignal(k, x, dims, sizes)
	requireSignal(k, x)
	switch {
	case t.doubles:
		if x = transformComplex(k, x, others); t.conjugates {
			x = resolveConjugate(k, x)
		}
		return transform(k, x, last, length, dtype.RealPart()).Layout
	case t.halves && t.conjugates && len(others) > 0:
		x = transform(k, x, last, halfSpectrum(length), complexDTypeOf(dtype))
		return transformComplex(k, x, others).Layout
	case isComplex:
		return transformComplex(k, x, dims).Layout
	case t.halves:
		length = halfSpectrum(length)
	}
	return transform(k, x, append(byFallingStride(k, x, others), last...), length, complexDTypeOf(dtype)).Layout
}

func requireSignalDType(k *kernel.Call, dtype layout.DType) {
	kernel.Check(k.CheckDType(dtype, kernel.AnyDType))
	k.NoRuleIf(isHalf(dtype) && k.X.Device != "", "a Fourier transform of "+dtype.String()+" on this device", "convert it to float32 first")
	k.RejectIf(isHalf(dtype), ops.WrongDType, "the CPU has no Fourier transform of %s; convert it to float32 first", dtype)
}

func requireSignal(k *kernel.Call, x kernel.Operand) {
	k.RejectIf(x.Empty(k.Env), ops.ShapeMismatch, "MKL, which computes Fourier transforms on x86 CPUs, takes no empty tensor")
}

// signalDims returns the dims that the call names, unchecked. By default they are the last, one for each size in s, or else all.
func signalDims(c *ops.Call) []int {
	if c.Has("s") && !c.Has("dim") {
		return layout.RowMajor(c.X.Rank())[max(c.X.Rank()-len(c.Sizes("s")), 0):]
	}
	return dimsOrAll(c)
}

// signal returns the dims to transform, and the length of the whole signal along each.
func (t fourier) signal(k *kernel.Call) (dims []int, sizes []dim.Dim) {
	rank := k.X.Rank()
	dims, sizes = kernel.Must(ops.WrapAxes(signalDims(k.Call), rank)), slices.Concat(k.Sizes("n"), k.Sizes("s"))
	if k.Has("s") {
		k.RejectIf(len(sizes) > rank, ops.WrongRank, "s has %s, and the input only %s", diag.Count(len(sizes), "size"), diag.Count(rank, "dim"))
		k.RejectIf(len(sizes) != len(dims), ops.BadArgument, "s has %s for %s", diag.Count(len(sizes), "size"), diag.Count(len(dims), "dim"))
	}
	k.RejectIf(len(dims) == 0 && (t.halves || t.doubles), ops.BadArgument, "%s needs at least one dim to transform", k.Op.Called())
	for i, d := range dims {
		if i == len(sizes) {
			sizes = append(sizes, dim.Of(-1))
		}
		if !k.Has("n") && k.Env.Eq(sizes[i], dim.Of(-1)) {
			if sizes[i] = k.X.Axes[d].Size; t.doubles && i == len(dims)-1 {
				sizes[i] = sizes[i].Plus(-1).Scale(2)
			}
		}
		k.RejectIf(!k.AtLeast(sizes[i], 1), ops.BadArgument, "the signal needs at least one point along dim %d, and would have %v", d, sizes[i])
	}
	return dims, sizes
}

// resizeSignal cuts dims that are too long, and pads those that are too short.
func resizeSignal(k *kernel.Call, x kernel.Operand, dims []int, sizes []dim.Dim) kernel.Operand {
	shape, pads := x.Shape(), false
	for i, d := range dims {
		if shape[d] = sizes[i]; k.Env.LessEq(sizes[i], x.Size(d)) {
			x = x.Resized(d, sizes[i])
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
	return kernel.Run(func(k *kernel.Call) (ops.Result, error) {
		var shifts, along ops.Tuple
		for _, d := range dimsOrAll(k.Call) {
			d = kernel.Must(ops.WrapAxis(d, k.X.Rank()))
			shifts, along = append(shifts, k.X.Axes[d].Size.Plus(extra).FloorDiv(dim.Of(2))), append(along, dim.Of(int64(d)))
		}
		return k.Delegate("roll", k.X, shifts, along)
	})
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
