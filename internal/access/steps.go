package access

import (
	"slices"

	"github.com/tlayout/tlayout/internal/eval"
)

// Step is the cost of reading one step's tensor.
type Step struct {
	Cost
	Operands *Operands // nil unless the step is an elementwise op on several tensors
}

// Steps works out the cost of each step of a report, for a given size of cache line.
func Steps(report *eval.Report, line int64) ([]Step, error) {
	var names []string
	for i := range report.Steps {
		names = append(names, namesIn(report.Steps[i].Tensor.Placed())...)
	}
	if len(names) > 0 {
		return nil, unbound(slices.DeleteFunc(slices.Clone(report.Env.Names()), func(name string) bool { return !slices.Contains(names, name) }))
	}
	steps := make([]Step, len(report.Steps))
	for i := range steps {
		cost, err := CostOf(report.Steps[i].Tensor.Placed(), line)
		if err != nil {
			return nil, err
		}
		steps[i] = Step{cost, OperandsOf(&report.Steps[i])}
	}
	return steps, nil
}
