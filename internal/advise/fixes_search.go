package advise

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

const (
	mostReplayed = 30_000 // steps, of all the candidates of one search
	mostFixes    = 4      // that are listed, the plain reshape apart
)

// search tries candidates against one lineage, in one case of its named sizes.
type search struct {
	solver
	original lineage
	stages   []string // the original's, after its root
	found    []verified
	replayed int
}

// verified is a candidate that gave the original's elements.
type verified struct {
	Fix
	approach approach
	changes  changes
	lineage  lineage
}

func newSearch(l lineage) *search {
	return &search{solver: solver{env: l.report.Env}, original: l, stages: stagesOf(l)}
}

// run runs a chain in the solver's case of the named sizes.
func (s *solver) run(chain string, framework ops.Framework) (lineage, bool) {
	r := eval.ExplainWithin(s.env, &diag.Source{Text: chain}, eval.Options{Framework: framework})
	if r.Failure != nil {
		return lineage{}, false
	}
	return lineageOf(r, r.Result), true
}

// replay runs a chain at the sizes of an original, and reports whether it gives the same elements in the same places.
func (s *solver) replay(chain string, original lineage) (lineage, bool) {
	fix, works := s.run(chain, original.root().Framework)
	if !works {
		return lineage{}, false
	}
	was, now := original.result(), fix.result()
	if fix.steps[0] != 0 || fix.base != original.base || !now.HasShape(s.env, was.Shape()) {
		return lineage{}, false
	}
	// A chain's source is on the CPU and outside autograd, so a replay shows only what the steps change of these.
	sameDevice := now.Device == was.Device || was.Device == original.root().Device
	keepsGrad := now.RequiresGrad() || !was.RequiresGrad() || original.root().RequiresGrad()
	alike := now.DType == was.DType && now.Framework == was.Framework && sameDevice && keepsGrad
	return fix, alike && s.sameElements(original, fix).same == dim.Yes
}

// try replays a candidate, and keeps it if it is right and cheaper. A reshape for a rejected view need not be cheaper.
func (s *search) try(c candidate) bool {
	source, sayable := ops.SourceStage(s.original.root().Framework, c.input)
	if !sayable || slices.Contains(c.stages, "") || s.replayed+len(c.stages) > mostReplayed {
		return false
	}
	s.replayed += len(c.stages)
	chain := joinStages(source, c.stages)
	fix, same := s.replay(chain, s.original)
	if !same || c.approach != reshaping && !s.env.Less(fix.bytesCopied(), s.original.bytesCopied()) {
		return false
	}
	if c.approach == rewriting {
		c.action = s.describeRewrite(fix)
	}
	if tidied := joinStages(source, tidy(fix, c.stages)); !c.approach.keepsOps() && tidied != chain {
		if tidiedFix, same := s.replay(tidied, s.original); same {
			chain, fix = tidied, tidiedFix
		}
	}
	v := verified{approach: c.approach, changes: s.changesOf(fix, c.approach), lineage: fix}
	v.Fix = Fix{Action: c.action, Chain: chain, BytesCopied: s.env.Simplify(fix.bytesCopied()), Changes: v.changes.describe(fix)}
	if c.approach == restoring {
		v.InputStrides, _ = c.input.Strides()
	}
	s.found = append(s.found, v)
	return true
}

// tidy writes view for each of PyTorch's reshapes that is one, so that it can never turn into a silent copy.
func tidy(fix lineage, stages []string) []string {
	stages = slices.Clone(stages)
	for i := fix.base + 1; i < len(fix.steps); i++ {
		if step := fix.step(i); step.Op.Framework == ops.Torch && step.Op.Name() == "reshape" && !step.Copied() {
			stages[i-1] = strings.Replace(stages[i-1], "reshape", "view", 1)
		}
	}
	return stages
}

// choose returns the fixes that each have something over the cheaper ones.
func (s *search) choose() []Fix {
	var chosen []verified
	var fixes []Fix
	for _, v := range s.ranked() {
		outdone := slices.ContainsFunc(chosen, func(better verified) bool { return better.outdoes(s.env, v) })
		if outdone || len(chosen) >= mostFixes && v.approach != reshaping {
			continue
		}
		var written bool
		if v.Python, written = python(v.lineage); written {
			chosen, fixes = append(chosen, v), append(fixes, v.Fix)
		}
	}
	return fixes
}

// ranked returns what was found, cheapest first. At one price, storing the input otherwise comes last; the rest go by
// what changes least, and then by what is shortest.
func (s *search) ranked() []verified {
	slices.SortStableFunc(s.found, func(a, b verified) int {
		switch {
		case s.env.Less(a.BytesCopied, b.BytesCopied):
			return -1
		case s.env.Less(b.BytesCopied, a.BytesCopied):
			return 1
		case (a.approach == restoring) != (b.approach == restoring):
			return cmp.Compare(a.approach, b.approach)
		}
		return cmp.Or(a.changes.count()-b.changes.count(), a.awkwardness()-b.awkwardness(), cmp.Compare(a.approach, b.approach))
	})
	return s.found
}

// awkwardness is the number of steps, with as_strided counted as many.
func (v verified) awkwardness() int {
	const many = 100
	if v.lineage.readsStorage() {
		return len(v.lineage.steps) + many
	}
	return len(v.lineage.steps)
}

// outdoes reports whether v, which ranks earlier, leaves no reason to show the other. The plain reshape is always
// shown, and a fix that only deletes a step gives way to nothing but a cheaper one or another such.
func (v verified) outdoes(env *dim.Env, other verified) bool {
	if v.Chain == other.Chain {
		return true
	}
	easiest := other.approach == dropping && !v.approach.keepsOps() && env.Eq(v.BytesCopied, other.BytesCopied)
	return other.approach != reshaping && !easiest && v.changes&^other.changes == 0
}
