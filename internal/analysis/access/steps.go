package access

import (
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
)

// Step is the cost of reading one step's tensor.
type Step struct {
	Cost
	Operands *Operands // nil unless the step is an elementwise op on several tensors
}

// Steps works out the cost of each step of a report, for a given size of cache line.
func Steps(g *graph.Graph, line int64) ([]Step, error) {
	layouts := make([]layout.Layout, len(g.Steps))
	for i := range g.Steps {
		layouts[i] = g.Steps[i].Tensor.Placed()
	}
	if err := NeedNumbers(readingCost, g.Env.Names(), layouts...); err != nil {
		return nil, err
	}
	steps := make([]Step, len(g.Steps))
	for i := range steps {
		cost, err := CostOf(layouts[i], line)
		if err != nil {
			return nil, err
		}
		steps[i] = Step{cost, OperandsOf(&g.Steps[i])}
	}
	return steps, nil
}
