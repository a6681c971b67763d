package interp

import (
	"iter"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// maxGenerators bounds the generators that have started and not finished, since each keeps a Go stack.
const maxGenerators = 10_000

// Generator is a generator expression, or a generator function's call, which runs as a coroutine.
type Generator struct {
	frame                  *Frame
	next                   Next       // for a function, nil until it starts
	coroutine              *coroutine // of a function, once it has started
	sent                   Value
	thrown                 Value
	started, running, done bool
	trying                 []guard // its own try blocks, while it is suspended
	outerTrying            int
	lost                   *Unknown // if unknown code may have advanced it
}

// abandoned unwinds a generator that the run has left behind.
type abandoned struct{}

func (*Generator) TypeName() string { return "generator" }
func (*Generator) String() string   { return "<generator object>" }

func (th *Thread) newGenerator(frame *Frame, next Next) *Generator {
	frame.generator = &Generator{frame: frame.keep(), next: next}
	return frame.generator
}

// Iterate implements Iterable.
func (g *Generator) Iterate(th *Thread) Next {
	return func() (Value, bool) { return g.Resume(th, nil, nil) }
}

// Resume runs the generator to its next yield, and reports false if it returns instead. The yield at which it stands
// gives the value sent, or raises the exception thrown if that is not nil.
func (g *Generator) Resume(th *Thread, sent, thrown Value) (item Value, more bool) {
	th.Irreversibly(g.frame.born, "advances a generator")
	switch {
	case g.lost != nil:
		th.Need(g.lost)
	case g.running:
		th.Raise(ValueError, "the generator is already running")
	case thrown != nil && (g.done || g.coroutine == nil):
		g.done = true
		th.Throw(thrown)
	case g.done:
		return nil, false
	case !g.started && sent != nil:
		th.Raise(TypeError, "a generator that has not started can be sent only None")
	case g.next == nil:
		g.coroutine = th.idleCoroutine()
		g.next = g.coroutine.step
	}
	const cost = 6 // of switching stacks
	th.Spend(cost)
	caller, depth, handling := th.frame, th.depth, th.handling
	th.push(g.frame)
	g.sent, g.thrown, g.outerTrying = sent, thrown, len(th.trying)
	g.started, g.running, g.done = true, true, true
	th.trying = append(th.trying, g.trying...)
	defer func() {
		if g.running = false; g.done && g.coroutine != nil && !g.coroutine.idle { // an exception has ended it
			delete(th.coroutines, g.coroutine)
		}
	}()
	if end := th.Catch(StopIteration, func() { item, more = g.next() }); end != nil {
		failure := th.NewException(RuntimeError, "a generator raises StopIteration")
		failure.Object.Attrs.SetNamed(th, "__cause__", end.Object)
		failure.Place = end.Place
		panic(failure)
	}
	g.done, g.trying = !more, append(g.trying[:0], th.trying[min(g.outerTrying, len(th.trying)):]...)
	th.frame, th.depth, th.handling, th.trying = caller, depth, handling, th.trying[:g.outerTrying]
	return item, more
}

// coroutine is a Go stack for generator functions. It runs one after another, because a new stack is slow to grow.
type coroutine struct {
	step    Next // runs the current frame's function to its next yield, or to its end
	stop    func()
	suspend func(Value) bool
	idle    bool
}

func (th *Thread) idleCoroutine() *coroutine {
	if c, found := pop(&th.spareCoroutines); found {
		return c
	}
	const cost = 200 // of a stack
	if th.Spend(cost); len(th.coroutines) == maxGenerators {
		th.Stop(diag.Errorf(diag.Limit, "more than %d generators are unfinished", maxGenerators))
	}
	c := new(coroutine)
	next, stop := iter.Pull(func(suspend func(Value) bool) {
		defer func() {
			if thrown := recover(); thrown != nil && thrown != (abandoned{}) {
				panic(thrown)
			}
		}()
		c.suspend = suspend
		for more := true; more; {
			c.idle = false
			result := th.block(th.frame.def.Body).value
			c.idle, th.spareCoroutines = true, append(th.spareCoroutines, c)
			more = suspend(result)
		}
	})
	c.stop, c.step = stop, func() (Value, bool) {
		item, _ := next()
		return item, !c.idle
	}
	if th.coroutines == nil {
		th.coroutines = map[*coroutine]bool{}
	}
	th.coroutines[c] = true
	return c
}

func (th *Thread) yield(item Value) Value {
	g := th.frame.generator
	if g == nil {
		th.Stop(diag.Errorf(diag.Syntax, "yield is outside a function").WithHint("call the generator in a loop"))
	}
	th.Irreversibly(g.frame.born, "yields")
	handling := th.handling
	if !g.coroutine.suspend(item) {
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
	next := th.Iterate(v)
	item, more := next()
	for more {
		var sent Value
		switch thrown := th.Catch(BaseException, func() { sent = th.yield(item) }); {
		case thrown != nil && delegates && thrown.Object.class == GeneratorExit:
			inner.Close(th)
			panic(thrown)
		case thrown != nil && delegates:
			item, more = inner.Resume(th, nil, thrown.Object)
		case thrown != nil:
			panic(thrown)
		case sent != nil:
			if end := th.Catch(StopIteration, func() { item = th.CallMethod(v, "send", sent) }); end != nil {
				return th.Attr(end.Object, "value")
			}
		default:
			item, more = next()
		}
	}
	if !delegates && !Is[*Object](v) {
		return nil
	}
	return item
}

// Close ends the generator by raising GeneratorExit in it. It returns what the generator does, if that catches it.
func (g *Generator) Close(th *Thread) (result Value) {
	yielded := false
	th.Catch(GeneratorExit, func() { result, yielded = g.Resume(th, nil, GeneratorExit) })
	if yielded {
		th.Raise(RuntimeError, "the generator yields while it is being closed")
	}
	return result
}
