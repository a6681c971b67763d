package interp

import (
	"iter"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// maxGenerators bounds the generators that have started and not finished, since each keeps a Go stack.
const maxGenerators = 10_000

// Generator is a generator function's call, or a generator expression. It runs as a coroutine.
type Generator struct {
	Result Value // what it returned, once it has finished

	frame         *Frame
	body          func() Value
	next          func() (Value, bool) // nil until it starts
	stop          func()
	suspend       func(Value) bool
	sent          Value
	thrown        Value
	running, done bool
	trying        []guard // its own try blocks, while it is suspended
	outerTrying   int
	lost          *Unknown // if unknown code may have advanced it
}

// abandoned unwinds a generator that the run has left behind.
type abandoned struct{}

func (*Generator) TypeName() string { return "generator" }
func (*Generator) String() string   { return "<generator object>" }

// Class implements Typed.
func (*Generator) Class() *Class { return GeneratorType }

func (th *Thread) newGenerator(frame *Frame, body func() Value) *Generator {
	frame.generator = &Generator{frame: frame, body: body}
	return frame.generator
}

// Iterate implements Iterable.
func (g *Generator) Iterate(th *Thread) Next {
	return func() (Value, bool) { return g.Resume(th, nil, nil) }
}

// Resume runs the generator to its next yield, and reports false if it finishes instead. The yield at which it stands
// gives the value sent, or raises the exception thrown if that is not nil.
func (g *Generator) Resume(th *Thread, sent, thrown Value) (Value, bool) {
	th.Irreversibly(g.frame.born, "advances a generator")
	switch {
	case g.lost != nil:
		th.Need(g.lost)
	case g.running:
		th.Raise(ValueError, "the generator is already running")
	case thrown != nil && (g.done || g.next == nil):
		g.done = true
		th.Throw(thrown)
	case g.done:
		return nil, false
	case g.next == nil && sent != nil:
		th.Raise(TypeError, "a generator that has not started can be sent only None")
	case g.next == nil:
		g.start(th)
	}
	const cost = 6 // of switching stacks
	th.Spend(cost)
	caller, depth, handling := th.frame, th.depth, th.handling
	th.push(g.frame)
	g.sent, g.thrown, g.running, g.done, g.outerTrying = sent, thrown, true, true, len(th.trying)
	th.trying = append(th.trying, g.trying...)
	defer func() {
		if g.running = false; g.done {
			delete(th.generators, g)
		}
	}()
	item, more := g.next()
	g.done, g.trying = !more, append(g.trying[:0], th.trying[min(g.outerTrying, len(th.trying)):]...)
	th.frame, th.depth, th.handling, th.trying = caller, depth, handling, th.trying[:g.outerTrying]
	return item, more
}

func (g *Generator) start(th *Thread) {
	const cost = 200 // of a stack
	if th.Spend(cost); len(th.generators) == maxGenerators {
		th.Stop(diag.Errorf(diag.Limit, "more than %d generators are unfinished", maxGenerators))
	}
	if th.generators == nil {
		th.generators = map[*Generator]bool{}
	}
	th.generators[g] = true
	g.next, g.stop = iter.Pull(func(suspend func(Value) bool) {
		defer func() {
			if thrown := recover(); thrown != nil && thrown != (abandoned{}) {
				panic(thrown)
			}
		}()
		g.suspend = suspend
		if th.Catch(StopIteration, func() { g.Result = g.body() }) != nil {
			th.Raise(RuntimeError, "a generator raises StopIteration")
		}
	})
}

func (th *Thread) yield(item Value) Value {
	g := th.frame.generator
	if g == nil {
		th.Stop(diag.Errorf(diag.Syntax, "yield is outside a function").WithHint("call the generator in a loop"))
	}
	th.Irreversibly(g.frame.born, "yields")
	handling := th.handling
	if !g.suspend(item) {
		panic(abandoned{})
	}
	if th.handling = handling; g.thrown != nil {
		th.Throw(g.thrown)
	}
	return g.sent
}

func (th *Thread) yieldExpression(e *syntax.Yield) Value {
	v := th.optional(e.Value)
	if th.frame.Node = e; !e.From {
		return th.yield(v)
	}
	inner, delegates := v.(*Generator)
	if !delegates {
		for item := range th.Each(v) {
			th.yield(item)
		}
		return nil
	}
	for item, more := inner.Resume(th, nil, nil); more; {
		var sent, thrown Value
		if exception := th.Catch(BaseException, func() { sent = th.yield(item) }); exception != nil {
			thrown = exception.Object
		}
		item, more = inner.Resume(th, sent, thrown)
	}
	return inner.Result
}
