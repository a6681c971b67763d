package eval

import (
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// host is the machine as the interpreter sees it. Its other methods are in the files of their subjects.
type host struct{ *machine }

// Entering implements interp.Host.
func (h host) Entering(f *interp.Function) int {
	if !f.Module().IsLibrary {
		h.Enter(h.here())
	}
	return len(h.Steps)
}

// Assume implements interp.Host.
func (h host) Assume(_ *interp.Thread, format string, args ...any) { h.assume(format, args...) }

// Rebound implements interp.Host.
func (h host) Rebound(name string, old, value Value) {
	h.release(old)
	t, isTensor := value.(*tensor)
	if !isTensor { // the container may lose them before the variable ends
		h.release(value)
	}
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
	hold := func(t *tensor) { m.Hold(t.now()) }
	m.eachLeaf(v, func(leaf Value) {
		switch leaf := leaf.(type) {
		case *tensor:
			hold(leaf)
		case *interp.Object:
			if _, isLayer := leaf.Attrs.Named("_modules"); !isLayer {
				m.eachTensor(leaf.Attrs, hold)
			}
		}
	})
}

func (m *machine) escape(v Value, how graph.Escape) {
	m.eachTensor(v, func(t *tensor) { m.Escape(t.now(), how) })
}

// ImpliedBase implements interp.Host. A class with a forward method is a layer, whatever library its base is from.
func (h host) ImpliedBase(th *interp.Thread, attrs *interp.Dict) *interp.Class {
	if _, isLayer := attrs.Named("forward"); !isLayer {
		return nil
	}
	module, _ := th.Attr(h.library("torch.nn"), "Module").(*interp.Class)
	return module
}
