package json

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/syntax"
)

// explanation adds the methods that write an explanation's parts.
type explanation render.Explanation

// AppendExplanation appends an explanation as one line of JSON, with its line break.
func AppendExplanation(text []byte, from *render.Explanation, flags diag.Flags) ([]byte, error) {
	e := (*explanation)(from)
	w := &writer{text: append(text, '{'), env: e.Env, flags: flags}
	w.key("schema").int(Schema)
	w.key("framework").string(string(e.Framework))
	w.key("input").string(e.echoedInput())
	var resultStart, resultEnd int
	w.key("steps").list(len(e.Steps), func(i int) {
		start := len(w.text)
		if e.stepJSON(w, i); i == e.Result {
			resultStart, resultEnd = start, len(w.text)
		}
	})
	if e.Failure == nil {
		w.key("result").text = append(w.text, w.text[resultStart:resultEnd]...)
	} else {
		e.failureJSON(w.key("error"))
	}
	e.totalsJSON(w)
	e.analysesJSON(w)
	if e.Named != nil {
		w.key("names").strings(e.Named.Names())
		w.key("copies_when").string(e.Named.CopiesWhen().String())
		w.key("fails_when").string(e.Named.FailsWhen().String())
		w.key("assumes").strings(e.Env.Assumes()) // last, because writing the rest may add to it
	}
	w.raw("}\n")
	return w.text, w.err
}

func (e *explanation) analysesJSON(w *writer) {
	if e.Advice != nil {
		w.key("copy_avoidable").value(truthJSON(e.Advice.Avoidable))
		w.key("fixes").value(fixesFields(e.Graph, e.Advice.Fixes))
		w.key("other_fixes").value(fixesFields(e.Graph, e.Advice.Elsewhere))
	}
	if e.Verdicts != nil {
		w.key("assertions").value(verdictFields(e.Verdicts, w.flags))
	}
	if e.Kernel != nil {
		w.key("kernel").value(kernelFields(e.Kernel))
	}
	if e.Location != nil {
		w.key("at").value(locationFields(e.Graph, e.Location))
	}
}

// echoedInput is the input, cut short if it was refused for its length.
func (e *explanation) echoedInput() string {
	if len(e.Source.Text) > syntax.MaxText {
		return diag.Clip(e.Source.Text)
	}
	return e.Source.Text
}

func (e *explanation) totalsJSON(w *writer) {
	copies, bytes := e.Copies(len(e.Steps))
	w.key("copies").int(copies)
	w.key("bytes_copied").size(bytes)
	w.key("peak_bytes").size(e.Peak(len(e.Steps)))
	if e.Failure == nil {
		w.key("shares_input").bool(e.SharesInput())
		notesJSON(w, e.ResultNotes())
	}
	if e.Printed != nil {
		w.key("printed").strings(e.Printed)
	}
}

func (e *explanation) stepJSON(w *writer, i int) {
	step := &e.Steps[i]
	w.raw("{")
	w.key("op").string(step.Text)
	w.key("inputs").list(len(step.Inputs), func(j int) { w.int(step.Inputs[j]) })
	if e.Python && step.Place.Source == e.Source {
		w.key("line").int(e.Source.LineNumber(step.Place.Span.Start))
	}
	if step.Variable != "" {
		w.key("variable").string(step.Variable)
	}
	if step.Tensor.Framework != e.Framework {
		w.key("framework").string(string(step.Tensor.Framework))
	}
	layoutJSON(w, step.Tensor)
	w.key("effect").word(string(step.Effect))
	w.key("copied").bool(step.Copied())
	w.key("bytes_copied").size(step.BytesCopied())
	if why := step.Reason(); why != nil {
		e.whyJSON(w, why, step.ReasonArgs())
	}
	if step.Hidden != nil {
		w.key("hidden_copies").list(len(step.Hidden), func(j int) { e.hiddenJSON(w, step, &step.Hidden[j]) })
	}
	notesJSON(w, step.Notes)
	if e.Named != nil {
		e.conditionsJSON(w, i)
	}
	if e.Access != nil {
		w.key("access").value(accessFields(e.Access[i]))
	}
	w.raw("}")
}

func (e *explanation) conditionsJSON(w *writer, step int) {
	w.key("copies_when").string(e.Named.StepCopiesWhen(step).String())
	w.key("fails_when").string(e.Named.StepFailsWhen(step).String())
}

func layoutJSON(w *writer, t *ops.Tensor) {
	w.key("shape").list(t.Rank(), func(d int) { w.size(t.Axes[d].Size) })
	w.key("dtype").word(t.DType.String())
	// PyTorch's are whole even where named sizes hide it.
	start, allWhole := len(w.key("strides").text), true
	w.list(t.Rank(), func(d int) {
		stride, whole := t.InElements(t.Axes[d].Stride)
		allWhole = allWhole && (whole || t.Framework == ops.Torch)
		w.size(stride)
	})
	if !allWhole {
		w.text = append(w.text[:start], "null"...)
	}
	if offset, whole := t.InElements(t.Offset); whole || t.Framework == ops.Torch {
		w.key("offset").size(offset)
	} else {
		w.key("offset").raw("null")
	}
	w.key("byte_strides").list(t.Rank(), func(d int) { w.size(t.Axes[d].Stride) })
	w.key("byte_offset").size(t.Offset)
	w.key("contiguous").bool(t.Contiguous(w.env))
	w.key("f_contiguous").bool(t.FContiguous(w.env))
	w.key("channels_last").bool(t.ChannelsLast(w.env))
	w.key("read_only").bool(t.ReadOnly || t.Scalar)
	w.key("storage").int(t.Storage.ID)
	w.key("storage_bytes").size(t.Storage.Bytes)
}

func (e *explanation) hiddenJSON(w *writer, step *graph.Step, hidden *ops.HiddenCopy) {
	w.raw("{")
	if hidden.Operand != nil && hidden.Operand.Step != ops.Unnumbered {
		w.key("operand").int(hidden.Operand.Step)
	}
	w.key("bytes_copied").size(hidden.Bytes)
	e.whyJSON(w, hidden.Why, step.ArgsOf(hidden))
	w.raw("}")
}

func (e *explanation) whyJSON(w *writer, why *ops.Reason, args []ops.Arg) {
	w.key("why").raw("{")
	reasonJSON(w, why)
	if merge := why.Merge; merge != nil {
		dims := [...]int{min(merge.Outer, merge.Inner), max(merge.Outer, merge.Inner)}
		w.key("dims").list(len(dims), func(i int) { w.int(dims[i]) })
		strideJSON(w, "stride_found", merge, merge.Have)
		strideJSON(w, "stride_needed", merge, merge.Need)
	}
	if cause, found := e.CauseOf(why, args); found {
		w.key("cause_step").int(cause.Step)
	}
	w.raw("}")
}

func strideJSON(w *writer, key string, merge *ops.Merge, bytes dim.Dim) {
	if elements, whole := merge.In.InElements(bytes); whole {
		w.key(key).size(elements)
	} else {
		w.key(key).raw("null")
	}
}

func reasonJSON(w *writer, reason *ops.Reason) {
	w.key("code").string(string(reason.Code))
	w.key("message").string(reason.Message())
}

func notesJSON(w *writer, notes []*ops.Reason) {
	if len(notes) == 0 {
		return
	}
	w.key("notes").list(len(notes), func(i int) {
		w.raw("{")
		reasonJSON(w, notes[i])
		w.raw("}")
	})
}

func (e *explanation) failureJSON(w *writer) {
	failure := e.Failure
	at := failure.Place.Position()
	w.raw("{")
	w.key("kind").string(string(failure.Kind))
	w.key("step").int(failure.Step)
	w.key("message").string(failure.Hint.After(failure.Message(), w.flags))
	w.key("line").int(at.Line)
	w.key("column").int(at.Column)
	if failure.Place.Source != e.Source {
		w.key("binding").string(failure.Place.Source.Text)
	}
	if failure.Why != nil {
		e.whyJSON(w, failure.Why, failure.Args)
	}
	if e.Named != nil {
		e.conditionsJSON(w, failure.Step)
	}
	w.raw("}")
}
