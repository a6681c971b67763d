package eval

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// host is the machine as the interpreter sees it. Its other methods are in the files of their subjects.
type host struct{ *machine }

// Progress implements interp.Host.
func (h host) Progress() int { return len(h.Steps) }

// Assume implements interp.Host.
func (h host) Assume(_ *interp.Thread, format string, args ...any) { h.assume(format, args...) }

// Rebound implements interp.Host.
func (h host) Rebound(name string, old, value Value) {
	h.release(old)
	t, isTensor := value.(*tensor)
	switch {
	case isTensor:
		t.references++
		h.Assign(name, t.now())
	case interp.Is[*tensor](old) || h.Frame().IsTopLevel() && len(h.Assignments) < graph.MaxSteps:
		h.Assign(name, nil)
	}
}

// Stored implements interp.Host.
func (h host) Stored(old, value Value) {
	h.release(old)
	if t, ok := value.(*tensor); ok {
		t.references++
	}
	h.escape(value, graph.Returned)
}

// release notes that something has referred to a value up to now.
func (m *machine) release(v Value) {
	if t, ok := v.(*tensor); ok {
		t.references--
	}
	m.eachTensor(v, func(t *tensor) { m.Hold(t.now()) })
}

func (m *machine) escape(v Value, how graph.Escape) {
	m.eachTensor(v, func(t *tensor) { m.Escape(t.now(), how) })
}

func (m *machine) eachTensor(v Value, visit func(*tensor)) {
	m.eachLeaf(v, func(leaf Value) {
		if t, ok := leaf.(*tensor); ok {
			visit(t)
		}
	})
}

// eachLeaf visits what a value holds in tuples, lists and dicts. It looks at only so much, since it runs for every statement.
func (m *machine) eachLeaf(v Value, visit func(Value)) {
	const mostItems = 1000
	left := mostItems
	m.leavesWithin(v, &left, visit)
	m.Spend((mostItems - left) / 16)
}

func (m *machine) leavesWithin(v Value, left *int, visit func(Value)) {
	var items []Value
	switch v := v.(type) {
	case interp.Tuple:
		items = v
	case *interp.List:
		items = v.Items
	case *interp.Dict:
		for _, item := range v.All() {
			if items = append(items, item); len(items) >= *left {
				break
			}
		}
	case *interp.Object:
		if items = []Value{v.Base}; v.Base == nil {
			visit(v)
		}
	default:
		visit(v)
	}
	for i := 0; i < len(items) && *left > 0; i++ {
		*left--
		m.leavesWithin(items[i], left, visit)
	}
}

// holdReachable notes that what the program's variables still lead to is alive at its end.
func (m *machine) holdReachable() {
	if m.main.Attrs.Count() == 0 {
		return
	}
	seen := map[Value]bool{}
	for waiting := []Value{m.main.Attrs}; len(waiting) > 0 && len(seen) < interp.MaxItems; {
		v := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		switch v := v.(type) {
		case *tensor:
			m.Hold(v.now())
		case interp.Tuple:
			if len(v) > 0 && !seen[tupleAt{&v[0], len(v)}] {
				seen[tupleAt{&v[0], len(v)}], waiting = true, append(waiting, v...)
			}
		case *interp.Object:
			waiting = append(waiting, v.Attrs, v.Base)
		case *interp.List:
			if !seen[v] {
				seen[v], waiting = true, append(waiting, v.Items...)
			}
		case *interp.Dict:
			if !seen[v] {
				seen[v] = true
				for _, item := range v.All() {
					waiting = append(waiting, item)
				}
			}
		}
	}
}

// tupleAt identifies a tuple, which Go cannot compare.
type tupleAt struct {
	first  *Value
	length int
}

func (tupleAt) TypeName() string { return "tuple" }
func (tupleAt) String() string   { return "(…)" }

// ImpliedBase implements interp.Host. A class with a forward method is a layer, whatever library its base is from.
func (h host) ImpliedBase(th *interp.Thread, attrs *interp.Dict) *interp.Class {
	if _, isLayer := attrs.Named("forward"); !isLayer {
		return nil
	}
	module, _ := th.Attr(h.library("torch.nn"), "Module").(*interp.Class)
	return module
}

// print is Python's print.
func print(th *interp.Thread, args interp.Args) Value {
	m, words := hostOf(th), []string{}
	option := func(name, usual string) string {
		if v, _ := args.Keyword(name); v != nil {
			return th.Text(v)
		}
		return usual
	}
	text := th.Worded(func() string {
		length, separator := 0, option("sep", " ")
		for _, v := range args.Values() {
			words = append(words, th.Str(v))
			length += len(words[len(words)-1]) + len(separator)
			m.checkOutput(length - len(separator))
		}
		return strings.Join(words, separator) + option("end", "\n")
	})
	if file, _ := args.Keyword("file"); file != nil {
		th.CallMethod(file, "write", text)
		return nil
	}
	line := th.Str(text)
	m.checkOutput(len(line))
	m.output.WriteString(line)
	return nil
}

func (m *machine) checkOutput(more int) {
	if m.output.Len()+more > syntax.MaxText {
		m.output.Reset()
		m.Stop(limitError("the program prints more than 1 MiB"))
	}
}

// mark is a point to which a branch on data goes back.
type mark struct {
	*machine
	graph   *graph.Mark
	printed int
	parts   int
	noGrad  bool
	written []*ops.Tensor // in place, on either side
}

// Mark implements interp.Host.
func (h host) Mark() interp.Mark {
	h.Spend(100 + len(h.Steps)/2)
	return &mark{machine: h.machine, graph: h.Graph.Mark(), printed: h.output.Len(), parts: len(h.parts), noGrad: h.noGrad}
}

// Effects implements interp.Mark.
func (k *mark) Effects() string {
	var copies []string
	note := func(r *ops.Result) {
		if r.Copied() {
			copies = append(copies, r.BytesCopied().String())
		}
		if r.InPlace && r.Tensor.Storage.ID != ops.Unnumbered && k.Maker(r.Tensor) < k.graph.Steps() {
			k.written = append(k.written, r.Tensor)
		}
	}
	for i := k.graph.Steps(); i < len(k.Steps); i++ {
		note(&k.Steps[i].Result)
	}
	for i := k.parts; i < len(k.machine.parts); i++ {
		note(&k.machine.parts[i].Result)
	}
	return fmt.Sprint(copies, k.machine.noGrad, len(k.Unknown), k.output.String()[k.printed:])
}

// Rewind implements interp.Mark.
func (k *mark) Rewind() {
	k.Graph.Rewind(k.graph)
	if k.tracker != nil {
		k.tracker.Rewind(k.graph.Steps())
	}
	if printed := k.output.String(); len(printed) > k.printed {
		k.SpendOnText(k.printed)
		k.output.Reset()
		k.output.WriteString(printed[:k.printed])
	}
	k.machine.parts, k.machine.noGrad = k.machine.parts[:k.parts], k.noGrad
}

// Merge implements interp.Mark.
func (k *mark) Merge(kept, other Value) (merged Value, isOwn, agree bool) {
	a, keptIsTensor := kept.(*tensor)
	b, otherIsTensor := other.(*tensor)
	if !keptIsTensor || !otherIsTensor {
		return nil, keptIsTensor || otherIsTensor, false
	}
	ours, theirs := a.now(), b.now()
	if ours.Storage != theirs.Storage {
		if k.uncertain == nil {
			k.uncertain = map[*ops.Storage]bool{}
		}
		k.uncertain[ours.Storage] = true
		k.forget(ours)
	}
	return kept, true, sameLayout(ours, theirs)
}

// Close implements interp.Mark.
func (k *mark) Close() {
	for _, t := range k.written {
		k.forget(t)
	}
}
