package edit

import "slices"

// prover puts the search's changes to a program's proof, and has it search again without those that fail.
type prover struct {
	*search
	program    Program
	earlier    earlier
	accepted   []*change
	edits      []Edit // that make the accepted changes
	proofsLeft int
	err        error
}

// choose proves the changes to the user's own files first, so that those hold without the others.
func (p *prover) choose() error {
	isOwn := func(c *change) bool { return p.isOwn(c.site) }
	isForeign := func(c *change) bool { return !isOwn(c) }
	if p.extend(isOwn); slices.ContainsFunc(p.changes, isForeign) {
		p.allowViews(func(*site) bool { return true })
		p.extend(isForeign)
	}
	return p.err
}

func (p *prover) notesOnLimits() (notes []string) {
	if p.effort <= 0 {
		notes = append(notes, "the search stopped at its work limit, so there may be more copies to remove")
	}
	if p.proofsLeft < 0 {
		notes = append(notes, "some edits were left out, because it would take too many runs to verify them")
	}
	return notes
}

func (p *prover) extend(allowed func(*change) bool) {
	const mostSearches = 4
	for range mostSearches {
		banned := len(p.banned)
		p.admit(p.improve(p.accepted, allowed))
		if len(p.banned) == banned || p.proofsLeft < 0 || p.err != nil {
			return
		}
	}
}

// admit accepts those of the changes that pass. Where the proof does not say which is at fault, it tries each half.
func (p *prover) admit(changes []*change) {
	if len(changes) == 0 || p.err != nil || !p.pays(p.accepted, changes) {
		return
	}
	if p.proofsLeft--; p.proofsLeft < 0 {
		return
	}
	all := slices.Concat(p.accepted, changes)
	edits, owners := p.describe(all)
	if !p.earlier.fit(edits) {
		return
	}
	var verdict Verdict
	if verdict, p.err = p.program.Prove(p.earlier.with(edits)); p.err != nil {
		return
	}
	blamed := verdict.Blamed - 1 - len(p.earlier)
	switch {
	case verdict.Fault == "":
		p.accepted, p.edits = all, edits
	case blamed >= 0 && slices.Contains(changes, owners[blamed]):
		p.ban(owners[blamed], all, verdict.Fault)
	case len(changes) == 1:
		p.banned[changes[0]] = verdict.Fault
	default:
		p.admit(changes[:len(changes)/2])
		p.admit(changes[len(changes)/2:])
	}
}

// ban rules out a change that is too slow, and any other that would give the same convolutions another memory format.
func (p *prover) ban(c *change, all []*change, fault string) {
	p.banned[c] = fault
	p.start(all)
	var changed []int
	for i := range p.g.Steps {
		if p.sites[i] != nil && p.guard.changesFormat(i) {
			changed = append(changed, i)
		}
	}
	p.toggle(c)
	for _, i := range changed {
		if !p.guard.changesFormat(i) {
			p.keepsFormat[p.sites[i]] = fault
		}
	}
}
