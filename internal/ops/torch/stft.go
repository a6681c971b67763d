package torch

import (
	"cmp"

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

func readFraming(k *kernel.Call) (framing, error) {
	size := k.Size("n_fft")
	f := framing{size, size.FloorDiv(dim.Of(4)), size, k.OptionalArg("window")}
	if k.Has("hop_length") {
		f.hop = k.Size("hop_length")
	}
	if k.Has("win_length") {
		f.windowSize = k.Size("win_length")
	}
	if !k.AtLeast(f.hop, 1) || !k.AtLeast(f.windowSize, 1) || !k.Env.NeedLessEq(f.windowSize, size) {
		return f, ops.Reject(ops.BadArgument, "hop_length must be positive, and win_length from 1 to n_fft; they are %v, %v and %v", f.hop, f.windowSize, size)
	}
	dtype := k.X.DType
	if f.window != nil {
		if err := k.CheckShape(*f.window, f.windowSize); err != nil {
			return f, err
		}
		dtype = f.window.DType
	}
	if !k.Env.Eq(f.windowSize, size) {
		f.window = &kernel.Operand{Layout: layout.PackedRowMajor(k.Env, []dim.Dim{size}, dtype), Role: "the window"}
	}
	return f, nil
}

func stft(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	if err := kernel.CheckRank(x, 1, 2); err != nil {
		return layout.Layout{}, err
	}
	if k.Bool("center") {
		half := k.Size("n_fft").FloorDiv(dim.Of(2))
		x.Layout, _ = x.ViewTorch(k.Env, ops.WithLeadingOnes(x.Shape(), 3))
		padded, err := applyInside(k, "pad", x, ops.Tuple{half, half}, k.Value("pad_mode"))
		if err != nil {
			return layout.Layout{}, err
		}
		x = k.CopyTo(x, padded.Select(0, dim.Of(0)), ops.Because(ops.AskedToCopy, "with center=True, the input is first padded at both ends"))
	} else if x.Rank() == 1 {
		x.Layout = rules.Unsqueeze(x.Layout, 0)
	}
	f, err := readFraming(k)
	switch {
	case err != nil:
		return layout.Layout{}, err
	case !x.DType.Inexact():
		return layout.Layout{}, ops.Reject(ops.WrongDType, "stft takes floats or complex numbers, and the input is %s", x.DType)
	case !k.Env.NeedLessEq(f.size, x.Size(1)):
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "a frame has %v points, and the signal only %v", f.size, x.Size(1))
	case k.Has("align_to_window") && k.Bool("center"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "align_to_window needs center=False")
	case k.Bool("align_to_window"):
		return layout.Layout{}, ops.NeedsBinding("stft with align_to_window")
	}
	if x.Layout = x.Windows(1, f.size, f.hop); f.window != nil {
		if x.Layout, err = promote(kernel.AnyDType)(k, x, *f.window); err != nil {
			return layout.Layout{}, err
		}
	}
	isComplex, length := x.DType.Class() == layout.Complex, f.size
	switch {
	case !isComplex && !k.Has("return_complex"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "for a real signal, stft needs return_complex=True or False")
	case isComplex && k.Bool("onesided"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "only a real signal has a one-sided transform")
	case x.Empty(k.Env):
		return layout.Layout{}, errEmptySignal()
	case k.Bool("onesided") || !isComplex && !k.Has("onesided"):
		length = halfSpectrum(length)
	}
	result := transform(k, x, []int{2}, length, complexDTypeOf(x.DType)).Swap(1, 2)
	if k.X.Rank() == 1 {
		result = result.Select(0, dim.Of(0))
	}
	if k.Has("return_complex") && !k.Bool("return_complex") {
		result.DType = result.DType.RealPart()
		result = result.Insert(result.Rank(), dim.Of(2), result.ItemSize())
	}
	return result, checkSignalDType(k, x.DType)
}

func istft(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	f, err := readFraming(k)
	if err = cmp.Or(kernel.CheckRank(x, 2, 3), err, checkSignalDType(k, x.DType)); err != nil {
		return layout.Layout{}, err
	}
	oneSided, bins, dtype := k.Bool("onesided"), f.size, x.DType
	if !k.Has("onesided") {
		oneSided = !k.Env.Eq(x.Size(-2), f.size)
	}
	if oneSided {
		bins = halfSpectrum(f.size)
	}
	switch {
	case dtype.Class() != layout.Complex:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "istft takes complex numbers, and the input is %s", dtype)
	case x.Empty(k.Env) || !k.Env.NeedEq(x.Size(-2), bins):
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "istft needs at least one frame of %v frequencies, and the shape is %v", bins, ops.Shape(x.Shape()))
	case !k.Env.NeedLessEq(f.hop, f.windowSize):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "hop_length is %v, which leaves gaps between windows of %v", f.hop, f.windowSize)
	case oneSided && k.Bool("return_complex"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "a one-sided transform gives a real signal")
	case !k.Bool("return_complex"):
		dtype = dtype.RealPart()
		x.Layout = x.WithAxis(x.Rank()-2, halfSpectrum(f.size), x.Axes[x.Rank()-2].Stride)
	}
	if k.Has("window") && f.window.DType != dtype && f.window.DType != dtype.RealPart() {
		return layout.Layout{}, ops.NoRule("istft with a window of this dtype", "give the window the dtype of the signal")
	}
	transform(k, x, []int{x.Rank() - 2}, f.size, dtype)
	k.MayCopyInside()
	length, err := f.signalLength(k, x.Size(-1))
	return layout.PackedRowMajor(k.Env, append(x.Shape()[:x.Rank()-2], length), dtype), err
}

// signalLength returns how much istft keeps of the frames that it adds up. A window must reach each of those points.
func (f framing) signalLength(k *kernel.Call, frames dim.Dim) (dim.Dim, error) {
	lastFrame, start := frames.Sub(dim.Of(1)).Mul(f.hop), dim.Of(0)
	if k.Bool("center") {
		start = f.size.FloorDiv(dim.Of(2))
	}
	length := lastFrame.Add(f.size).Sub(start.Scale(2))
	if k.Has("length") {
		length = k.Size("length")
	}
	if !k.AtLeast(length, 1) {
		return length, ops.NeedsBinding("istft to an empty signal")
	}
	margin := f.size.Sub(f.windowSize).FloorDiv(dim.Of(2))
	if !k.Env.Eq(f.windowSize, f.size) && (!k.Env.NeedLessEq(margin, start) ||
		!k.Env.NeedLessEq(start.Add(length), lastFrame.Add(margin).Add(f.windowSize))) {
		return length, ops.Reject(ops.BadArgument, "windows of %v do not reach the ends of the signal, in frames of %v", f.windowSize, f.size)
	}
	return length, nil
}
