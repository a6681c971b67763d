package values

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// builder grows a graph one op at a time, as an interpreter does.
type builder struct {
	*Tracker
	t *testing.T
}

func newBuilder(t *testing.T) builder { return builder{New(&graph.Graph{Env: new(dim.Env)}), t} }

// run takes integers as Go's.
func (b builder) run(name string, values ...any) *ops.Tensor {
	b.t.Helper()
	args := each.Map(values, func(v any) ops.Arg {
		if n, ok := v.(int); ok {
			return ops.Arg{Value: dim.Of(int64(n))}
		}
		return ops.Arg{Value: v.(ops.Value)}
	})
	call := graph.Call{Op: catalog.Find(ops.Torch, name, ops.AnyForm), Args: args}
	bound, bindErr := call.Bind(b.g.Env)
	if bindErr != nil {
		b.t.Fatal(bindErr)
	}
	result, err := bound.Run()
	if err != nil {
		b.t.Fatal(err)
	}
	return b.add(graph.Step{Result: result, Call: call, Inputs: graph.InputsOf(args)})
}

func (b builder) add(step graph.Step) *ops.Tensor {
	b.t.Helper()
	if err := b.g.Append(&step); err != nil {
		b.t.Fatal(err)
	}
	return step.Tensor
}

func (b builder) expect(t *ops.Tensor, want string) {
	b.t.Helper()
	got := "unknown"
	if elements := b.Elements(t); elements != nil {
		got = ops.List(elements).String()
	}
	if got != want {
		b.t.Errorf("step %d holds %s, want %s", t.Step, got, want)
	}
}

func TestForgetAffectsOnlyLaterReads(t *testing.T) {
	b := newBuilder(t)
	x := b.run("arange", 3)
	before := b.run("+", x, 1)
	b.Forget(b.run(syntax.IndexOp, x, 0))
	after := b.run("+", x, 1)
	b.run(setItem, x, 1, 7)
	b.expect(after, "unknown")
	b.expect(x, "unknown")
	b.expect(before, "[1, 2, 3]")
	b.expect(b.run(syntax.IndexOp, x, 1), "[7]")
}

func TestRewindUndoesWritesAndFreesStorages(t *testing.T) {
	b := newBuilder(t)
	x := b.run("arange", 3)
	b.run("+=", x, 1)
	lost := b.run("clone", x)
	mark := *b.g
	b.run("*=", x, 2)
	dropped := b.run("ones", 3)
	b.expect(x, "[2, 4, 6]")
	b.expect(dropped, "[1.0, 1.0, 1.0]")
	b.Forget(dropped)
	b.Forget(lost)

	*b.g = mark
	b.Rewind(len(mark.Steps))
	fresh := b.run("zeros", 3)
	if fresh.Storage.ID != dropped.Storage.ID {
		t.Fatal("the storage's ID is not used again")
	}
	b.expect(x, "[1, 2, 3]")
	b.expect(fresh, "[0.0, 0.0, 0.0]")
	b.expect(dropped, "unknown")
	b.expect(lost, "unknown")
}

func TestOnlyOpsOfTheCatalogHaveRules(t *testing.T) {
	b := newBuilder(t)
	x := b.run("arange", 4)
	for _, op := range []*ops.Op{nil, {Names: "neg", Framework: ops.Torch, Forms: ops.Method}} {
		call := graph.Call{Op: op, Args: []ops.Arg{{Value: x}}}
		b.expect(b.add(graph.Step{Call: call, Result: ops.Result{Tensor: ops.Allocate(ops.Torch, x.Layout, x.Bytes())}}), "unknown")
	}
	first := b.run(syntax.IndexOp, x, 0)
	b.add(graph.Step{Result: ops.Result{Tensor: first.WithLayout(first.Layout), InPlace: true}})
	b.expect(first, "unknown")
	b.expect(b.run(syntax.IndexOp, x, ops.Slice{Start: dim.Of(1)}), "[1, 2, 3]")
	b.expect(ops.Allocate(ops.Torch, x.Layout, x.Bytes()), "unknown")
}

func TestNamedSizesAddNoAssumption(t *testing.T) {
	b := newBuilder(t)
	n := b.g.Env.Name("N")
	x, y := b.run("arange", 8), b.run("arange", 8)
	head := b.run(syntax.IndexOp, x, ops.Slice{Stop: n})
	named := []*ops.Tensor{head, b.run("sum", head), b.run("arange", n), b.run("+", y, n), b.run("fill_", head, 0), x}
	assumed := fmt.Sprint(b.g.Env.Assumes())
	for _, tensor := range named {
		b.expect(tensor, "unknown")
	}
	b.expect(y, "[0, 1, 2, 3, 4, 5, 6, 7]")
	if now := fmt.Sprint(b.g.Env.Assumes()); now != assumed {
		t.Errorf("assumes %s, and before the questions %s", now, assumed)
	}
}

func TestSizeLimit(t *testing.T) {
	b := newBuilder(t)
	b.expect(b.run("sum", b.run("arange", MaxElements)), fmt.Sprintf("[%d]", MaxElements*(MaxElements-1)/2))
	b.expect(b.run("sum", b.run("arange", MaxElements+1)), "unknown")
	huge := b.run("expand", b.run("ones", 1), 1<<20, 1<<20)
	b.expect(huge, "unknown")
	b.expect(b.run("sum", huge), "unknown")
	b.expect(b.run(syntax.IndexOp, huge, ops.Tuple{dim.Of(5), dim.Of(5)}), "[1.0]")
}

func TestAQuestionCostsOnlyWhatItDependsOn(t *testing.T) {
	b := newBuilder(t)
	x, other := b.run("arange", 3), b.run("ones", MaxElements)
	for range 1000 {
		other = b.run("+", other, 1)
	}
	if b.Effort() != 0 {
		t.Errorf("effort %d without a question", b.Effort())
	}
	if b.expect(b.run("*", x, x), "[0, 1, 4]"); b.Effort() > 1000 {
		t.Errorf("effort %d for three elements", b.Effort())
	}
}

func TestQuestionsInALoopTakeLinearEffort(t *testing.T) {
	const rounds = 2000
	b := newBuilder(t)
	table, total := b.run("empty", rounds), b.run("tensor", 0)
	for i := range rounds {
		b.run(setItem, table, i, i)
		total = b.run("+", total, b.run("long", b.run(syntax.IndexOp, table, i)))
		b.expect(total, fmt.Sprintf("[%d]", i*(i+1)/2))
	}
	if b.Effort() > 500*rounds {
		t.Errorf("effort %d for %d rounds", b.Effort(), rounds)
	}
}

func TestOldVersionsCanBeComputedAgain(t *testing.T) {
	const rounds = 600 // their memories do not all fit
	b := newBuilder(t)
	x := b.run("arange", MaxElements)
	var copies []*ops.Tensor
	for range rounds {
		copies = append(copies, b.run(syntax.IndexOp, b.run("clone", b.run("+=", x, 1)), 0))
		b.expect(copies[len(copies)-1], fmt.Sprintf("[%d]", len(copies)))
	}
	held := 0
	for _, v := range b.versions {
		if v.memory != nil {
			held += v.memory.size()
		}
	}
	if held > maxKeptBytes {
		t.Errorf("%d bytes are kept", held)
	}
	for _, i := range []int{100, 3, 550, 0} {
		b.expect(copies[i], fmt.Sprintf("[%d]", i+1))
	}
}

func TestAQuestionThatTakesTooLongHasNoAnswer(t *testing.T) {
	b := newBuilder(t)
	x := b.run("arange", MaxElements)
	for range 2000 {
		x = b.run("+", x, 1)
	}
	if b.expect(x, "unknown"); b.Effort() > maxEffort+maxEffort/10 {
		t.Errorf("effort %d", b.Effort())
	}
}

func TestEveryRuleNamesAnOp(t *testing.T) {
	for name := range rules() {
		if !catalog.Exists(name) && !catalog.Exists(name+"_") {
			t.Errorf("%s is no op", name)
		}
	}
	for _, op := range catalog.All() {
		for name := range strings.FieldsSeq(op.Names) {
			if nameOf(&graph.Step{Call: graph.Call{Op: op.CalledAs(name)}}) == "" {
				t.Errorf("%s of %s is not seen as an op of the catalog", name, op.Framework)
			}
		}
	}
}

func TestHalfFloatsSurviveMemory(t *testing.T) {
	for dtype, nans := range map[layout.DType]int{layout.Float16: 2 * (1<<10 - 1), layout.BFloat16: 2 * (1<<7 - 1)} {
		cells := make([]cell, 1<<16)
		for bits := range cells {
			c := decode(uint64(bits), dtype)
			if cells[bits] = c; c.known && (encode(c, dtype) != uint64(bits) || floatCell(round(c.float(), dtype)) != c) {
				t.Fatalf("%s %#x reads as %v, which is written as %#x", dtype, bits, c.float(), encode(c, dtype))
			}
		}
		if got := len(slices.DeleteFunc(cells, func(c cell) bool { return c.known })); got != nans {
			t.Errorf("%s has %d NaNs, want %d", dtype, got, nans)
		}
	}
}
