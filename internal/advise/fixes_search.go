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
	kept     int // as in candidate
}

func newSearch(l lineage) *search {
	return &search{solver: solver{env: l.g.Env}, original: l, stages: stagesOf(l)}
}

// replay runs a chain in the solver's case of the named sizes.
func (s *solver) replay(chain string, framework ops.Framework) (lineage, bool) {
	g := within(s.env, &diag.Source{Text: chain}, eval.Options{Framework: framework})
	if g.Failure != nil {
		return lineage{}, false
	}
	return lineageOf(g, g.Result), true
}

// standsFor reports whether a fix gives an original's elements in the same places.
func (s *solver) standsFor(fix, original lineage) bool {
	was, now := original.result(), fix.result()
	if fix.steps[0] != 0 || fix.base != original.base || !now.HasShape(s.env, was.Shape()) {
		return false
	}
	// A chain's source is on the CPU and outside autograd, so a replay shows only what the steps change of these.
	sameDevice := now.Device == was.Device || was.Device == original.root().Device
	keepsGrad := now.RequiresGrad() || !was.RequiresGrad() || original.root().RequiresGrad()
	alike := now.DType == was.DType && now.Framework == was.Framework && sameDevice && keepsGrad
	return alike && s.sameElements(original, fix).same == dim.Yes
}

// try replays a candidate, and keeps it if it is right and cheaper. A reshape for a rejected view need not be cheaper.
func (s *search) try(c candidate) bool {
	framework := s.original.root().Framework
	source, sayable := ops.SourceStage(framework, c.input)
	if !sayable || slices.Contains(c.stages, "") || s.replayed+len(c.stages) > mostReplayed {
		return false
	}
	s.replayed += len(c.stages)
	chain := joinStages(source, c.stages)
	fix, works := s.replay(chain, framework)
	if !works || c.approach != reshaping && !s.env.Less(fix.bytesCopied(), s.original.bytesCopied()) {
		return false
	}
	if tidied := joinStages(source, tidy(fix, c.stages)); !c.approach.keepsOps() && tidied != chain {
		chain = tidied
		fix, works = s.replay(chain, framework)
	}
	if !works || !s.standsFor(fix, s.original) {
		return false
	}
	if c.approach == rewriting {
		c.action = s.describeRewrite(fix)
	}
	v := verified{approach: c.approach, changes: s.changesOf(fix, c.approach), lineage: fix, kept: c.kept}
	v.Fix = Fix{Action: c.action, Chain: chain, BytesCopied: s.env.Simplify(fix.bytesCopied()), Changes: v.changes.describe(s.original)}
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
func (s *search) choose(names *scope) []Fix {
	var chosen []verified
	var fixes []Fix
	for _, v := range s.ranked() {
		outdone := slices.ContainsFunc(chosen, func(better verified) bool { return better.outdoes(s.env, v) })
		if outdone || len(chosen) >= mostFixes && v.approach != reshaping {
			continue
		}
		var written bool
		if v.Python, written = python(v.lineage, "x", 0); !written {
			continue
		}
		steps := s.original.steps
		v.Operand = names.operand(steps[0], steps[:v.kept])
		v.InProgram, _ = python(v.lineage, v.Operand.Text, slices.Index(steps, v.Operand.Step))
		v.Readers = s.readersOfChanged(v)
		chosen, fixes = append(chosen, v), append(fixes, v.Fix)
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
