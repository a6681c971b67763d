package fix

import (
	"slices"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

// Unknown code may write to any tensor that it is given, or was given earlier, and to any that exists outside the program.

// unknownCodeMayWrite reports whether unknown code runs between a path's first copy and the last read of its result,
// and can reach memory on the path. The copy may then be a snapshot.
func (v *verifier) unknownCodeMayWrite(p indexmap.Path) bool {
	g, end := v.graph, p.Steps[len(p.Steps)-1]
	if len(p.Copies) == 0 {
		return false
	}
	lastRead := end
	for _, user := range g.Users(end) {
		if g.Steps[user].Op != nil { // a call that takes the result itself is for sharingWithUnknownCode
			lastRead = user
		}
	}
	if end == g.Result || g.Steps[end].Escapes&graph.Returned != 0 || len(g.Users(end)) == 0 {
		lastRead = len(g.Steps)
	}
	v.compared += len(g.UnseenWrites)
	if slices.ContainsFunc(g.UnseenWrites, func(w graph.Write) bool {
		isBetween := p.Copies[0] < w.At && (w.At <= lastRead || g.Steps[end].Variable != "") // printing it makes no step
		if w.At == graph.AnyTime {
			isBetween = !g.AreOnOneLine(p.Copies[0], lastRead)
		}
		return isBetween && slices.ContainsFunc(p.Steps, func(i int) bool { return g.Steps[i].Tensor.Storage == w.Storage })
	}) {
		return true
	}
	next, _ := slices.BinarySearch(g.UnknownCalls, p.Copies[0]+1)
	if next == len(g.UnknownCalls) || g.UnknownCalls[next] > lastRead {
		return false
	}
	reachable := map[*ops.Storage]bool{}
	for i := range g.Steps {
		step := &g.Steps[i]
		if step.Op == nil || step.Effect == ops.Input || i != end && step.Escapes&(graph.Passed|graph.Returned) != 0 {
			reachable[step.Tensor.Storage] = true
		}
	}
	v.compared += len(g.Steps)
	return slices.ContainsFunc(p.Steps, func(i int) bool { return reachable[g.Steps[i].Tensor.Storage] })
}

// sharingWithUnknownCode finds a tensor that is given to unknown code, where a write to it would now reach other
// tensors than before. Only those count that are read afterwards.
func sharingWithUnknownCode(g *graph.Graph, r *graph.Replay) *Blocker {
	before, after := map[*ops.Storage]int{}, map[*ops.Storage]int{} // the first step in each storage that is passed
	for i := len(g.Steps) - 1; i >= 0; i-- {
		if g.Steps[i].Escapes&graph.Passed != 0 {
			before[g.Steps[i].Tensor.Storage], after[r.Steps[r.New[i]].Tensor.Storage] = i, i
		}
	}
	for i, now := range r.New {
		if now == graph.Removed {
			continue
		}
		step := &g.Steps[i]
		was, sharedBefore := before[step.Tensor.Storage]
		is, sharesNow := after[r.Steps[now].Tensor.Storage]
		passed := is
		if !sharesNow || sharedBefore && was < is {
			passed = was
		}
		isLater := func(user int) bool { return user > passed }
		readLater := step.Effect == ops.Input || step.Escapes != 0 || i == g.Result || slices.ContainsFunc(g.Users(i), isLater)
		if (sharedBefore != sharesNow || was != is) && readLater {
			return &Blocker{passed, ReachesUnknown}
		}
	}
	return nil
}
