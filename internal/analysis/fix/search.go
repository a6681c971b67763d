package fix

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

const (
	maxReplayed = 50_000 // steps, over all the candidates for one program
	maxFixes    = 4      // that are listed for the result, the plain reshape apart
)

// search looks for fixes to one program, in the generic case of its named sizes.
type search struct {
	// verifier has the graph that is edited. Where shown ends in a rejected view, that one goes on with a reshape.
	*verifier
	shown       *graph.Graph  // the one that the user sees
	program     graph.Program // of the verifier's graph
	printer     *printer
	bytesCopied dim.Dim
	replayed    int // steps, toward maxReplayed
	// offered holds the edits of the first fix for each region so far. A fix for another region must work with them.
	offered []graph.Edit
}

// region is a part of the graph that one expression over one tensor can stand for.
type region struct {
	*search
	input, output int
	steps         []int         // those after the input, in order
	copies        []int         // that may be dropped, in order
	path          indexmap.Path // to the output
	found         []verified
	blocker       *Blocker
}

func (s *search) regionOf(output int) *region {
	e := s.printer.expressionOf(output, output, false, s.graph.Steps[output].NoGrad)
	r := &region{search: s, input: e.input(), output: output, steps: e.steps, path: s.pathTo(output)}
	r.addCopies(slices.Concat(r.steps, r.path.Copies))
	return r
}

func (r *region) addCopies(steps []int) {
	staysAnyway := func(i int) bool {
		step := &r.graph.Steps[i]
		cannotBeEdited := step.ViaLayer && step.Op.Copies == ops.Always // such as a loader's
		return step.Effect == ops.Compute || !step.Copied() || cannotBeEdited
	}
	r.copies = slices.DeleteFunc(slices.Concat(r.copies, steps), staysAnyway)
	slices.Sort(r.copies)
	r.copies = slices.Compact(r.copies)
}

// verified is a candidate that keeps every value.
type verified struct {
	candidate
	replay      *graph.Replay
	expression  expression // of the output, in the replay
	bytesCopied dim.Dim    // by the whole program
	changes     changes
	condition   string
}

// fixes tries every candidate, and returns so many of the best.
func (r *region) fixes(view indexmap.View, most int) []Fix {
	if len(r.copies) == 0 && r.shown.Failure == nil {
		return nil
	}
	r.tryAll(view)
	chosen := r.choose(most)
	if r.shown.Named != nil {
		chosen = r.withConditions(chosen)
	}
	var fixes []Fix
	for i, v := range chosen {
		if fixes = append(fixes, r.describe(v)); i == 0 {
			r.offered = append(r.offered, v.edits...)
		}
	}
	return fixes
}

// try replays a candidate, and keeps it if it is right and cheaper. A reshape for a rejected view need not be cheaper.
func (r *region) try(c candidate) bool {
	if r.replayed > maxReplayed {
		return false
	}
	r.replayed += len(r.graph.Steps)
	v := verified{candidate: c, replay: r.graph.Replay(c.edits)}
	_, v.bytesCopied = v.replay.Copies(len(v.replay.Steps))
	if v.replay.Failure == nil && c.approach != reshaping && !r.Env.Less(v.bytesCopied, r.bytesCopied) {
		return false
	}
	if v.replay.Failure == nil && c.approach == rewriting && r.preferViews(v) {
		v.replay = r.graph.Replay(c.edits)
	}
	if blocker := r.verify(v.replay, c.edits); blocker != nil {
		if blocker.Reason != ValuesChange && c.approach == dropping && (blocker.Reason != Fails || !slices.Contains(r.steps, blocker.Step)) {
			r.blocker = cmp.Or(r.blocker, blocker)
		}
		return false
	}
	// Where an earlier step takes the output's place, it may have readers of its own.
	output := v.replay.New[r.output]
	earlier := v.replay.Old[output]
	isShared := len(v.replay.Users(output)) > len(r.graph.Users(r.output)) || earlier != r.output && r.graph.Steps[earlier].Escapes != 0
	printer := newPrinter(v.replay.Graph, r.unseen, func(i int) int { return v.replay.Old[i] })
	v.expression = printer.expressionOf(output, r.output, isShared, r.graph.Steps[r.output].NoGrad)
	if !r.showsAllEdits(v) || !r.verifyTogether(c.edits, r.offered) {
		return false
	}
	v.changes = r.changesOf(v, r.output)
	if c.approach == reordering {
		v.changes |= inputReordered
	}
	r.found = append(r.found, v)
	return true
}

// preferViews turns each of PyTorch's reshapes in the edits that copied nothing into a view, which can never become a
// silent copy. It reports whether there was one.
func (r *region) preferViews(v verified) (changed bool) {
	for _, edit := range v.edits {
		last := v.replay.New[edit.Step]
		for k := 0; k < len(edit.Calls) && last != graph.Removed; k++ {
			call := &edit.Calls[k]
			if call.Op.Framework == ops.Torch && call.Op.Name() == "reshape" && !v.replay.Steps[last-len(edit.Calls)+1+k].Copied() {
				call.Op, call.Args[1].Keyword, changed = catalog.Find(ops.Torch, "view", ops.Method), "", true
				if call.Spelling == ops.AsFunction {
					call.Spelling = ops.AsMethod
				}
			}
		}
	}
	return changed
}

// showsAllEdits reports whether the fix can be printed, and starts early enough to show all that must be done.
func (r *region) showsAllEdits(v verified) bool {
	input := v.replay.Old[v.expression.input()]
	hidden := func(edit graph.Edit) bool {
		if edit.Layout != nil {
			return input != edit.Step
		}
		return input >= edit.Step
	}
	_, hasSource := v.expression.source()
	return hasSource && !slices.ContainsFunc(v.edits, hidden) && (r.shown.Failure == nil || input < r.shown.Failure.Step)
}

// choose returns the fixes that each have something over the cheaper ones. At one price, storing the input otherwise
// comes last; the rest go by what changes least, and then by what is shortest.
func (r *region) choose(most int) (chosen []verified) {
	slices.SortStableFunc(r.found, func(a, b verified) int {
		switch {
		case r.Env.Less(a.bytesCopied, b.bytesCopied):
			return -1
		case r.Env.Less(b.bytesCopied, a.bytesCopied):
			return 1
		case (a.approach == reordering) != (b.approach == reordering):
			return cmp.Compare(a.approach, b.approach)
		}
		return cmp.Or(a.changes.count()-b.changes.count(), a.length()-b.length(), cmp.Compare(a.approach, b.approach))
	})
	for _, v := range r.found {
		outdone := slices.ContainsFunc(chosen, func(better verified) bool { return better.outdoes(r.Env, v) })
		if v.approach == reshaping || !outdone && len(chosen) < most {
			chosen = append(chosen, v)
		}
	}
	return chosen
}

// length is the number of steps, with as_strided counted as many because it is hard to read.
func (v verified) length() (steps int) {
	const many = 100
	for _, i := range v.expression.steps {
		if steps++; v.replay.Steps[i].Op.ReadsStorage {
			steps += many
		}
	}
	return steps
}

// outdoes reports whether v, which ranks earlier, leaves no reason to show the other. A fix that only deletes a step
// gives way to nothing but a cheaper one or another such.
func (v verified) outdoes(env *dim.Env, other verified) bool {
	easiest := other.approach == dropping && !v.approach.keepsOps() && env.Eq(v.bytesCopied, other.bytesCopied)
	return !easiest && v.changes&^other.changes == 0
}

// forShown simplifies a size by just the assumptions that the user sees.
func (s *search) forShown(d dim.Dim) dim.Dim { return s.shown.Env.Simplify(s.shown.Env.Import(d)) }

// describe prints a fix from its replay.
func (r *region) describe(v verified) Fix {
	e := v.expression
	fix := Fix{
		Action: v.action, Changes: r.describeChanges(v), Condition: v.condition,
		Chain: e.chain(), IsProgram: !e.isChain(), Python: e.python(e.input(), "x"), Input: v.replay.Old[e.input()], Output: r.output,
		Partial:     r.graph.Failure != nil || r.graph.Result != r.output,
		BytesCopied: r.forShown(e.bytesCopied()), BytesSaved: r.forShown(r.bytesCopied.Sub(v.bytesCopied)),
	}
	if fix.Action == "" {
		fix.Action = r.describeRewrite(v)
	}
	if input := v.replay.Steps[e.input()].Tensor; v.approach == reordering {
		fix.InputStrides, _ = input.Strides()
		fix.Restore = restoring(r.Env, input)
	}
	fix.OtherX, fix.Operand = r.namesOther("x", fix.Input), r.operandOf(v)
	fix.InProgram = e.python(v.replay.New[fix.Operand.Step], fix.Operand.Text)
	return fix
}
