package edit

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// A graph shows one way through the program. A branch that did not run, such as one for training, may view or write to
// a tensor that a change has touched. So each function that handles such a tensor is read, and its variables are followed.

// taint says how the tensor in a variable has changed.
type taint uint8

const (
	strided  taint = 1 << iota // it has other strides, and is not contiguous
	shared                     // it shares memory with other tensors than before
	laidOut                    // it has other strides at all
	joined                     // it shares memory with more tensors than before, or is the original of a new copy
	borrowed                   // it was a clone or a repeat, and is now a view
	pinning                    // it was a copy of a small part, and now keeps the whole alive
	diverged                   // a write that ran would reach other tensors of its memory than before

	// ofMemory has the taints that a new tensor does not take from its operands.
	ofMemory = shared | joined | borrowed | pinning | diverged
)

// unrunCode returns the views that did not run and must become reshapes, or else an objection.
func (gd *guard) unrunCode() (views []*site, objection string) {
	for _, r := range gd.readFunctions() {
		views, objection = append(views, r.views...), cmp.Or(objection, r.objection)
	}
	return views, objection
}

// readers has a reader for each function that may handle a changed tensor.
type readers struct {
	*guard
	all        []*reader
	byFunction map[*function]*reader
	grew       bool // a function has to be read again
}

func (rs *readers) of(f *function) *reader {
	if rs.byFunction[f] == nil {
		rs.byFunction[f] = &reader{readers: rs, function: f, results: map[*site]taint{}, arrives: map[arrival]taint{}, given: map[string]taint{}}
		rs.all = append(rs.all, rs.byFunction[f])
	}
	return rs.byFunction[f]
}

// readFunctions starts from the functions that make or read a changed tensor.
func (gd *guard) readFunctions() []*reader {
	taints, ofStorage := make([]taint, len(gd.g.Steps)), map[*ops.Storage]taint{}
	for i := range gd.g.Steps {
		if !gd.isChanged(i) {
			continue
		}
		if gd.isLessContiguous(i) {
			taints[i] |= strided
		}
		if gd.isRestrided(i) {
			taints[i] |= laidOut
		}
		was, now := gd.g.Steps[i].Tensor.Storage, gd.state[i].tensor.Storage
		if was == now {
			continue
		}
		sharing := shared
		if len(gd.Members[now]) > 0 {
			sharing |= joined
			if gd.wasCopy(i) {
				taints[i] |= borrowed
			} else if isSmallPart(was, now) {
				taints[i] |= pinning
			}
		}
		if gd.g.LastWrite(was) > i || sharing&joined != 0 && gd.g.LastWrite(now) > i {
			sharing |= diverged
		}
		ofStorage[was] |= sharing
		ofStorage[now] |= sharing
	}
	for storage, sharing := range ofStorage {
		for _, i := range gd.Members[storage] {
			if taints[i] |= sharing; !gd.isChanged(i) {
				taints[i] |= joined
			}
		}
	}
	rs := &readers{guard: gd, byFunction: map[*function]*reader{}}
	for i, at := range gd.sites {
		var operands taint
		for _, input := range gd.g.Steps[i].Inputs {
			operands |= taints[input]
		}
		if at == nil || taints[i]|operands == 0 {
			continue
		}
		r := rs.of(at.function)
		r.results[at] |= taints[i]
		// The tensor may have come as an argument, or from a call to the program's own code.
		for _, name := range operandNames(at.expr) {
			r.arrives[arrival{name, at.expr.Where().Start}] |= operands
		}
	}
	rs.spread()
	return rs.all
}

// isSmallPart reports whether a copy let a much larger storage be freed, or be left out of a saved file.
func isSmallPart(copied, original *ops.Storage) bool {
	const leastFactor = 4 // above the three of a packed query, key and value
	return weigh(original.Bytes) >= leastFactor*weigh(copied.Bytes)
}

// spread reads the functions, and those of their files that they pass changed tensors to or return them to.
func (rs *readers) spread() {
	for rs.grew = true; rs.grew; {
		rs.grew = false
		for k := 0; k < len(rs.all); k++ {
			r := rs.all[k]
			returned := r.returns
			if r.read(); r.returns != returned {
				for _, call := range r.function.file.calls[r.function.name()] {
					rs.of(call.function)
					rs.grew = true
				}
			}
		}
	}
}

// passOn gives the taints of a call's arguments and variables to the functions that it may call.
func (r *reader) passOn(at *site) {
	for _, callee := range at.callees() {
		params := callee.def.Params
		if len(params) > 0 && (params[0].Name.Text == "self" || params[0].Name.Text == "cls") {
			params = params[1:]
		}
		for k, arg := range at.expr.(*syntax.Call).Args {
			name := arg.Keyword
			if name == "" && k < len(params) {
				name = params[k].Name.Text
			}
			r.give(callee, name, r.taintOf(arg.Value))
		}
		for name, t := range r.names {
			if callee.owner(name) == r.function.owner(name) && callee != r.function {
				r.give(callee, name, t)
			}
		}
	}
}

func (rs *readers) give(f *function, name string, t taint) {
	if t != 0 && name != "" && t&^rs.of(f).given[name] != 0 {
		rs.of(f).given[name] |= t
		rs.grew = true
	}
}
