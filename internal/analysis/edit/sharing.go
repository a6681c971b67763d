package edit

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/writes"
	"github.com/tlayout/tlayout/internal/ops"
)

func (gd *guard) objectionToWrites() string {
	written, what := gd.Conflict(func(i int) *ops.Tensor { return gd.state[i].tensor })
	if gd.effort -= gd.TakeEffort(); what == "" {
		return ""
	}
	return "a write to the tensor at " + gd.g.Steps[written].Place.Where() + " would change different " + what + " than it does now"
}

func (gd *guard) isReachable(i int) bool { return writes.IsKept(gd.g, i) }

// wasCopy reports whether a step's storage came from an expression that no longer promises a tensor of its own.
func (gd *guard) wasCopy(i int) bool {
	maker := gd.state[gd.g.Maker(gd.g.Steps[i].Tensor)].change
	return maker != nil && maker.wasCopy
}

// objectionToSharing looks at the tensors that were copies, and are now views.
func (gd *guard) objectionToSharing() string {
	for i := range gd.g.Steps {
		step, now := &gd.g.Steps[i], gd.state[i].tensor
		if now.Storage == step.Tensor.Storage || len(gd.Members[now.Storage]) == 0 {
			continue
		}
		at, others := func() string { return " at " + step.Place.Where() }, gd.Members[now.Storage]
		changesAutograd := func(user int) bool {
			reader := &gd.g.Steps[user]
			return step.NoGrad && !reader.NoGrad || !reader.InPlace && strings.HasSuffix(nameOf(reader), "_") || nameOf(reader) == "Parameter"
		}
		switch source := gd.g.Steps[others[0]].Tensor; {
		case gd.wasCopy(i) && gd.isReachable(i) && (slices.ContainsFunc(others, gd.isReachable) || writes.MayOverlap(gd.g, now)):
			return "the tensor" + at() + " is kept or returned, and would share its memory"
		case gd.wasCopy(i) && (gd.isWritten[now.Storage] || gd.isWritten[step.Tensor.Storage]): // Another round or caller may tell them apart.
			return "the program writes to the tensor" + at() + " or to its original, and the two would share their memory"
		case gd.g.Steps[others[0]].InInference && !step.InInference:
			return "the tensor" + at() + " would be one from inference mode, which autograd cannot use"
		case slices.ContainsFunc(gd.g.Users(i), changesAutograd), step.Tensor.RequiresGrad() != source.RequiresGrad() && gd.isReachable(i) && step.NoGrad,
			step.Tensor.Grad == ops.Leaf && gd.g.Maker(step.Tensor) == i && !source.RequiresGrad():
			return "autograd would treat the tensor" + at() + " differently"
		}
	}
	return ""
}
