// Package eval runs a syntax tree: it keeps the variables and sizes, calls the ops, and lists the steps.
package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Report is what became of one chain or program. With named sizes, it is the generic case.
type Report struct {
	Source     *diag.Source
	Framework  ops.Framework // of the first step
	Python     bool
	Steps      []Step   // those that succeeded
	Result     int      // the step that holds the final value; meaningless after a Failure
	Failure    *Failure // nil if all went well
	Assertions []Assertion
	Unused     []string // the bindings that nothing asked for
	// InferredNumPy is set if bound tensors follow NumPy because the code names it, and no flag said so.
	InferredNumPy bool
	Printed       []string // the lines that Python's print showed
	// Env answers questions about the steps' layouts. With named sizes, its answers join Env.Assumes.
	Env   *dim.Env
	Named *Named // nil if every size is a number
	// Observed is what Options.Observe returned.
	Observed any

	heldUntil []int // for each storage, the last step during which something refers to it
	peaks     []dim.Dim
	handled   int // items, toward maxHandled
}

// Step is one op, or a tensor that enters the program.
type Step struct {
	ops.Result
	Text     string
	Place    Place
	Variable string // the Python variable that it was first assigned to
	Inputs   []int
	Op       *ops.Op   // nil for a stored tensor or a declared call
	Args     []ops.Arg // as written, the input first
}

// Place is a span in the main text or in a binding.
type Place struct {
	Source *diag.Source
	Span   diag.Span
}

// Position returns the line and column at which the place starts.
func (p Place) Position() diag.Position { return p.Source.Position(p.Span.Start) }

// Assertion is a rule and the point of the program at which it stands. Package check judges it.
type Assertion struct {
	Rule    syntax.Rule
	Source  *diag.Source
	Subject int // the step that holds the tensor it speaks of
	Steps   int // how many steps came before it
	// Value is the rule's value as an expression over the program's names, or else ValueErr says why it is none.
	// For Python's assert, Rule.Name is PythonAssert, Rule.Text is the test, and Value is its outcome, a bool.
	Value    ops.Value
	ValueErr error
}

// PythonAssert is the rule name of Python's assert statement.
const PythonAssert = "assert"

// Final returns the step that holds the result, or nil after a failure.
func (r *Report) Final() *Step {
	if r.Failure != nil {
		return nil
	}
	return &r.Steps[r.Result]
}

// Rejected reports whether the framework would raise.
func (r *Report) Rejected() bool { return r.Failure != nil && r.Failure.Kind == diag.Rejected }

// Maker returns the step that allocated a tensor's storage.
func (r *Report) Maker(t *ops.Tensor) int {
	for i := range r.Steps {
		if r.Steps[i].Tensor.Storage == t.Storage {
			return i
		}
	}
	return ops.Unnumbered
}

// SharesInput reports whether the result lives in the storage of an input.
func (r *Report) SharesInput() bool {
	final := r.Final()
	return final != nil && r.Steps[r.Maker(final.Tensor)].Effect == ops.Input
}

// Reason returns why a step copied: its own reason, or that of its first hidden copy. It is nil if it did not.
func (s *Step) Reason() *ops.Reason {
	if s.Why == nil && len(s.Hidden) > 0 {
		return s.Hidden[0].Why
	}
	return s.Why
}

// ReasonArgs returns the arguments that Reason is about.
func (s *Step) ReasonArgs() []ops.Arg {
	if s.Why == nil && len(s.Hidden) > 0 {
		return s.ArgsOf(&s.Hidden[0])
	}
	return s.Args
}

// ArgsOf narrows the step's arguments to the one that a hidden copy was made of.
func (s *Step) ArgsOf(hidden *ops.HiddenCopy) []ops.Arg {
	if hidden.Operand == nil {
		return s.Args
	}
	return []ops.Arg{{Value: hidden.Operand}}
}

// StillUnused returns those of the bindings' names that this run did not ask for either. One that failed may not have
// come to them, so it leaves none.
func (r *Report) StillUnused(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.Failure != nil || !slices.Contains(r.Unused, name) })
}
