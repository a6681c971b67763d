package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// fourierStep transforms along one axis. length is nil if the call leaves it to the input.
type fourierStep func(k *kernel.Call, l layout.Layout, d int, length ops.Value) layout.Layout

func fftOps() []ops.Op {
	const rest = ", norm: str = None"
	single := func(names string, step fourierStep, help string) ops.Op {
		return uncountedOp(names, "x, n: size = None, axis: int = -1"+rest, ops.FFT, func(k *kernel.Call) (layout.Layout, error) {
			d, err := k.Axis("axis", k.X.Rank())
			if k.Has("n") {
				transformLength(k, nil, k.Size("n"))
			} else {
				err = ops.As(ops.IndexError, err)
			}
			kernel.Check(err)
			return step(k, k.X.Layout, d, k.Value("n")), nil
		}, help).WithOut(ops.PlainOut)
	}
	several := func(plane, space string, rule kernel.LayoutRule, help string) []ops.Op {
		return []ops.Op{
			uncountedOp(plane, "x, s: [sizes] = None, axes: [ints] | None = (-2,-1)"+rest, ops.FFT, rule, help+", along the last two axes.").WithOut(ops.PlainOut),
			uncountedOp(space, "x, s: [sizes] = None, axes: [ints] = None"+rest, ops.FFT, rule, help+", along all axes or those named.").WithOut(ops.PlainOut),
		}
	}
	frequencies := func(name string, count func(dim.Dim) dim.Dim) ops.Op {
		return ops.Op{Names: name, Signature: "n: size, d: number = 1.0, *" + onCPU, Forms: ops.FFT, Copies: ops.Creates, Help: "A new array of a transform's frequencies.",
			Run: func(c *ops.Call) (ops.Result, error) {
				if spacing, known := ops.AsFloat(c.Value("d")); known && spacing == 0 || c.Env.IsZero(c.Size("n")) {
					return ops.Result{}, ops.Raise(ops.ZeroDivisionError, ops.BadArgument, "the frequencies are divided by n × d, which is 0")
				}
				if !c.AtLeast(c.Size("n"), 0) {
					return ops.Result{}, ops.NoRule("the frequencies of a negative length", "give a length above 0")
				}
				return rules.Create(c, []dim.Dim{count(c.Size("n"))}, layout.Float64)
			}}
	}
	return slices.Concat([]ops.Op{
		single("fft ifft", complexTransform, "A complex transform along an axis, keeping the order of the strides."),
		single("rfft ihfft", halfTransform, "As fft, from real values to half of the spectrum."),
		single("irfft", realTransform, "As fft, from half of the spectrum to real values."),
		single("hfft", func(k *kernel.Call, l layout.Layout, d int, length ops.Value) layout.Layout {
			return realTransform(k, afterUfunc(k, l, boolAsInt8(l.DType, nil)), d, length)
		}, "As irfft, of the conjugate."),
		{Names: "fftshift", Signature: "x, axes: ints = None", Forms: ops.FFT, Copies: ops.Always, Run: shiftSpectrum(1), Help: "Roll each axis by half its size."},
		{Names: "ifftshift", Signature: "x, axes: ints = None", Forms: ops.FFT, Copies: ops.Always, Run: shiftSpectrum(-1), Help: "Undo fftshift."},
		frequencies("fftfreq", func(n dim.Dim) dim.Dim { return n }),
		frequencies("rfftfreq", halfSpectrum)},
		several("fft2 ifft2", "fftn ifftn", alongEachAxis(complexTransform, false), "As fft"),
		several("rfft2", "rfftn", alongEachAxis(halfTransform, false), "As rfft"),
		several("irfft2", "irfftn", alongEachAxis(realTransform, true), "As irfft"))
}

func halfSpectrum(n dim.Dim) dim.Dim { return n.FloorDiv(dim.Of(2)).Plus(1) }

// transformLength checks a step's arguments, and returns the number of points that it transforms.
func transformLength(k *kernel.Call, length ops.Value, fallback dim.Dim) dim.Dim {
	n, given := length.(dim.Dim)
	if !given {
		n = fallback
	}
	if !k.AtLeast(n, 1) {
		kernel.Check(ops.Reject(ops.BadArgument, "a transform needs at least 1 point, and this one has %v", n))
	}
	kernel.Check(checkChoice(k.Call, "norm", "backward ortho forward"))
	return n
}

// complexFor returns the complex dtype that results from combining a dtype with 1j.
func complexFor(dtype layout.DType) layout.DType {
	return layout.PromoteNumPy(ops.NumPy.FloatOf(dtype), layout.Complex64)
}

func complexTransform(k *kernel.Call, l layout.Layout, d int, length ops.Value) layout.Layout {
	n := transformLength(k, length, l.Axes[d].Size)
	return resizedLike(k, l, "K", d, n, complexFor(l.DType))
}

func halfTransform(k *kernel.Call, l layout.Layout, d int, length ops.Value) layout.Layout {
	n := transformLength(k, length, l.Axes[d].Size)
	kernel.Check(k.CheckDType(l.DType, kernel.NonComplex))
	return resizedLike(k, l, "K", d, halfSpectrum(n), complexFor(l.DType))
}

func realTransform(k *kernel.Call, l layout.Layout, d int, length ops.Value) layout.Layout {
	n := transformLength(k, length, l.Axes[d].Size.Plus(-1).Scale(2))
	return resizedLike(k, l, "K", d, n, ops.NumPy.FloatOf(l.DType).RealPart())
}

// alongEachAxis applies a step to the last of the axes, and complex transforms to the others. It goes through them backwards,
// unless forwards is set.
func alongEachAxis(last fourierStep, forwards bool) kernel.LayoutRule {
	return func(k *kernel.Call) (l layout.Layout, err error) {
		axes, lengths := k.Ints("axes"), k.Sizes("s")
		if !k.Has("axes") {
			axes = nil
			for d := -cmp.Or(len(lengths), k.X.Rank()); d < 0; d++ {
				axes = append(axes, d)
			}
		}
		if k.Has("s") && len(lengths) != len(axes) && (k.Has("axes") || len(lengths) > 0) {
			return l, ops.Reject(ops.BadArgument, "s has %d lengths for %d axes", len(lengths), len(axes))
		}
		if len(axes) == 0 || k.Has("s") && len(lengths) == 0 {
			return l, ops.NoRule("a transform along no axes", "name an axis")
		}
		points := make([]ops.Value, len(axes))
		for i := range axes {
			whole := !k.Has("s") || dim.Identical(lengths[i], dim.Of(-1))
			if axes[i], err = ops.WrapAxis(axes[i], k.X.Rank()); err != nil && whole {
				return l, ops.As(ops.IndexError, err)
			} else if err != nil {
				return l, err
			}
			switch size := k.X.Axes[axes[i]].Size; {
			case !whole:
				points[i] = lengths[i]
			case k.Has("s") || !forwards || i < len(axes)-1:
				points[i] = size
			}
		}
		l = k.X.Layout
		for _, i := range rules.MemoryOrder(!forwards, len(axes)) {
			step := complexTransform
			if i == len(axes)-1 {
				step = last
			}
			l = step(k, l, axes[i], points[i])
		}
		return l, nil
	}
}

func shiftSpectrum(sign int64) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		axes := c.Ints("axes")
		if !c.Has("axes") {
			axes = layout.RowMajor(c.X.Rank())
		}
		if len(axes) == 0 {
			return ops.Result{}, ops.NoRule("a shift along no axes", "name an axis")
		}
		var shifts, named ops.Tuple
		for _, axis := range axes {
			d, err := ops.WrapAxis(axis, c.X.Rank())
			if err != nil {
				return ops.Result{}, ops.As(ops.IndexError, err)
			}
			shifts, named = append(shifts, c.X.Axes[d].Size.FloorDiv(dim.Of(2)).Scale(sign)), append(named, ops.Integer(int64(d)))
		}
		return c.Delegate("roll", c.X, shifts, named)
	}
}
