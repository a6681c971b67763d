package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// replay is the graph of a history's chain, which may have one more step at its end.
type replay struct {
	*graph.Graph
	chain string
	views []view
}

func (h history) replay(last ...string) replay {
	steps := []string{h.Source}
	for _, view := range h.Views {
		steps = append(steps, view.Step)
	}
	chain := strings.Join(append(steps, last...), " | ")
	return replay{eval.Explain(&diag.Source{Text: chain}, eval.Options{Framework: ops.Torch}), chain, h.Views}
}

func (h history) withoutViews() history { return history{Source: h.Result, Result: h.Result} }

// copied returns the bytes that the chain copies, and false if it has no result.
func (r replay) copied() (int64, bool) {
	if r.Failure != nil {
		return 0, false
	}
	_, bytes := r.Copies(len(r.Steps))
	return bytes.Int()
}

func (r replay) copies(size int64) bool {
	bytes, ok := r.copied()
	return ok && bytes == size
}

// explain finds a chain that copies the observed number of bytes. It tries the program's own call first, then the
// reshape of one operand inside that call, and last a step that only makes that operand contiguous.
func explain(observed observedCopy, roots roots) Explanation {
	operand, differs := checkViews(observed.Operand)
	if call := observed.Call; call != nil {
		input, _ := checkViews(call.Input)
		whole := input.replay(call.Step)
		// A chain shows only the views of the call's first operand, which would hide the cause if another was copied.
		keepsViews := operand.Result == input.Result || len(operand.Views) == 0
		if keepsViews && whole.isLayoutCopy() && whole.copies(call.Size) && call.Size == observed.Size {
			return whole.explanation(differs, roots)
		}
		differs = cmp.Or(differs, whole.differenceFrom(call.Size))
	}
	if observed.Reshape != "" {
		if reshape := operand.replay(observed.Reshape); reshape.copies(observed.Size) {
			return reshape.explanation(differs, roots)
		}
	}
	repack := operand.replay(observed.Ending)
	if differs == "" && !repack.copies(observed.Size) {
		differs = repack.differenceFrom(observed.Size)
		if differs == "" {
			differs = "the engine cannot replay this chain: " + repack.Failure.Message()
		}
	}
	return repack.explanation(differs, roots)
}

// checkViews drops a history's views unless replaying them gives the observed layout. If they give another layout,
// it also says so.
func checkViews(h history) (checked history, differs string) {
	if len(h.Views) == 0 {
		return h, ""
	}
	predicted, observed := h.replay(), h.withoutViews().replay()
	switch {
	case observed.Failure != nil || predicted.Failure != nil && !predicted.Rejected():
		return h.withoutViews(), ""
	case predicted.Rejected() || !predicted.copies(0) || !slices.EqualFunc(predicted.Final().Tensor.Axes, observed.Final().Tensor.Axes, sameAxis):
		return h.withoutViews(), fmt.Sprintf("the engine does not get the observed %s from %s", h.Result, predicted.chain)
	}
	return h, ""
}

func sameAxis(a, b layout.Axis) bool {
	return dim.Identical(a.Size, b.Size) && dim.Identical(a.Stride, b.Stride)
}

// isLayoutCopy is false for an op that always copies, such as roll. explain counts its output as a copy, but trace does not.
func (r replay) isLayoutCopy() bool {
	final := r.Final()
	return final != nil && (final.Why == nil || final.Why.Code != ops.AskedToCopy)
}

// differenceFrom says how the predicted bytes differ from the observed ones. It is empty if the call is unsupported.
func (r replay) differenceFrom(size int64) string {
	if r.Rejected() {
		return fmt.Sprintf("the engine rejects %s: %s", r.chain, r.Failure.Message())
	}
	if bytes, ok := r.copied(); ok && bytes != size && r.isLayoutCopy() {
		return fmt.Sprintf("the engine predicts %d bytes, not the observed %d, for %s", bytes, size, r.chain)
	}
	return ""
}

func (r replay) explanation(differs string, roots roots) Explanation {
	explanation := Explanation{Chain: r.chain, EngineDiffers: differs}
	final := r.Final()
	if final == nil || !final.Copied() {
		return explanation
	}
	why := final.Reason()
	explanation.Why = &Why{Code: string(why.Code), Message: why.Message()}
	// Step 0 is the source, and the views follow it.
	if cause, ok := r.CauseOf(why, final.ReasonArgs()); ok && cause.Step >= 1 && cause.Step <= len(r.views) {
		if view := r.views[cause.Step-1]; view.At != nil {
			explanation.Cause = &Cause{Op: view.Step, Did: cause.Did, Location: roots.locate(*view.At)}
		}
	}
	return explanation
}
