// Package graph holds a program as a graph of ops, whatever it was written in.
//
// A front end such as package eval builds the graph, one [Step] at a time. Analyses read it, and try a change to the
// program by replaying it with edits.
package graph

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Graph is one run of a program. With named sizes, it stands for one case of them.
type Graph struct {
	// Program built the graph, and can build it again at other sizes. It is nil if the text could not be run.
	Program   Program
	Source    *diag.Source
	Framework ops.Framework // of the first step
	Python    bool
	Steps     []Step   // those that succeeded, in the order in which they ran
	Result    int      // the step that holds the final value; meaningless after a Failure
	Failure   *Failure // nil if all went well

	Assertions  []Assertion
	Assignments []Assignment
	// UnknownCalls holds, for each call of code that the graph does not show, how many steps came before it.
	UnknownCalls []int
	// Entered has the calls that are known to have run, besides those that made steps. It may be nil.
	Entered map[Place]bool
	// HigherPeak is the first branch on data whose other side allocates more than the one shown.
	HigherPeak *Remark
	// UnseenWrites lists what may have changed the tensors of steps although no step shows it.
	UnseenWrites []Write
	// Unknown lists the calls that could not be followed, and whose results nothing declared. With any, the totals
	// are lower bounds.
	Unknown []Remark
	// Assumed lists what the run took for granted in order to go on, such as the side of a branch on data.
	Assumed []Remark
	Printed []string // the lines that Python's print showed
	// Value shows the program's last expression, unless that is a tensor or None.
	Value  string
	Unused []string // the bindings that nothing asked for
	// InferredNumPy is set if bound tensors follow NumPy because the code names it, and no option said so.
	InferredNumPy bool

	// Env answers questions about the steps' layouts. With named sizes, its answers join Env.Assumes.
	Env   *dim.Env
	Named *Named // nil if every size is a number
	// Effort is the work that building the graph took, counted in steps.
	Effort int
	// Arena is where the steps' tensors and arguments are allocated. It is nil unless the graph is from New.
	Arena *ops.Arena

	storages []storageUse // by Storage.ID
	// allocated sums all storages and copies. It bounds every total, so only it is checked for overflow.
	allocated dim.Dim
	lastEdge  layout.Edge
	peaks     []dim.Dim
	users     [][]int
}

// Remark is something to say about a place in the program. A place in a loop has one for each time round.
type Remark struct {
	Message string
	Hint    diag.Hint
	Place   Place
	Steps   int // how many steps came before it
}

// storageUse holds the steps that matter to one storage.
type storageUse struct {
	maker     int
	lastWrite int // in place; 0 if there is none
	heldUntil int // the last step during which something refers to it
}

// Assertion is a rule and the point of the program at which it stands. Package check judges it.
type Assertion struct {
	Rule    syntax.Rule
	Source  *diag.Source
	Subject int    // the step that holds the tensor it is about; in a replay, it may be Removed
	Steps   int    // how many steps came before it
	From    int    // the first step of the function call that it is in; totals count from there
	Module  string // the path of the layer that was running
	// Unfollowed counts the entries of Graph.Unknown that came before it.
	Unfollowed int
	// Unknown is set if the subject, or the outcome of Python's assert, comes from a call that could not be followed.
	Unknown *Remark
	// Value is the rule's value as an expression over the program's names, or else ValueErr says why it is none.
	// For Python's assert, Rule.Name is PythonAssert, Rule.Text is the test, and Value is its outcome, a bool.
	Value    ops.Value
	ValueErr error
}

// PythonAssert is the rule name of Python's assert statement.
const PythonAssert = "assert"

// Assignment records that a variable was given a value, or was deleted.
type Assignment struct {
	Name  string
	Step  int // that holds the value, or ops.Unnumbered if that is no tensor
	Steps int // how many steps came before it
}

// Final returns the step that holds the result, or nil after a failure.
func (g *Graph) Final() *Step {
	if g.Failure != nil {
		return nil
	}
	return &g.Steps[g.Result]
}

// Rejected reports whether the framework would raise.
func (g *Graph) Rejected() bool { return g.Failure != nil && g.Failure.Kind == diag.Rejected }

// Users lists the steps that read a step's tensor, in order. The graph must be complete.
func (g *Graph) Users(step int) []int {
	if g.users == nil {
		g.users = make([][]int, len(g.Steps))
		for i := range g.Steps {
			for _, input := range g.Steps[i].Inputs {
				g.users[input] = append(g.users[input], i)
			}
		}
	}
	return g.users[step]
}

// Maker returns the step that allocated a tensor's storage.
func (g *Graph) Maker(t *ops.Tensor) int {
	if t.Storage.ID == ops.Unnumbered {
		return ops.Unnumbered
	}
	return g.storages[t.Storage.ID].maker
}

// LastWrite returns the last step that writes into a storage in place, or 0 if none does.
func (g *Graph) LastWrite(storage *ops.Storage) int { return g.storages[storage.ID].lastWrite }

// SharesInput reports whether the result lives in the storage of an input.
func (g *Graph) SharesInput() bool {
	final := g.Final()
	return final != nil && g.Steps[g.Maker(final.Tensor)].Effect == ops.Input
}

// LineOf returns a step's line in the main text, or 0 if it is in a binding.
func (g *Graph) LineOf(step *Step) int {
	if step.Place.Source != g.Source {
		return 0
	}
	return g.Source.LineNumber(step.Place.Span.Start)
}

// NameOf writes "step 3" or "step 3 (scores)". The step may lie after a failure.
func (g *Graph) NameOf(step int) string {
	if step < len(g.Steps) && g.Steps[step].Variable != "" {
		return fmt.Sprintf("step %d (%s)", step, g.Steps[step].Variable)
	}
	return fmt.Sprint("step ", step)
}

// VariableAt returns a step's variable if it holds that step once so many steps have run, and else "".
func (g *Graph) VariableAt(step, steps int) string {
	name := g.Steps[step].Variable
	for _, a := range slices.Backward(g.Assignments) {
		if a.Name == name && a.Steps <= steps {
			if a.Step == step {
				return name
			}
			break
		}
	}
	return ""
}

// StillUnused returns those of the bindings' names that this run did not ask for either. A run that failed may not
// have reached them, so it leaves none.
func (g *Graph) StillUnused(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return g.Failure != nil || !slices.Contains(g.Unused, name) })
}
