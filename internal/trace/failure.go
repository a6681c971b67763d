package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/trace/journal"
	"github.com/tlayout/tlayout/internal/trace/observed"
)

// Failure is the layout error that ended the program, or failed a test.
type Failure struct {
	Location
	Caller  *Location `json:"caller,omitempty"`
	Op      string    `json:"op"`
	Module  string    `json:"module,omitempty"`
	Test    string    `json:"test,omitempty"`
	Message string    `json:"message"` // as the framework raised it
	Tensor  Tensor    `json:"tensor"`
	Why     *Why      `json:"why"`
	Cause   *Cause    `json:"cause,omitempty"`
	Fix     string    `json:"fix"`

	call *journal.Call
}

// Tensor is the layout that was refused. The strides of a NumPy array are in bytes, as NumPy shows them.
type Tensor struct {
	Name        string  `json:"name,omitempty"`
	Shape       []int64 `json:"shape"`
	Strides     []int64 `json:"strides,omitzero"`
	ByteStrides []int64 `json:"byte_strides,omitzero"`
	Offset      int64   `json:"offset"`
	DType       string  `json:"dtype"`
}

// failure explains the first error that a refused layout raised. Of the calls that could have raised it, that is the latest.
func (e *explainer) failure(run *journal.Run) *Failure {
	refusals := slices.SortedFunc(slices.Values(run.Refusals), func(a, b journal.Refusal) int { return cmp.Compare(b.Time, a.Time) })
	for _, tracebacks := range run.Errors {
		for _, refusal := range refusals {
			site := refusal.Place.Site
			raised := func(text string) bool {
				return strings.Contains(text, refusal.Message) && strings.Contains(text, fmt.Sprintf(`"%s", line %d,`, site.Path, site.Line))
			}
			if slices.ContainsFunc(tracebacks, raised) {
				if failure := e.explainRefusal(refusal); failure != nil {
					return failure
				}
			}
		}
	}
	return nil
}

// explainRefusal returns nil if the call's layouts do not explain its error.
func (e *explainer) explainRefusal(refusal journal.Refusal) *Failure {
	call := refusal.Call
	f := &Failure{
		Location: e.roots.locate(call.Place.Site), Caller: e.roots.locateCaller(call.Place),
		Op: call.Op, Module: call.Module, Test: call.Test, Message: refusal.Message, call: call,
	}
	for _, arg := range call.Args {
		if arg.Array != nil {
			return e.explainArray(f, arg.Array, refusal.Reversal)
		}
	}
	c := e.add(call)
	var seen *journal.Tensor
	var t *ops.Tensor
	call.EachTensor(func(operand *journal.Tensor) { // the first that is not contiguous, or else the first
		if candidate := c.Operand(operand); candidate != nil && (t == nil || t.Contiguous(e.Env) && !candidate.Contiguous(e.Env)) {
			seen, t = operand, candidate
		}
	})
	if t == nil || t.Step == ops.Unnumbered {
		return nil
	}
	f.Tensor = Tensor{Shape: seen.Shape, Strides: seen.Strides, Offset: seen.Offset, DType: seen.DType}
	names := each.Map(call.Kwargs, func(arg journal.Keyword) string { return arg.Name })
	isSave := call.Form == journal.Other && strings.HasPrefix(call.Op, "save")
	if isSave {
		f.Tensor.Name = names[slices.IndexFunc(call.Kwargs, func(arg journal.Keyword) bool { return arg.Value.Tensor == seen })]
	}
	why := c.Rejection
	switch {
	case isSave && strings.Contains(f.Message, "share memory"):
		why = ops.Because("shared-storage", "safetensors stores each tensor by itself, and these share memory: %s", strings.Join(names, ", "))
		f.Fix = "save the model with safetensors.torch.save_model, which keeps one name for each, or add .clone() to all but one"
	case why != nil && why.Code == ops.CannotMerge:
		f.Fix = "replace " + call.Op + " with " + strings.Replace(call.Op, "view", "reshape", 1) + ", which copies only when it must"
		if f.Caller != nil || f.Code != "" && !strings.Contains(f.Code, call.Op) { // The call is in a library.
			f.Fix = "add .contiguous() to the tensor before it reaches this " + call.Op
		}
	case strings.Contains(f.Message, "the input tensor and the written-to tensor"):
		f.Why = &Why{string(ops.SelfOverlap), "it writes to memory that it also reads through another view"}
		f.Fix = "add .clone() to the tensor that is read"
		return f
	case why != nil && why.Code == ops.SelfOverlap, strings.Contains(f.Message, "more than one element"):
		why = overlapOf(e.Env, t)
		f.Fix = "add .clone() where the tensor is expanded, so that each element has memory of its own"
	case !t.Contiguous(e.Env) && (why == nil || why.Code == ops.BadStrides):
		why = cmp.Or(why, observed.WhyCopied(e.Env, t, ""))
		if f.Fix = "add .contiguous() to the tensor before " + call.Op; isSave {
			f.Fix = "save a contiguous copy of each tensor: {name: t.contiguous() for name, t in tensors.items()}"
		}
	case strings.Contains(f.Message, "storage_offset"):
		why = cmp.Or(why, ops.Because(ops.BadStrides, "its offset, %d, is not a whole number of the new elements", seen.Offset))
		f.Fix = "add .clone() to the tensor before " + call.Op + ", which gives it offset 0"
	default:
		return nil
	}
	if f.Why = (&Why{string(why.Code), why.Message()}); !t.Contiguous(e.Env) {
		f.Cause = e.causeOf(why, t)
	}
	return f
}

func overlapOf(env *dim.Env, t *ops.Tensor) *ops.Reason {
	if note := graph.OverlapNote(env, t); note != nil {
		return note
	}
	return ops.Because(ops.SelfOverlap, "its elements overlap")
}

func (e *explainer) explainArray(f *Failure, array *journal.Tensor, reversal *journal.Line) *Failure {
	f.Tensor = Tensor{Shape: array.Shape, ByteStrides: array.Strides, DType: array.DType}
	f.Why = &Why{string(ops.BadStrides), "PyTorch needs each stride to be a whole number of elements"}
	f.Fix = "add .copy() to the array before " + f.Op
	if d := slices.IndexFunc(array.Strides, func(stride int64) bool { return stride < 0 }); d >= 0 {
		f.Why.Message = fmt.Sprintf("the stride of dim %d is negative, and PyTorch has no negative strides", d)
	}
	if reversal != nil {
		f.Cause = &Cause{Op: "flip", Did: "reversed it", Location: e.roots.locate(*reversal), Phase: Forward}
	}
	return f
}
