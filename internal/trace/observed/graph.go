// Package observed builds a graph from the calls of a traced program.
//
// Each call is run by the engine, on the observed operands. Where the engine has no rule, or gets another answer, the
// step is declared as it was observed. So the graph's layouts and layout copies are always the real ones.
package observed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/trace/journal"
)

// Graph is a graph that knows the call behind each step.
type Graph struct {
	*graph.Graph
	Calls []*journal.Call // by step; nil for a tensor of unknown origin

	added    map[*journal.Call]*Call
	storages map[int64]*ops.Storage // of steps that were not folded, by the tracer's number
	placeOf  func(*journal.Call) graph.Place
}

// Call is a call with its place in a graph.
type Call struct {
	graph.Call // without an Op if the engine has no rule
	Observed   *journal.Call
	Steps      []int // of its outputs
	// Predicted has the layout copies that the engine expects, if they add up to the observed ones.
	Predicted []ops.HiddenCopy
	Rejection *ops.Reason // if the engine expects the call to raise
	Differs   string      // how the engine's answer differs from what was observed, if it does

	operands map[*journal.Tensor]*ops.Tensor
}

// New returns an empty graph. It grows by the calls that are added, and those that their operands came from.
func New() *Graph {
	source := &diag.Source{}
	return &Graph{
		Graph: &graph.Graph{Source: source, Framework: ops.Torch, Python: true, Env: new(dim.Env)},
		added: map[*journal.Call]*Call{}, storages: map[int64]*ops.Storage{},
		placeOf: func(*journal.Call) graph.Place { return graph.Place{Source: source} },
	}
}

// Add adds a call's steps, unless it has been added before. At a limit, the graph gets a Failure.
func (g *Graph) Add(call *journal.Call) *Call {
	if c := g.added[call]; c != nil {
		return c
	}
	c := &Call{Observed: call, operands: map[*journal.Tensor]*ops.Tensor{}}
	g.added[call] = c
	call.EachTensor(func(t *journal.Tensor) { c.operands[t] = g.tensor(t, call) })
	c.bindArguments()
	if len(call.Outputs) == 0 {
		c.predict(g.Env, 0)
	}
	for i, output := range call.Outputs {
		if output == nil {
			c.Steps = append(c.Steps, ops.Unnumbered)
			continue
		}
		step, ran := c.predict(g.Env, i)
		if !ran {
			step = c.declare(g.Env, output)
		}
		if i == 0 && c.Predicted == nil {
			c.addObservedCopies(g.Env, &step)
		}
		if known := g.storages[output.Storage]; call.Whole && known != nil && step.Tensor.Storage.ID == ops.Unnumbered {
			step.Tensor.Storage = known
		}
		step.Tensor.Grad = gradOf(output)
		step.Inputs, step.Text = graph.InputsOf(c.Args), c.text(i)
		if step.Effect == ops.Compute {
			step.Inputs = g.withSaved(step.Inputs, call)
		}
		if c.Steps = append(c.Steps, g.addStep(step, call)); call.Whole {
			g.storages[output.Storage] = step.Tensor.Storage
		}
	}
	return c
}

// withSaved adds the operands of a node's forward call to its inputs, since a gradient may take its layout from those.
func (g *Graph) withSaved(gradients []int, node *journal.Call) []int {
	var saved []int
	for _, operand := range node.Saved {
		if t := g.Tensor(operand); t != nil {
			saved = append(saved, t.Step)
		}
	}
	if strings.HasPrefix(node.Op, "Convolution") { // It keeps the format of its forward, whatever the gradient's.
		return append(saved, gradients...)
	}
	return append(gradients, saved...)
}

func (g *Graph) addStep(step graph.Step, call *journal.Call) int {
	step.Place = graph.Place{Source: g.Source}
	if call != nil {
		step.Place, step.Module, step.InInit = g.placeOf(call), call.Module, call.InInit
	}
	if err := g.Graph.Append(&step); err != nil {
		g.Abandon(err)
		return ops.Unnumbered
	}
	g.Calls, g.Result = append(g.Calls, call), len(g.Steps)-1
	return g.Result
}

// Tensor returns a call's output, or nil if it is not in the graph.
func (g *Graph) Tensor(output journal.Output) *ops.Tensor {
	if output.Call == nil {
		return nil
	}
	if steps := g.Add(output.Call).Steps; output.Index < len(steps) && steps[output.Index] != ops.Unnumbered {
		return g.Steps[steps[output.Index]].Tensor
	}
	return nil
}

// tensor returns the step's tensor that stands for an operand. One that only took its layout from an earlier tensor,
// such as a sum of gradients, gets a step of its own at the call that reads it.
func (g *Graph) tensor(t *journal.Tensor, reader *journal.Call) *ops.Tensor {
	source := g.Tensor(t.Source)
	if source != nil && t.SameLayout(t.Source.Call.Outputs[t.Source.Index]) {
		return source
	}
	own := newTensor(t)
	if own == nil {
		return nil
	}
	if source == nil {
		g.addStep(graph.Step{Result: ops.Result{Tensor: own, Effect: ops.Input}}, nil)
		return own
	}
	own.Layout = own.WithInferredEdges(g.Env, source.Layout)
	g.addStep(graph.Step{Result: ops.Result{Tensor: own, Effect: ops.View}, Inputs: []int{source.Step}}, reader)
	return own
}

// Copied returns the tensor that a call copied: an operand, or a tensor that the op made for itself. It is nil if the
// engine does not know the dtype.
func (g *Graph) Copied(c *Call, operand *journal.Tensor) *ops.Tensor {
	if t := c.operandLike(operand); t != nil {
		return t
	}
	if operand.Source.Call != nil {
		return g.tensor(operand, c.Observed)
	}
	t := newTensor(operand)
	if t != nil {
		inputs := g.withSaved(graph.InputsOf(c.Args), c.Observed)
		g.addStep(graph.Step{Result: ops.Result{Tensor: t, Effect: ops.Compute}, Inputs: inputs}, c.Observed)
	}
	return t
}

func (c *Call) operandLike(copied *journal.Tensor) (found *ops.Tensor) {
	c.Observed.EachTensor(func(t *journal.Tensor) {
		if t.SameLayout(copied) && (t.Source == copied.Source || c.Observed.Whole) {
			found = cmp.Or(found, c.operands[t])
		}
	})
	return found
}

// declare returns the step for an output that the engine does not predict.
func (c *Call) declare(env *dim.Env, output *journal.Tensor) graph.Step {
	result := ops.Result{Tensor: cmp.Or(newTensor(output), newTensor(asBytes(output))), Effect: ops.Compute}
	if len(c.operands) == 0 {
		result.Effect = ops.Input
	}
	if shared := c.sharing(output); shared != nil {
		name := c.Observed.Op
		result.Tensor.Layout, result.Tensor.Storage = result.Tensor.WithInferredEdges(env, shared.Layout), shared.Storage
		if result.InPlace = strings.HasSuffix(name, "_") || name == "setitem"; !result.InPlace {
			result.Effect = ops.View
		}
	}
	return graph.Step{Result: result, Call: graph.Call{Args: c.Args, NoGrad: c.NoGrad}}
}

// sharing returns the first operand that has an output's storage.
func (c *Call) sharing(output *journal.Tensor) (shared *ops.Tensor) {
	c.Observed.EachTensor(func(t *journal.Tensor) {
		if t.Storage == output.Storage {
			shared = cmp.Or(shared, c.operands[t])
		}
	})
	return shared
}

// addObservedCopies puts the copies that were seen in place of those that the engine expects.
func (c *Call) addObservedCopies(env *dim.Env, step *graph.Step) {
	step.Hidden = slices.DeleteFunc(step.Hidden, func(hidden ops.HiddenCopy) bool { return hidden.Why.IsAboutLayout() })
	for _, copied := range c.Observed.Copies {
		if t := newTensor(copied.Operand); t != nil {
			hidden := ops.HiddenCopy{Operand: c.operandLike(copied.Operand), Bytes: dim.Of(copied.Size)}
			hidden.Why = WhyCopied(env, cmp.Or(hidden.Operand, t), copied.Wanted)
			step.Hidden = append(step.Hidden, hidden)
		}
	}
}

// text writes a step as Python would, without its tensors.
func (c *Call) text(output int) string {
	name, pick := c.Observed.Op, ""
	if len(c.Observed.Outputs) > 1 {
		pick = fmt.Sprintf("[%d]", output)
	}
	switch {
	case name == "input":
		return cmp.Or(c.Observed.Name, name)
	case (name == "getitem" || name == "setitem") && len(c.Args) > 1:
		return ops.Subscript(c.Args[1].Value) + map[string]string{"setitem": " = …"}[name]
	case c.Op != nil && c.Op.Forms&ops.Attribute != 0:
		return name
	}
	if c.Op != nil && c.Op.Copies == ops.Computes { // its options say little about layouts, and are many
		return name + pick
	}
	var words []string
	for _, arg := range c.Args {
		if items, _ := ops.Items(arg.Value); ops.Is[*ops.Tensor](arg.Value) || slices.ContainsFunc(items, ops.Is[*ops.Tensor]) {
			continue
		} else if arg.Keyword == "" && arg.Value != nil {
			words = append(words, ops.Repr(arg.Value))
		} else if arg.Value != nil {
			words = append(words, arg.Keyword+"="+ops.Repr(arg.Value))
		}
	}
	return name + "(" + strings.Join(words, ", ") + ")" + pick
}

// Operand returns the graph's tensor for one of the call's arguments, or nil if the engine does not know its dtype.
func (c *Call) Operand(t *journal.Tensor) *ops.Tensor { return c.operands[t] }
