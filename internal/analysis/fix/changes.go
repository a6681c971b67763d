package fix

import (
	"fmt"
	"math/bits"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// changes are the ways in which a tensor differs after a fix, its elements apart.
type changes uint8

const (
	inputReordered changes = 1 << iota
	sharesMemory
	notContiguous
	notChannelsLast
	otherStrides
	overlapping
	readOnly
	notScalar
)

func (c changes) count() int { return bits.OnesCount8(uint8(c)) }

func (r *region) changesOf(v verified, step int) (c changes) {
	was, now := r.graph.Steps[step].Tensor, v.replay.Steps[v.replay.New[step]].Tensor
	note := func(change changes, happens bool) {
		if happens {
			c |= change
		}
	}
	_, shares := r.newlyShared(v, step)
	note(sharesMemory, shares)
	note(notContiguous, was.Contiguous(r.Env) && !now.Contiguous(r.Env))
	note(notChannelsLast, c&notContiguous == 0 && was.Framework == ops.Torch && was.ChannelsLast(r.Env) && !now.ChannelsLast(r.Env))
	note(otherStrides, c&(notContiguous|notChannelsLast) == 0 && !was.SameStrides(r.Env, now.Layout))
	note(notScalar, was.Scalar && !now.Scalar)
	note(readOnly, now.ReadOnly && !was.ReadOnly)
	note(overlapping, !now.ReadOnly && graph.OverlapNote(r.Env, now) != nil && graph.OverlapNote(r.Env, was) == nil)
	return c
}

// newlyShared returns the first earlier tensor that the user can reach and that a step shares memory with only after the fix.
func (r *region) newlyShared(v verified, step int) (int, bool) {
	was, now := r.graph.Steps[step].Tensor.Storage, v.replay.Steps[v.replay.New[step]].Tensor.Storage
	for i, replayed := range v.replay.New[:step] {
		other := &r.graph.Steps[i]
		reachable := other.Effect == ops.Input || other.Effect == ops.Compute || other.Variable != "" || other.Escapes != 0
		if reachable && replayed != graph.Removed && other.Tensor.Storage != was && v.replay.Steps[replayed].Tensor.Storage == now {
			return i, true
		}
	}
	return 0, false
}

// describeChanges writes a sentence for the fix's output, and for each tensor that the program returns, if it changes.
func (r *region) describeChanges(v verified) (sentences []string) {
	const maxSentences = 4
	steps := []int{r.output}
	for i := range r.graph.Steps {
		if i != r.output && (i == r.graph.Result || r.graph.Steps[i].Escapes&graph.Returned != 0) && v.replay.New[i] != graph.Removed {
			steps = append(steps, i)
		}
	}
	for _, i := range steps {
		clauses := r.clauses(v, i)
		subject := r.shown.NameOf(i)
		switch {
		case clauses == nil:
			continue
		case len(sentences) == maxSentences:
			return append(sentences, "Other values that the program returns change too.")
		case i == r.graph.Result && r.graph.Failure == nil:
			subject = "the result"
		}
		opening := "Then "
		if sentences != nil {
			opening = "Also, "
		}
		sentences = append(sentences, opening+subject+" "+diag.And(clauses)+".")
	}
	return sentences
}

func (r *region) clauses(v verified, step int) (clauses []string) {
	c := r.changesOf(v, step)
	if other, shares := r.newlyShared(v, step); shares && other == 0 && r.graph.Steps[0].Effect == ops.Input {
		clauses = append(clauses, "shares memory with the input")
	} else if shares {
		clauses = append(clauses, fmt.Sprint("shares memory with step ", other))
	}
	for _, change := range [...]struct {
		changes
		clause string
	}{
		{notContiguous, "is no longer contiguous"},
		{notChannelsLast, "is no longer channels-last"},
		{otherStrides, "has different strides"},
		{notScalar, "is a 0-d array instead of a scalar"},
		{readOnly, "is read-only"},
		{overlapping, "must not be written to, since its elements overlap"},
	} {
		if c&change.changes != 0 {
			clauses = append(clauses, change.clause)
		}
	}
	return clauses
}
