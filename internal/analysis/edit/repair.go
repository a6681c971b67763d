package edit

import (
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/writes"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

const maxRepairs = 20

// repairs are the edits that let a program run to its end.
type repairs struct {
	edits  earlier
	advice []Advice
}

// repair mends one layout error after another, and returns the graph of the program without them.
func repair(program Program) (r repairs, g *graph.Graph, err error) {
	if g, err = program.Run(nil); err != nil {
		return r, nil, err
	}
	for range maxRepairs {
		edits := repairOf(g.Failure)
		if edits == nil {
			break
		}
		more := repairs{edits: r.edits.with(edits)}
		next, err := program.Run(more.edits)
		if err != nil {
			return r, nil, err
		}
		if why := objectionToRepair(next, edits[0]); why != "" {
			message := "tlayout does not " + edits[0].Message + ", because " + why
			r.advice = append(r.advice, Advice{Place: r.edits.original(edits[0].Place), Message: message, Withheld: true})
			break
		}
		r, g = more, next
	}
	return r, g, nil
}

// repairOf returns the edits that mend a failure, or nil if it is no layout error that has a sure repair.
func repairOf(failure *graph.Failure) []Edit {
	if failure == nil || failure.Why == nil {
		return nil
	}
	files := sources{}
	if at := files.locate(failure.Place, "view"); failure.Why.Code == ops.CannotMerge && at != nil && at.isView() {
		e := reshapeAt(at)
		e.Message += ", which raises here"
		return []Edit{e}
	}
	at := files.locate(failure.Place, ops.FromNumPy)
	if failure.Why.Code != ops.BadStrides || at == nil || !ops.HasWord("from_numpy as_tensor tensor", at.name()) {
		return nil
	}
	call, ok := at.expr.(*syntax.Call)
	if !ok || len(call.Args) == 0 || call.Args[0].Keyword != "" || syntax.Is[*syntax.Star](call.Args[0].Value) {
		return nil
	}
	array := call.Args[0].Value
	text := at.file.Slice(array.Where())
	switch array.(type) {
	case *syntax.Name, *syntax.Call, *syntax.Attribute, *syntax.Subscript, *syntax.Paren:
		end := array.Where().End
		return []Edit{{Place: at.file.at(diag.Span{Start: end, End: end}), Text: ".copy()", Message: copyTheArray}}
	}
	if at.file.LineAt(array.Where().Start).End < array.Where().End {
		return nil
	}
	return []Edit{{Place: at.file.at(array.Where()), Text: "(" + text + ").copy()", Message: copyTheArray}}
}

const copyTheArray = "add copy() to the array, whose strides PyTorch does not support"

// objectionToRepair looks at the graph of the repaired program. It returns "" if the repair does no harm.
func objectionToRepair(g *graph.Graph, repair Edit) string {
	if lost := losesWrite(g, repair); lost != nil {
		return "that copies, and the write at " + lost.Place.Where() +
			" would then change only one of the two tensors. Write to the original, or make it contiguous first"
	}
	endsInRepair := func(at graph.Place) bool {
		return at.Source != nil && at.Source.Name == repair.Source.Name && repair.Span.Start < at.Span.End && at.Span.End <= repair.Span.Start+len(repair.Text)
	}
	isAboutRepair := func(r graph.Remark) bool { return endsInRepair(r.Place) }
	if g.Rejected() && g.Failure.Why == nil && endsInRepair(g.Failure.Place) || repair.Message == copyTheArray && slices.ContainsFunc(g.Unknown, isAboutRepair) {
		return "the line is also given other kinds of value, which lack that method"
	}
	return ""
}

// losesWrite returns a write in place that needs the repaired expression to share memory with its operand, or nil.
func losesWrite(g *graph.Graph, repair Edit) *graph.Step {
	for i := range g.Steps {
		step := &g.Steps[i]
		isRepaired := step.Place.Source != nil && step.Place.Source.Name == repair.Source.Name &&
			step.Place.Span.Start <= repair.Span.Start+1 && repair.Span.Start < step.Place.Span.End
		if !isRepaired || !ops.HasWord("reshape reshape_as copy "+ops.FromNumPy, nameOf(step)) && step.Op != nil || step.Effect == ops.View {
			continue
		}
		for _, k := range append([]int{i}, step.Inputs...) {
			if last := g.LastWrite(g.Steps[k].Tensor.Storage); last > i && sharingShows(g, i, k) {
				return &g.Steps[last]
			}
		}
	}
	return nil
}

// sharingShows reports whether the one of a copy and its operand that was not written to may be read after the write.
func sharingShows(g *graph.Graph, copied, written int) bool {
	other := g.Steps[copied].Tensor.Storage
	if written == copied {
		if len(g.Steps[copied].Inputs) == 0 {
			return true
		}
		other = g.Steps[g.Steps[copied].Inputs[0]].Tensor.Storage
	}
	for i := range g.Steps {
		if g.Steps[i].Tensor.Storage == other && writes.LastRead(g, i) > max(i, copied) {
			return true
		}
	}
	return false
}
