package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
)

// Part is an op that ran inside a layer or a composite function. Its tensor belongs to no step.
type Part struct {
	Call
	ops.Result
}

// Composite returns one step for a tensor that several ops made. Its op runs them again. The copies among them are the
// step's hidden copies if it is the first for these parts.
func Composite(name string, parts []Part, output *ops.Tensor, first bool) Step {
	parts = withoutConstants(parts, output)
	if len(parts) == 1 && parts[0].Tensor == output {
		step := Step{Result: parts[0].Result, Call: parts[0].Call, Inputs: InputsOf(parts[0].Args)}
		if step.ViaLayer = true; step.Effect == ops.Input {
			step.Effect = ops.Compute
		}
		return step
	}
	c := &composite{parts: parts, output: output, first: first}
	c.addInputs(output)
	for _, part := range parts {
		for _, arg := range part.Args {
			c.addInputs(arg.Value)
		}
	}
	op := &ops.Op{Names: name, Signature: "inputs: any", Forms: ops.Builtin, Copies: ops.Computes, Run: c.run}
	op.AddTo(nil, output.Framework, "")
	args := []ops.Arg{{Value: c.inputs}}
	result := c.sumUp(each.Map(parts, func(part Part) ops.Result { return part.Result }), c.inputs, output)
	return Step{Result: result, Call: Call{Op: op, Args: args, ViaLayer: true, Parts: parts}, Inputs: InputsOf(args)}
}

// withoutConstants leaves out the ops on weights alone that copy nothing. Their results are as good as weights.
func withoutConstants(parts []Part, output *ops.Tensor) []Part {
	varies := map[*ops.Tensor]bool{}
	return slices.DeleteFunc(slices.Clone(parts), func(part Part) bool {
		part.Map(func(v ops.Value) ops.Value {
			if t, ok := v.(*ops.Tensor); ok && (t.Step != ops.Unnumbered || varies[t]) {
				varies[part.Tensor] = true
			}
			return v
		})
		return !varies[part.Tensor] && !part.Copied() && part.Tensor != output
	})
}

type composite struct {
	parts  []Part
	inputs ops.Tuple // the tensors of steps that the parts read
	output *ops.Tensor
	first  bool
}

func (c *composite) addInputs(v ops.Value) {
	EachTensor(v, func(t *ops.Tensor) {
		if !slices.Contains(c.inputs, ops.Value(t)) {
			c.inputs = append(c.inputs, t)
		}
	})
}

func (c *composite) run(outer *ops.Call) (ops.Result, error) {
	inputs, _ := ops.Items(outer.Value("inputs"))
	now := map[*ops.Tensor]*ops.Tensor{}
	for i, input := range c.inputs {
		now[input.(*ops.Tensor)] = inputs[i].(*ops.Tensor)
	}
	current := func(v ops.Value) ops.Value {
		if t, ok := v.(*ops.Tensor); ok && now[t] != nil {
			return now[t]
		}
		return v
	}
	results := make([]ops.Result, len(c.parts))
	for i, part := range c.parts {
		call := part.Map(current)
		var err error
		if results[i], err = call.Run(outer.Env); err != nil {
			return ops.Result{}, err
		}
		now[part.Tensor] = results[i].Tensor
	}
	result := c.sumUp(results, inputs, current(c.output).(*ops.Tensor))
	if result.Effect == ops.Compute && !result.InPlace { // it may be a weight, whose storage the original has numbered
		result.Tensor.Storage = &ops.Storage{ID: ops.Unnumbered, Bytes: result.Tensor.Storage.Bytes}
	}
	return result, nil
}

// sumUp returns what the parts did, seen from outside.
func (c *composite) sumUp(results []ops.Result, inputs []ops.Value, output *ops.Tensor) ops.Result {
	inputAt := func(t *ops.Tensor) *ops.Tensor {
		for _, input := range inputs {
			if t != nil && input.(*ops.Tensor).Storage == t.Storage {
				return input.(*ops.Tensor)
			}
		}
		return nil
	}
	sum := ops.Result{Tensor: output.WithLayout(output.Layout), Effect: ops.Compute}
	switch input := inputAt(output); {
	case input == nil:
	case slices.ContainsFunc(results, func(r ops.Result) bool { return r.InPlace && r.Tensor.Storage == output.Storage }):
		sum.InPlace = true
	case input == output:
		sum.Effect = ops.Same
	default:
		sum.Effect = ops.View
	}
	for i := 0; i < len(results) && c.first; i++ {
		r := &results[i]
		if r.Effect == ops.Copy {
			hidden := ops.HiddenCopy{Bytes: r.Tensor.Bytes(), Why: r.Why}
			if len(r.Moves) > 0 {
				hidden.Operand = inputAt(r.Moves[0].Source)
			}
			sum.Hidden = append(sum.Hidden, hidden)
		}
		for _, hidden := range r.Hidden {
			hidden.Operand = inputAt(hidden.Operand)
			sum.Hidden = append(sum.Hidden, hidden)
		}
		sum.Notes = ops.WithInnerNotes(sum.Notes, r.Notes)
	}
	return sum
}
