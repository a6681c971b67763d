package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/trace/journal"
	"github.com/tlayout/tlayout/internal/trace/observed"
)

const maxChainViews = 12

// explainer gives reasons and causes, from the graph of the calls that led to a layout.
type explainer struct {
	*observed.Graph
	roots roots
}

// add starts a new graph before the old one could reach its limit.
func (e *explainer) add(call *journal.Call) *observed.Call {
	if e.Graph == nil || len(e.Steps) > graph.MaxSteps/2 || e.Failure != nil {
		e.Graph = observed.New()
	}
	return e.Add(call)
}

// explain explains one of a call's copies.
func (e *explainer) explain(call *journal.Call, index int) Explanation {
	c, copied := e.add(call), call.Copies[index]
	operand := e.Copied(c, copied.Operand)
	if operand == nil || operand.Step == ops.Unnumbered {
		return Explanation{EngineDiffers: "tlayout cannot replay a copy of this " + copied.Operand.DType + " tensor"}
	}
	why := observed.WhyCopied(e.Env, operand, copied.Wanted)
	cause := e.causeOf(why, operand)
	// The engine's reason is more exact: a reshape may need only two dims to merge.
	if predicted := predictionFor(c, operand, index); predicted != nil {
		if why = predicted.Why; predicted.Operand != nil && predicted.Operand.Step != ops.Unnumbered {
			cause = cmp.Or(e.causeOf(why, predicted.Operand), cause)
		}
	}
	if operand.Contiguous(e.Env) {
		cause = e.causeOfFormat(c)
	}
	explanation := Explanation{Why: &Why{string(why.Code), why.Message()}, Cause: cause, EngineDiffers: c.Differs}
	explanation.Chain = e.chain(c, operand, copied)
	return explanation
}

// predictionFor finds a copy among those that the engine expects.
func predictionFor(c *observed.Call, operand *ops.Tensor, index int) *ops.HiddenCopy {
	size := dim.Of(c.Observed.Copies[index].Size)
	for i, predicted := range c.Predicted {
		if predicted.Operand == operand && dim.Identical(predicted.Bytes, size) {
			return &c.Predicted[i]
		}
	}
	if len(c.Predicted) == 1 && len(c.Observed.Copies) == 1 {
		return &c.Predicted[0]
	}
	return nil
}

// causeOf returns the call that gave a tensor the layout that a reason is about, or nil if that was not traced.
func (e *explainer) causeOf(why *ops.Reason, t *ops.Tensor) *Cause {
	args := []ops.Arg{{Value: t}}
	found, ok := e.Blame(why, args)
	if !ok {
		found, ok = e.Blame(ops.Because(ops.BadStrides, ""), args)
	}
	if !ok || e.Calls[found.Step] == nil {
		return nil
	}
	step, call := &e.Steps[found.Step], e.Calls[found.Step]
	cause := e.causeAt(call, found.Did)
	switch {
	case !slices.Contains(e.Add(call).Steps, found.Step):
		cause.Did = "creates this layout internally"
	case step.Effect == ops.Input:
		cause.Did = "created it with these strides"
	case call.Form != journal.Node:
		cause.Op = cmp.Or(e.stageOf(step), cause.Op)
	}
	return cause
}

// causeOfFormat explains the copy of a contiguous tensor. A convolution converts one operand to the format of the other.
func (e *explainer) causeOfFormat(c *observed.Call) *Cause {
	operands := each.Map(c.Observed.Saved, e.Tensor)
	for _, input := range graph.InputsOf(c.Args) {
		operands = append(operands, e.Steps[input].Tensor)
	}
	for _, t := range operands {
		if t != nil && !t.Contiguous(e.Env) {
			if cause := e.causeOf(observed.WhyCopied(e.Env, t, ""), t); cause != nil {
				cause.Did = "gave the other operand its memory format"
				return cause
			}
		}
	}
	return e.causeAt(c.Observed, "asks for another memory format")
}

func (e *explainer) causeAt(call *journal.Call, did string) *Cause {
	return &Cause{
		Op: call.Op, Did: did, Location: e.roots.locate(call.Place.Site), Caller: e.roots.locateCaller(call.Place), Phase: call.Phase,
		name: cmp.Or(call.ForwardOp, call.Op), ignored: call.Place.Site.Ignore,
	}
}

// stageOf writes a view as a chain's step. It is empty for any other step.
func (e *explainer) stageOf(step *graph.Step) string {
	if step.Op == nil || step.Effect != ops.View && step.Effect != ops.Same {
		return ""
	}
	spelled, _ := step.Op.Spell(e.Env, step.Args)
	return spelled.Stage
}

// chain returns a chain that makes a copy once. It ends in the program's own call if that copies just as much, and
// otherwise in a step that only repacks the operand.
func (e *explainer) chain(c *observed.Call, operand *ops.Tensor, copied journal.Copy) string {
	if c.Op != nil && len(c.Predicted) == 1 && len(c.Args) > 0 {
		// A chain shows only the views of its first operand, which would hide the cause if another was copied.
		if first, _ := c.Args[0].Value.(*ops.Tensor); first == operand || first != nil && e.stageOf(&e.Steps[operand.Step]) == "" {
			if own := e.viewsTo(first) + " | " + e.stageWithOperands(c); bytesOf(own) == copied.Size {
				return own
			}
		}
	}
	return e.viewsTo(operand) + " | " + copied.Wanted
}

// viewsTo writes the source of a chain and the views that lead from there to a tensor.
func (e *explainer) viewsTo(t *ops.Tensor) string {
	var stages []string
	step := &e.Steps[t.Step]
	for ; len(stages) < maxChainViews && e.stageOf(step) != ""; step = &e.Steps[step.Inputs[0]] {
		stages = append(stages, e.stageOf(step))
	}
	start := step.Tensor.Layout
	start.Offset = dim.Of(0)
	source, _ := ops.SourceStage(ops.Torch, start)
	stages = append(stages, source)
	slices.Reverse(stages)
	return strings.Join(stages, " | ")
}

// stageWithOperands writes a call as a chain's step, with an empty tensor for each further operand.
func (e *explainer) stageWithOperands(c *observed.Call) string {
	if spelled, _ := c.Op.Spell(e.Env, c.Args); spelled.Stage != "" {
		return spelled.Stage
	}
	words := []string{c.Op.Called()}
	for _, arg := range c.Args[1:] {
		word := ops.Repr(arg.Value)
		if t, isTensor := arg.Value.(*ops.Tensor); isTensor {
			word = e.emptyLike(t)
		}
		if arg.Keyword == "" {
			words = append(words, word)
		} else if arg.Value != nil {
			words = append(words, arg.Keyword+"="+word)
		}
	}
	return strings.Join(words, " ")
}

func (e *explainer) emptyLike(t *ops.Tensor) string {
	strides, _ := t.Strides()
	text := fmt.Sprintf("torch.empty_strided(%v, %v", ops.Shape(t.Shape()), ops.Shape(strides))
	if t.Contiguous(e.Env) && !t.ChannelsLast(e.Env) {
		text = fmt.Sprintf("torch.empty(%v", ops.Shape(t.Shape()))
	}
	if t.DType != ops.Torch.DefaultDType() {
		text += ", dtype=torch." + t.DType.String()
	}
	if t.RequiresGrad() { // which decides the operand that matmul copies
		text += ", requires_grad=True"
	}
	return text + ")"
}

// bytesOf returns what a chain copies, or -1 if it has no result.
func bytesOf(chain string) int64 {
	g := eval.Explain(&diag.Source{Text: chain}, eval.Options{Framework: ops.Torch})
	if g.Failure != nil {
		return -1
	}
	_, bytes := g.Copies(len(g.Steps))
	return bytes.Number()
}
