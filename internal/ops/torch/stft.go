package torch

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const stftWindows = "x, n_fft: size, hop_length: size = None, win_length: size = None, window: tensor = None, center: bool = True"

// framing is how stft and istft cut a signal into frames.
type framing struct {
	size, hop, windowSize dim.Dim
	window                *kernel.Operand // padded to a frame's size; nil if there is none
}

func readFraming(k *kernel.Call) framing {
	size, dtype := k.Size("n_fft"), k.X.DType
	f := framing{size, sizeOr(k, "hop_length", size.FloorDiv(dim.Of(4))), sizeOr(k, "win_length", size), k.OptionalArg("window")}
	k.RejectIf(!k.AtLeast(f.hop, 1) || !k.AtLeast(f.windowSize, 1) || !k.Env.NeedLessEq(f.windowSize, size), ops.BadArgument,
		"hop_length must be positive, and win_length from 1 to n_fft; they are %v, %v and %v", f.hop, f.windowSize, size)
	if f.window != nil {
		kernel.Check(k.CheckShape(*f.window, f.windowSize))
		dtype = f.window.DType
	}
	if !k.Env.Eq(f.windowSize, size) {
		f.window = &kernel.Operand{Layout: k.RowMajor([]dim.Dim{size}, dtype), Role: "the window"}
	}
	return f
}

func stft(k *kernel.Call) layout.Layout {
	x := k.Input()
	kernel.Check(kernel.CheckRank(x, 1, 2))
	if k.Bool("center") {
		half := k.Size("n_fft").FloorDiv(dim.Of(2))
		x.Layout, _ = x.ViewTorch(k.Env, ops.WithLeadingOnes(x.Shape(), 3))
		padded := applyInside(k, "pad", x, ops.Tuple{half, half}, k.Value("pad_mode"))
		x = k.CopyTo(x, padded.Select(0, dim.Of(0)), ops.Because(ops.AskedToCopy, "with center=True, the input is first padded at both ends"))
	} else if x.Rank() == 1 {
		x = unsqueezed(x, 0)
	}
	f := readFraming(k)
	k.RejectIf(!x.DType.Inexact(), ops.WrongDType, "stft takes floats or complex numbers, and the input is %s", x.DType)
	k.RejectIf(!k.Env.NeedLessEq(f.size, x.Size(1)), ops.ShapeMismatch, "a frame has %v points, and the signal only %v", f.size, x.Size(1))
	k.RejectIf(k.Has("align_to_window") && k.Bool("center"), ops.BadArgument, "align_to_window needs center=False")
	k.NeedsBindingIf(k.Bool("align_to_window"), "stft with align_to_window")
	if x.Layout = x.Windows(1, f.size, f.hop); f.window != nil {
		x.Layout = promote(kernel.AnyDType)(k, x, *f.window)
	}
	isComplex, length := x.DType.Class() == layout.Complex, f.size
	k.RejectIf(!isComplex && !k.Has("return_complex"), ops.BadArgument, "for a real signal, stft needs return_complex=True or False")
	k.RejectIf(isComplex && k.Bool("onesided"), ops.BadArgument, "only a real signal has a one-sided transform")
	requireSignal(k, x)
	requireSignalDType(k, x.DType)
	if k.Bool("onesided") || !isComplex && !k.Has("onesided") {
		length = halfSpectrum(length)
	}
	result := transform(k, x, []int{2}, length, complexDTypeOf(x.DType)).Swap(1, 2)
	if k.X.Rank() == 1 {
		result = result.Select(0, dim.Of(0))
	}
	if k.Has("return_complex") && !k.Bool("return_complex") {
		return rules.AsPairs(result)
	}
	return result
}

func istft(k *kernel.Call) layout.Layout {
	x := k.Input()
	kernel.Check(kernel.CheckRank(x, 2, 3))
	f, oneSided, dtype := readFraming(k), k.Bool("onesided"), x.DType
	requireSignalDType(k, dtype)
	if !k.Has("onesided") {
		oneSided = !k.Env.Eq(x.Size(-2), f.size)
	}
	bins := f.size
	if oneSided {
		bins = halfSpectrum(f.size)
	}
	k.RejectIf(dtype.Class() != layout.Complex, ops.WrongDType, "istft takes complex numbers, and the input is %s", dtype)
	k.RejectIf(x.Empty(k.Env) || !k.Env.NeedEq(x.Size(-2), bins), ops.ShapeMismatch,
		"istft needs at least one frame of %v frequencies, and the shape is %v", bins, ops.Shape(x.Shape()))
	k.RejectIf(!k.Env.NeedLessEq(f.hop, f.windowSize), ops.BadArgument, "hop_length is %v, which leaves gaps between windows of %v", f.hop, f.windowSize)
	k.RejectIf(oneSided && k.Bool("return_complex"), ops.BadArgument, "a one-sided transform gives a real signal")
	if !k.Bool("return_complex") {
		dtype, x = dtype.RealPart(), x.Resized(x.Rank()-2, halfSpectrum(f.size))
	}
	k.NoRuleIf(k.Has("window") && f.window.DType != dtype && f.window.DType != dtype.RealPart(),
		"istft with a window of this dtype", "give the window the dtype of the signal")
	transform(k, x, []int{x.Rank() - 2}, f.size, dtype)
	k.MayCopyInside()
	return k.RowMajor(append(x.Shape()[:x.Rank()-2], f.signalLength(k, x.Size(-1))), dtype)
}

// signalLength returns how much istft keeps of the frames that it adds up. A window must reach each of those points.
func (f framing) signalLength(k *kernel.Call, frames dim.Dim) dim.Dim {
	lastFrame, start := frames.Plus(-1).Mul(f.hop), dim.Of(0)
	if k.Bool("center") {
		start = f.size.FloorDiv(dim.Of(2))
	}
	length, margin := sizeOr(k, "length", lastFrame.Add(f.size).Sub(start.Scale(2))), f.size.Sub(f.windowSize).FloorDiv(dim.Of(2))
	k.NeedsBindingIf(!k.AtLeast(length, 1), "istft to an empty signal")
	k.RejectIf(!k.Env.Eq(f.windowSize, f.size) && (!k.Env.NeedLessEq(margin, start) || !k.Env.NeedLessEq(start.Add(length), lastFrame.Add(margin).Add(f.windowSize))),
		ops.BadArgument, "windows of %v do not reach the ends of the signal, in frames of %v", f.windowSize, f.size)
	return length
}
