package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/writes"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// maxBranchSteps bounds the steps in the branches of an expression, back to their common tensor. Longer branches read
// better as expressions of their own.
const maxBranchSteps = 8

// printer writes the steps of one graph as expressions.
type printer struct {
	graph   *graph.Graph
	spelled map[int]*ops.Spelled // nil for a step that cannot be written
	unseen  *writes.List
	old     func(step int) int // in the graph that unseen is about
}

func newPrinter(g *graph.Graph, unseen *writes.List, old func(int) int) *printer {
	return &printer{g, map[int]*ops.Spelled{}, unseen, old}
}

// mayBeStale reports whether unknown code may write to a step or to its operands before the place of pasting.
func (p *printer) mayBeStale(step, place int) bool {
	maker := func(i int) int { return p.old(p.graph.Maker(p.graph.Steps[i].Tensor)) }
	return p.old(step) < place && p.unseen.Between(append(each.Map(p.graph.Steps[step].Inputs, maker), maker(step)), p.old(step), place)
}

func (p *printer) spell(i int) *ops.Spelled {
	if spelled, done := p.spelled[i]; done {
		return spelled
	}
	p.spelled[i] = nil
	step, env := &p.graph.Steps[i], p.graph.Env
	if step.Op == nil || step.InPlace || step.Effect == ops.Input || step.ViaLayer && step.Op.Copies == ops.Computes {
		return nil
	}
	// Only a chain can start with named sizes.
	if spelled, ok := step.Op.Spell(env, step.Args); ok && len(spelled.Tensors) > 0 && (spelled.Stage != "" || len(env.Names()) == 0) {
		p.spelled[i] = &spelled
	}
	return p.spelled[i]
}

// expression is a step written over one earlier tensor, its input.
type expression struct {
	*printer
	steps []int // those after the input, in order
	// cuts are the steps that it could be written over, because every branch leads through them. The first is the
	// output, and the last the input.
	cuts []int
}

// expressionOf returns the longest expression that can be pasted in place of a step. Pasting runs its steps anew, and
// once for each time that they are written. That is harmless for a view. Any other step must have no other reader, and
// its operands must not be overwritten. isShared says that the output itself has readers that keep the old tensor.
// All steps must be in no_grad if the place of pasting, a step of the original graph, is, and none otherwise.
func (p *printer) expressionOf(output, place int, isShared, noGrad bool) expression {
	g, e := p.graph, expression{printer: p}
	reads, included := map[int]int{output: 1}, map[int]bool{}
	isOutside := func(user int) bool { return !included[user] }
	for last, complete := output, 0; ; last = slices.Max(slices.Collect(maps.Keys(reads))) {
		if len(reads) == 1 {
			e.cuts, complete = append(e.cuts, last), len(e.steps)
		}
		step, spelled, times := &g.Steps[last], p.spell(last), reads[last]
		isShared = isShared || last != output && (step.Escapes&^(graph.LayoutRead|graph.ValuesRead) != 0 || slices.ContainsFunc(g.Users(last), isOutside))
		overwritten := func(input int) bool { return g.LastWrite(g.Steps[input].Tensor.Storage) > last }
		canRepeat := step.Effect == ops.View || step.Effect == ops.Same ||
			times == 1 && !isShared && !slices.ContainsFunc(step.Inputs, overwritten) && !p.mayBeStale(last, place)
		canRepeat = canRepeat && (last == output || step.Escapes&graph.Identified == 0) // a new object would lack its hooks
		if spelled == nil || !canRepeat || step.NoGrad != noGrad || len(e.steps)-complete == maxBranchSteps {
			e.steps = e.steps[:complete]
			slices.Reverse(e.steps)
			return e.withSource()
		}
		delete(reads, last)
		for _, t := range spelled.Tensors {
			reads[t.Step] += times
		}
		e.steps, included[last] = append(e.steps, last), true
	}
}

// withSource shortens the expression until a tensor with its input's layout can be written.
func (e expression) withSource() expression {
	for _, ok := e.source(); !ok && len(e.cuts) > 1; _, ok = e.source() {
		e.cuts = e.cuts[:len(e.cuts)-1]
		e.steps = e.steps[slices.Index(e.steps, e.input())+1:]
	}
	return e
}

func (e expression) input() int { return e.cuts[len(e.cuts)-1] }

func (e expression) bytesCopied() (bytes dim.Dim) {
	for _, i := range e.steps {
		bytes = bytes.Add(e.graph.Steps[i].BytesCopied())
	}
	return bytes
}

func (e expression) isChain() bool {
	return !slices.ContainsFunc(e.steps, func(i int) bool { return e.spelled[i].Stage == "" })
}

// source writes a tensor with the input's layout.
func (e expression) source() (string, bool) {
	t := e.graph.Steps[e.input()].Tensor
	if t.Device != "" && slices.ContainsFunc(e.steps, func(i int) bool { return e.graph.Steps[i].Tensor.Device != t.Device }) {
		return "", false // a source is on the CPU, from where the same steps would copy otherwise
	}
	if e.isChain() {
		return ops.SourceStage(t.Framework, t.Layout)
	}
	return ops.SourcePython(t.Framework, t.Layout)
}

// chain writes the expression so that tlayout can run it alone.
func (e expression) chain() string {
	source, _ := e.source()
	if !e.isChain() {
		return "x = " + source + "; " + e.python(e.input(), "x")
	}
	stages := each.Map(e.steps, func(i int) string { return e.spelled[i].Stage })
	return strings.Join(slices.Insert(stages, 0, source), " | ")
}

// python writes the expression over an operand that stands for one of its cuts.
func (e expression) python(cut int, operand string) string {
	var text strings.Builder
	var write func(step int, tight bool)
	write = func(step int, tight bool) {
		if step == cut {
			text.WriteString(operand)
			return
		}
		spelled := e.spelled[step]
		if tight && spelled.Operator {
			text.WriteString("(")
			defer text.WriteString(")")
		}
		for k, t := range spelled.Tensors {
			text.WriteString(spelled.Python[k])
			write(t.Step, spelled.Operator || spelled.Python[k] == "")
		}
		text.WriteString(spelled.Python[len(spelled.Tensors)])
	}
	write(e.cuts[0], false)
	return text.String()
}
