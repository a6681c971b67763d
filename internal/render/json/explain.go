package json

import (
	"strconv"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/wording"
	"github.com/tlayout/tlayout/internal/syntax"
)

// AppendExplanation appends an explanation as one line of JSON, with its line break.
func AppendExplanation(text []byte, e *render.Explanation, flags diag.Flags) ([]byte, error) {
	return newReport(text, flags).explanation(e)
}

// AppendResult is AppendExplanation without the steps, and without what is worked out from all of them but the copies.
func AppendResult(text []byte, e *render.Explanation, flags diag.Flags) ([]byte, error) {
	w := newReport(text, flags)
	w.onlyResult = true
	return w.explanation(e)
}

func (w *writer) explanation(e *render.Explanation) ([]byte, error) {
	g := e.Graph
	w.input(g)
	if !w.onlyResult {
		w.stepsAndResult(e)
	} else if g.Failure == nil {
		w.key("result").analysedStep(e, g.Result)
	}
	if g.Failure != nil && !e.OnlyPrints() {
		w.key("error").object(func() { w.failure(g) })
	}
	if p := e.Pasted; p != nil {
		w.key("pasted_error").object(func() {
			w.key("code").string(p.Code)
			w.key("message").string(p.Summary + " " + p.Meaning)
			w.key("fix").string(p.Fix)
			w.optionalString("where", p.Where)
			w.key("commands").strings(each.Map(p.Commands(), func(command [2]string) string { return command[1] }))
		})
	}
	w.totals(g)
	w.analyses(e)
	if g.Named != nil {
		w.key("names").strings(g.Named.Names())
		w.conditions(g) // last, because writing the rest may add assumptions
	}
	return w.end()
}

// stepsAndResult copies the result's text from among the steps, which is quicker than writing it again.
func (w *writer) stepsAndResult(e *render.Explanation) {
	var resultStart, resultEnd int
	w.key("steps").list(len(e.Steps), func(i int) {
		start := len(w.text)
		if w.analysedStep(e, i); i == e.Result {
			resultStart, resultEnd = start, len(w.text)
		}
	})
	if e.Failure == nil {
		w.key("result").text = append(w.text, w.text[resultStart:resultEnd]...)
	}
}

func (w *writer) analysedStep(e *render.Explanation, i int) {
	w.object(func() {
		if w.step(e.Graph, i); e.Access != nil {
			w.key("access").object(func() { w.access(&e.Access[i]) })
		}
	})
}

// input starts a graph's fields. An input that was refused for its length is cut short.
func (w *writer) input(g *graph.Graph) {
	text := g.Source.Text
	if len(text) > syntax.MaxText {
		text = diag.Clip(text)
	}
	w.env = g.Env
	w.key("framework").word(string(g.Framework))
	w.key("input").string(text)
}

func (w *writer) totals(g *graph.Graph) {
	copies, bytes := g.Copies(len(g.Steps))
	w.key("copies").int(copies)
	w.key("bytes_copied").size(bytes)
	if !w.onlyResult {
		w.memory(g)
	}
	w.optionalStrings("printed", g.Printed)
	w.optionalString("value", g.Value)
	w.remarks("unknown", g.Unknown)
	w.remarks("assumed", g.Assumed)
}

func (w *writer) memory(g *graph.Graph) {
	if peak, largestOf := render.Peak(g); largestOf == "" {
		w.key("peak_bytes").size(peak)
	} else {
		w.key("peak_bytes").string(largestOf)
	}
	if g.Failure == nil {
		w.key("shares_input").bool(g.SharesInput())
		w.notes(g.ResultNotes())
	}
}

func (w *writer) remarks(key string, remarks []graph.Remark) {
	if len(remarks) > 0 {
		remarks = wording.OncePerPlace(remarks)
		w.key(key).objects(len(remarks), func(i int) {
			w.key("message").string(remarks[i].Hint.After(remarks[i].Message, w.flags))
			w.key("file").string(remarks[i].Place.Source.Name)
			w.position(remarks[i].Place.Position())
		})
	}
}

func (w *writer) position(at diag.Position) {
	w.optionalInt("cell", at.Cell)
	w.key("line").int(at.Line)
	w.key("column").int(at.Column)
}

func (w *writer) file(source *diag.Source) {
	if source.IsFile() {
		w.key("file").string(source.Name)
	}
}

func (w *writer) conditions(g *graph.Graph) {
	if g.Named.Exact() {
		w.key("copies_when").string(g.Named.CopiesWhen().String())
		w.key("fails_when").string(g.Named.FailsWhen().String())
	}
	w.optionalString("generic_only", g.Named.Unexplored)
	w.key("assumes").strings(g.Env.Assumes())
}

func (w *writer) step(g *graph.Graph, i int) {
	step := &g.Steps[i]
	w.key("op").string(step.Text)
	w.key("inputs").ints(step.Inputs)
	if g.Python && !step.Place.Source.IsFlag {
		w.file(step.Place.Source)
		w.position(step.Place.Position())
	}
	w.optionalString("module", step.Module)
	w.optionalString("variable", step.Variable)
	if step.Tensor.Framework != g.Framework {
		w.key("framework").string(string(step.Tensor.Framework))
	}
	w.layout(step.Tensor)
	text := append(append(w.text, `,"effect":"`...), step.Effect...)
	text = strconv.AppendBool(append(text, `","copied":`...), step.Copied())
	w.text = w.appendSize(append(text, `,"bytes_copied":`...), step.BytesCopied())
	w.why(g, step.Reason(), step.ReasonArgs())
	if step.Hidden != nil {
		w.key("hidden_copies").objects(len(step.Hidden), func(j int) {
			hidden := &step.Hidden[j]
			if hidden.Operand != nil && hidden.Operand.Step != ops.Unnumbered {
				w.key("operand").int(hidden.Operand.Step)
			}
			w.key("bytes_copied").size(hidden.Bytes)
			w.why(g, hidden.Why, step.ArgsOf(hidden))
		})
	}
	w.notes(step.Notes)
	w.stepConditions(g, i)
}

func (w *writer) stepConditions(g *graph.Graph, step int) {
	if g.Named.Exact() {
		w.key("copies_when").string(g.Named.StepCopiesWhen(step).String())
		w.key("fails_when").string(g.Named.StepFailsWhen(step).String())
	}
}

// layout is most of a batch's output, so it writes its keys with their punctuation.
func (w *writer) layout(t *ops.Tensor) {
	text := append(w.text, `,"shape":[`...)
	for d := range t.Axes {
		text = append(w.appendSize(text, t.Axes[d].Size), ',')
	}
	w.text = append(endList(text), `,"dtype":`...)
	if t.DType.Described() { // the names of its fields are the user's
		w.string(t.DType.String())
	} else {
		w.word(t.DType.String())
	}
	text = append(w.text, `,"strides":`...)
	// PyTorch's strides and offset are whole elements, even where named sizes hide that.
	start, isTorch, allWhole := len(text), t.Framework == ops.Torch, true
	text = append(text, '[')
	for d := range t.Axes {
		stride, whole := t.InElements(t.Axes[d].Stride)
		text, allWhole = append(w.appendSize(text, stride), ','), allWhole && whole
	}
	if text = endList(text); !allWhole && !isTorch {
		text = append(text[:start], "null"...)
	}
	if offset, whole := t.InElements(t.Offset); whole || isTorch {
		text = w.appendSize(append(text, `,"offset":`...), offset)
	} else {
		text = append(text, `,"offset":null`...)
	}
	text = append(text, `,"byte_strides":[`...)
	for d := range t.Axes {
		text = append(w.appendSize(text, t.Axes[d].Stride), ',')
	}
	text = w.appendSize(append(endList(text), `,"byte_offset":`...), t.Offset)
	text = strconv.AppendBool(append(text, `,"contiguous":`...), t.Contiguous(w.env))
	text = strconv.AppendBool(append(text, `,"f_contiguous":`...), t.FContiguous(w.env))
	text = strconv.AppendBool(append(text, `,"channels_last":`...), t.ChannelsLast(w.env))
	text = strconv.AppendBool(append(text, `,"read_only":`...), t.ReadOnly || t.Scalar)
	text = appendInt(append(text, `,"storage":`...), int64(t.Storage.ID))
	w.text = w.appendSize(append(text, `,"storage_bytes":`...), t.Storage.Bytes)
}

// endList closes a list in which a comma follows every item.
func endList(text []byte) []byte {
	if last := len(text) - 1; text[last] == ',' {
		text = text[:last]
	}
	return append(text, ']')
}

// why writes the reason for a copy or a rejection, if there is one.
func (w *writer) why(g *graph.Graph, why *ops.Reason, args []ops.Arg) {
	if why == nil {
		return
	}
	w.key("why").object(func() {
		w.reason(why)
		if merge := why.Merge; merge != nil {
			found, foundWhole := merge.In.InElements(merge.Have)
			needed, neededWhole := merge.In.InElements(merge.Need)
			w.key("dims").ints([]int{min(merge.Outer, merge.Inner), max(merge.Outer, merge.Inner)})
			w.key("stride_found").nullUnless(foundWhole, func() { w.size(found) })
			w.key("stride_needed").nullUnless(neededWhole, func() { w.size(needed) })
		}
		if cause, found := g.CauseOf(why, args); found {
			w.key("cause_step").int(cause.Step)
		}
	})
}

func (w *writer) reason(reason *ops.Reason) {
	w.key("code").string(string(reason.Code))
	w.key("message").string(reason.Message())
}

func (w *writer) notes(notes []*ops.Reason) {
	if len(notes) > 0 {
		w.key("notes").objects(len(notes), func(i int) { w.reason(notes[i]) })
	}
}

func (w *writer) failure(g *graph.Graph) {
	failure := g.Failure
	w.key("kind").word(string(failure.Kind))
	w.key("step").int(failure.Step)
	w.key("message").string(failure.Hint.After(failure.Message(), w.flags))
	w.file(failure.Place.Source)
	w.position(failure.Place.Position())
	if failure.Place.Source.IsFlag {
		w.key("binding").string(failure.Place.Source.Text)
	}
	if failure.Why != nil && failure.Op != nil {
		w.key("exception").word(string(failure.Why.Exception(failure.Op)))
	}
	w.why(g, failure.Why, failure.Args)
	w.stepConditions(g, failure.Step)
}
