package ops

// Cast is what torch.autocast does to an op's floating operands on one kind of device.
type Cast uint8

const (
	// UsualCast is NoCast for an op that is elementwise, in place or does not compute. For any other it is not known.
	UsualCast Cast = iota
	NoCast
	ToLow // to the dtype of the autocast block
	ToFloat32
	ToWidest
	// CastsInside is for an op that calls others which are converted for. tlayout does not follow that.
	CastsInside
)

// WithAutocast, WithCPUAutocast and WithCUDAAutocast complete a row.
func (op Op) WithAutocast(cast Cast) Op { return op.WithCPUAutocast(cast).WithCUDAAutocast(cast) }

func (op Op) WithCPUAutocast(cast Cast) Op {
	op.CPUAutocast = cast
	return op
}

func (op Op) WithCUDAAutocast(cast Cast) Op {
	op.CUDAAutocast = cast
	return op
}

// WithAutocastFor completes the row of an op whose arguments choose what it calls.
func (op Op) WithAutocastFor(casts func(*Call) (cpu, cuda Cast)) Op {
	op.AutocastFor = casts
	return op
}
