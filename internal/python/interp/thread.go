// Package interp runs Python by walking its syntax tree. It knows the language and nothing else: a [Library] has the
// builtins and their methods, and a [Host] has the modules and the tensors.
//
// An integer may be a named size, and a value may be [Unknown].
//
// An exception unwinds the Go stack as a panic, so that no function here returns an error. [Thread.Raise] throws one
// that the program can catch, [Thread.Stop] ends the run, and [Thread.Run] turns both into an error.
package interp

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/syntax"
)

// The limits of one run.
const (
	MaxWork  = 20_000_000 // expressions evaluated and items handled, which bounds both time and memory
	MaxCalls = 1000       // nested calls, as in Python
	MaxItems = 1_000_000  // in one container
	maxDepth = 50_000     // nested expressions, over all calls
)

// Library has what Python builds in.
type Library interface {
	// Attributes returns the methods and descriptors that a builtin class itself defines. Its constructor is __new__.
	Attributes(class *Class) map[string]Value
	// Format is format(v, spec).
	Format(th *Thread, v Value, spec string) string
}

// Use is what an expression does with a name.
type Use uint8

const (
	AsValue  Use = iota
	AsOwner      // it stands before a dot
	AsCallee     // it is called
)

// Host is the world around a program. The methods that observe are called only for the user's code.
type Host interface {
	// Global returns the value of a name that the program has not defined, such as a builtin.
	Global(th *Thread, name string, use Use) (Value, bool)
	// Missing stands in for a name, dotted or not, that has no value at all. It may raise or stop instead.
	Missing(th *Thread, name syntax.Expr, use Use) Value
	// Import returns a module, or an Unknown. level counts the dots of a relative import.
	Import(th *Thread, name string, level int) Value
	// Keeps reports whether an import must leave a variable as it is.
	Keeps(th *Thread, name string) bool
	// Intercept returns the result of a call, if the host knows it without the callee.
	Intercept(th *Thread, call *syntax.Call) (Value, bool)
	// CallUnknown returns the result of calling an unknown value.
	CallUnknown(th *Thread, callee *Unknown, args Args) Value
	// Chosen returns one of the items of some containers, where data decides which.
	Chosen(by *Unknown, among Tuple) Value
	// ImpliedBase returns a class to stand in for the unknown base of a class with these attributes, or nil.
	ImpliedBase(th *Thread, attrs *Dict) *Class

	// Rebound observes that a variable has a new value. Either value is nil if there is none.
	Rebound(name string, old, value Value)
	// Stored observes that an attribute has a new value.
	Stored(old, value Value)
	// Finished observes the value of a statement: what it assigned, returned or evaluated.
	Finished(th *Thread, s syntax.Statement, value Value)
	// Asserted observes an assert, whose outcome is a Bool or an Unknown.
	Asserted(th *Thread, s *syntax.Assert, outcome Value)
	// Directed observes a "# tlayout: assert" comment.
	Directed(th *Thread, s *syntax.Directive)
	// Entering observes a call of any function. It returns a count that only grows, which the frame notes.
	Entering(f *Function) (progress int)

	// Assume notes what the run takes for granted, at the place of the thread.
	Assume(th *Thread, format string, args ...any)
	// Mark returns the present as a point to go back to, so that both sides of a branch can be tried.
	Mark() Mark
}

// Thread is one run of a program.
type Thread struct {
	Env     *dim.Env
	Host    Host
	Library Library

	frame        *Frame
	first        Frame // spares a short run an allocation
	work         int
	depth        int
	handling     *Exception // in the innermost except block
	trying       []guard    // the try blocks whose bodies are running
	definition   *Frame     // the body of the class that is being made
	coroutines   map[*coroutine]bool
	trial        *trial // the innermost side of a branch that is being tried
	trials       int
	showing      []Value // the containers whose repr is being made
	shownUnknown *Unknown
	identities   map[any]int
	// Calls reuse these, which would otherwise be half of all that a run allocates.
	spareFrames     []*Frame
	spareArgs       []Args
	spareValues     [][]Value
	spareCoroutines []*coroutine
}

// Place is a span in some source.
type Place struct {
	Source *diag.Source
	Span   diag.Span
}

// Run calls body, and returns the *Exception or *Stopped that ends it, if any.
func (th *Thread) Run(body func()) (err error) {
	frame, depth, trying, handling, showing := th.frame, th.depth, len(th.trying), th.handling, len(th.showing)
	arguments := 0
	if frame != nil {
		arguments = len(frame.Arguments)
	}
	defer func() {
		switch thrown := recover().(type) {
		case nil:
			return
		case *Exception:
			err = thrown
		case *Stopped:
			err = thrown
		default:
			panic(thrown)
		}
		th.frame, th.depth, th.trying, th.handling, th.showing = frame, depth, th.trying[:trying], handling, th.showing[:showing]
		if frame != nil {
			frame.Arguments = frame.Arguments[:arguments]
		}
	}()
	body()
	return nil
}

// Close frees the generators that have not finished.
func (th *Thread) Close() {
	for c := range th.coroutines {
		c.stop()
	}
}

// Work returns how much of MaxWork is spent.
func (th *Thread) Work() int { return th.work }

// Spend counts work. A unit is about an expression's time, or 32 bytes kept.
func (th *Thread) Spend(units int) {
	if th.work += units; th.work > MaxWork {
		th.pastLimit()
	}
}

// pastLimit is apart from the counting, so that the compiler can inline that.
func (th *Thread) pastLimit() {
	if th.work <= MaxWork {
		th.Stop(diag.Errorf(diag.Limit, "expressions or values are nested more than %d deep", maxDepth))
	}
	th.Stop(diag.Errorf(diag.Limit, "the program is still running after %d million operations", MaxWork/1_000_000).
		WithHint("look for an endless loop, or run fewer iterations; one is enough to show the layouts"))
}

// SpendOnItems counts a container of so many items, before it is made.
func (th *Thread) SpendOnItems(count int) {
	th.checkLength(count)
	th.Spend(count + 1)
}

func (th *Thread) checkLength(count int) {
	if count > MaxItems {
		th.Stop(diag.Errorf(diag.Limit, "a container has more than %d items", MaxItems))
	}
}

// SpendOnText counts a string of so many bytes, before it is made.
func (th *Thread) SpendOnText(bytes int) {
	if bytes > syntax.MaxText {
		th.Stop(diag.Errorf(diag.Limit, "a string holds more than 1 MiB of text"))
	}
	th.Spend(bytes/16 + 1)
}

// Nested runs one level of a recursion over data, such as comparing lists, within the limit on depth.
func (th *Thread) Nested(body func()) {
	th.descend()
	body()
	th.depth--
}

func (th *Thread) descend() {
	th.work++
	if th.depth++; th.depth > maxDepth || th.work > MaxWork {
		th.pastLimit()
	}
}
