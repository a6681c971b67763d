package interp

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// jump is how a block ended.
type jump uint8

const (
	goesOn jump = iota
	breaks
	continues
	returns
)

type outcome struct {
	jump  jump
	value Value // that is returned
}

// Exec runs statements in the current frame. A return ends them.
func (th *Thread) Exec(block []syntax.Statement) { th.block(block) }

func (th *Thread) block(block []syntax.Statement) outcome {
	for i, s := range block {
		var out outcome
		th.descend()
		if branch, ok := s.(*syntax.If); !ok {
			out = th.statement(s)
		} else if holds, unknown := th.test(branch.Test, wishOf(branch)); unknown != nil {
			th.depth--
			return th.bothSides(branch, unknown, block[i+1:])
		} else if holds {
			out = th.block(branch.Then)
		} else {
			out = th.block(branch.Else)
		}
		th.depth--
		if limit := th.Env.Err(); limit != nil {
			th.Stop(diag.Errorf(diag.Limit, "%v", limit))
		}
		if out.jump != goesOn {
			if !syntax.Is[*syntax.If](s) {
				th.trailingDirectives(block[i+1:])
			}
			return out
		}
	}
	return outcome{}
}

// trailingDirectives runs the assertion comments that follow a return.
func (th *Thread) trailingDirectives(rest []syntax.Statement) {
	for i := 0; i < len(rest) && syntax.Is[*syntax.Directive](rest[i]); i++ {
		th.statement(rest[i])
	}
}

// bothSides runs an if whose test is unknown, and the rest of its block. Where one side may jump, the rest belongs to each.
func (th *Thread) bothSides(s *syntax.If, test *Unknown, rest []syntax.Statement) outcome {
	then, otherwise := s.Then, s.Else
	if jumps(then) || jumps(otherwise) {
		then, otherwise, rest = slices.Concat(then, rest), slices.Concat(otherwise, rest), nil
	}
	out := th.either(s.Test, test, func() outcome { return th.block(then) }, func() outcome { return th.block(otherwise) })
	if out.jump != goesOn {
		return out
	}
	return th.block(rest)
}

func (th *Thread) statement(s syntax.Statement) outcome {
	th.frame.Node = s
	switch s := s.(type) {
	case *syntax.Assign:
		th.assignment(s)
	case *syntax.Update:
		th.finished(s, th.update(s))
	case *syntax.Return:
		v := th.optional(s.Value)
		th.finished(s, v)
		return outcome{returns, v}
	case *syntax.For:
		return th.forLoop(s)
	case *syntax.While:
		return th.loop(s.Body, s.Else, func() bool { return th.certain(s.Test) })
	case *syntax.Break:
		return outcome{jump: breaks}
	case *syntax.Continue:
		return outcome{jump: continues}
	case *syntax.With:
		return th.with(s.Items, s.Body)
	case *syntax.Try:
		return th.try(s)
	case *syntax.Match:
		return th.match(s)
	case *syntax.Raise:
		th.raise(s)
	case *syntax.Assert:
		th.assert(s)
	case *syntax.Directive:
		th.Host.Directed(th, s)
	case *syntax.Delete:
		for _, target := range s.Targets {
			th.delete(target)
		}
	case *syntax.Import:
		th.importNames(s)
	case *syntax.Class:
		th.defineClass(s)
	case *syntax.TypeAlias:
		th.SetVariable(s.Name.Text, th.NewUnknown("tlayout does not evaluate a type alias"))
	case *syntax.Declare:
	default:
		if def, ok := s.(*syntax.Function); ok && !def.IsLambda {
			th.defineFunction(def)
		} else {
			th.finished(s, th.Eval(s))
		}
	}
	return outcome{}
}

func (th *Thread) finished(s syntax.Statement, v Value) {
	if !th.frame.Module.IsLibrary {
		th.frame.Node = s
		th.Host.Finished(th, s, v)
	}
}

func (th *Thread) forLoop(s *syntax.For) outcome {
	next := th.loopOver(s.Over)
	return th.loop(s.Body, s.Else, func() bool {
		th.frame.Node = s.Over
		item, more := next()
		if more {
			th.assign(s.Target, item)
		}
		return more
	})
}

func (th *Thread) loop(body, otherwise []syntax.Statement, another func() bool) outcome {
	for another() {
		th.Spend(1)
		switch out := th.block(body); out.jump {
		case breaks:
			return outcome{}
		case returns:
			return out
		}
	}
	return th.block(otherwise)
}

// assert raises only where that is expected. Otherwise the host records a failure and the run goes on, to find the next.
func (th *Thread) assert(s *syntax.Assert) {
	holds, unknown := th.test(s.Test, wantsTrue)
	th.frame.Node = s
	isLibrary := th.frame.Module.IsLibrary
	switch {
	case unknown != nil && th.Guarded("AssertionError"):
		th.Need(unknown)
	case unknown != nil && !isLibrary:
		th.Host.Asserted(th, s, unknown)
	case unknown == nil && !holds && (isLibrary || th.trial != nil || th.Guarded("", "AssertionError", "Exception", "BaseException")):
		var args Args
		if s.Message != nil {
			args = Positional(th.Eval(s.Message))
		}
		th.frame.Node = s
		th.Throw(th.Call(AssertionError, args))
	case !isLibrary:
		th.Host.Asserted(th, s, Bool(holds))
	}
}
