package fix

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// maxExplored bounds the cases of the named sizes, times the steps of each, in which fixes are replayed.
const maxExplored = 1024

// withConditions keeps the fixes that hold in the generic case, each with the sizes for which it was verified.
// Where there are too many cases to replay them in all, those are the generic case's.
func (r *region) withConditions(fixes []verified) (kept []verified) {
	// Following elements asks of every size whether it is 1, even where the ops did not.
	named := r.shown.Named
	if len(fixes) == 0 || !named.Exact() || max(len(named.All()), 1<<len(named.Names()))*len(r.graph.Steps) > maxExplored {
		return r.inGenericCase(fixes)
	}
	generic, verdicts := graph.Observe(r.program, func(g *graph.Graph) []dim.Truth {
		return each.Map(fixes, func(v verified) dim.Truth { return r.holdsIn(g, v) })
	})
	if !generic.Named.Exact() {
		return r.inGenericCase(fixes)
	}
	for i, v := range fixes {
		if verdicts[generic][i] != dim.Yes {
			continue
		}
		if when := generic.Named.When(func(g *graph.Graph) dim.Truth { return verdicts[g][i] }); !when.Always() {
			v.condition = when.String()
		}
		kept = append(kept, v)
	}
	return kept
}

func (r *region) inGenericCase(fixes []verified) (kept []verified) {
	for _, v := range fixes {
		g := r.program.Build(new(dim.Env))
		if r.holdsIn(g, v) != dim.Yes {
			continue
		}
		conditions := each.Map(g.Env.Names(), func(name string) string { return name + " > 1" })
		v.condition = strings.Join(append(conditions, g.Env.Assumes()...), " and ")
		kept = append(kept, v)
	}
	return kept
}

// holdsIn says whether a fix, as it is printed, is right in another case of the named sizes, and a view there if it
// claims to be one. It does not matter where the program fails.
func (r *region) holdsIn(g *graph.Graph, v verified) dim.Truth {
	if g.Failure != nil && (r.graph.Failure == nil || len(g.Steps) != len(r.graph.Steps)) {
		return dim.Either
	}
	for i := range g.Steps {
		if len(g.Steps) != len(r.graph.Steps) || g.Steps[i].Place != r.graph.Steps[i].Place {
			return dim.No
		} else if g.Steps[i].Repaired && !r.graph.Steps[i].Repaired {
			return dim.Either
		}
	}
	// The steps that the fix keeps are printed with the generic case's arguments, which may not be this one's.
	edits, printed := slices.Clone(v.edits), map[int]bool{}
	for _, now := range v.expression.steps {
		i := v.replay.Old[now]
		step := &r.graph.Steps[i]
		printed[i] = true
		isEdited := slices.ContainsFunc(v.edits, func(edit graph.Edit) bool { return edit.Step == i })
		if isEdited || withoutInput(importCall(g.Env, step.Call)).Equal(withoutInput(g.Steps[i].Call)) {
			continue
		}
		parent, moves := indexmap.MovedFrom(r.graph, step)
		if !moves {
			return dim.No
		}
		edits = append(edits, graph.Edit{Step: i, From: parent, Calls: []graph.Call{step.Call}})
	}
	edits = importEdits(g.Env, edits)
	replay, inCase := g.Replay(edits), newVerifier(g)
	if inCase.verify(replay, edits) != nil || !inCase.verifyTogether(edits, importEdits(g.Env, r.offered)) {
		return dim.No
	}
	isFree := dim.Identical(v.expression.bytesCopied(), dim.Of(0))
	for now, i := range replay.Old {
		if isFree && printed[i] && !g.Env.IsZero(replay.Steps[now].BytesCopied()) {
			return dim.No
		}
	}
	return dim.Yes
}

func importCall(env *dim.Env, call graph.Call) graph.Call {
	return call.Map(func(v ops.Value) ops.Value {
		if size, isSize := v.(dim.Dim); isSize {
			return env.Import(size)
		}
		return v
	})
}

// importEdits rewrites edits over the names of another Env.
func importEdits(env *dim.Env, edits []graph.Edit) (imported []graph.Edit) {
	for _, edit := range edits {
		edit.Calls = each.Map(edit.Calls, func(call graph.Call) graph.Call { return importCall(env, call) })
		if l := edit.Layout; l != nil {
			importAxis := func(a layout.Axis) layout.Axis {
				return layout.Axis{Size: env.Import(a.Size), Stride: env.Import(a.Stride)}
			}
			edit.Layout = &layout.Layout{Axes: each.Map(l.Axes, importAxis), DType: l.DType}
		}
		imported = append(imported, edit)
	}
	return imported
}

// viewInShownCase asks again in the Env of the graph that the user sees, so that what the answer rests on is listed
// with the other assumptions.
func (s *search) viewInShownCase(output int) indexmap.View {
	g := s.shown
	if g.Failure != nil {
		g = s.program.Build(g.Env)
	}
	if output >= len(g.Steps) {
		return indexmap.View{Possible: dim.Either}
	}
	return (&indexmap.Solver{Env: g.Env}).ViewOf(indexmap.PathTo(g, output))
}
