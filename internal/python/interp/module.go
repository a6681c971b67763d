package interp

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/syntax"
)

// Module is a Python module.
type Module struct {
	Name  string
	Attrs *Dict
	// IsLibrary is set if the code is tlayout's own. Places and messages then name the user's line that called it.
	IsLibrary bool
	// Find supplies an attribute that is not in Attrs, such as a sub-module. It may be nil.
	Find func(th *Thread, name string) (Value, bool)
	// Exports lists more names for "import *". It may be nil.
	Exports func(th *Thread) []string
}

// NewModule returns an empty module. It belongs to no side of a branch, since a module is loaded only once.
func NewModule(name string) *Module { return &Module{Name: name, Attrs: new(Dict)} }

func (*Module) TypeName() string { return "module" }
func (m *Module) String() string { return "<module '" + m.Name + "'>" }

// Attr implements HasAttrs.
func (m *Module) Attr(th *Thread, name string) (Value, bool) {
	if v, found := m.Attrs.Named(name); found && (m.IsLibrary || !Is[Lazy](v)) {
		return v, true
	}
	switch {
	case name == "__name__":
		return Str(m.Name), true
	case name == "__dict__" && m.IsLibrary: // its names are made on first use, and it has only some of the real ones
		u := th.NewUnknown("tlayout can look up a name in %s, but cannot list them all", m.Name)
		u.Item = func(key Value) (Value, bool) { return th.TryAttr(m, th.Text(key)) }
		return u, true
	case name == "__dict__":
		return m.Attrs, true
	case m.Find == nil:
		return nil, false
	}
	return m.Find(th, name)
}

func (th *Thread) importNames(s *syntax.Import) {
	var from Value
	if s.IsFrom {
		from = th.Host.Import(th, s.Module, s.Level)
	}
	for _, alias := range s.Names {
		root, _, _ := strings.Cut(alias.Path, ".")
		name := cmp.Or(alias.As, root)
		switch th.frame.Node = s; {
		case alias.Path == "*":
			th.importAll(from)
		case th.Host.Keeps(th, name):
		case s.IsFrom:
			v, found := th.TryAttr(from, alias.Path)
			if !found && th.Guarded("", "Exception", "ImportError") {
				th.Raise(ImportError, "%s has no %s to import", from, alias.Path)
			} else if !found { // it may come from an unknown module's *, or from a file that is still being imported
				missing := th.NewUnknown("tlayout finds no %s in %s", alias.Path, th.Quote(from))
				v, missing.Name = missing, alias.Path
			}
			th.SetVariable(name, v)
		default:
			module := th.Host.Import(th, alias.Path, 0)
			if alias.As == "" && root != alias.Path {
				module = th.Host.Import(th, root, 0)
			} else if dot := strings.LastIndex(alias.Path, "."); dot >= 0 { // a package may give the name another value
				if parent, known := th.Host.Import(th, alias.Path[:dot], 0).(*Module); known {
					if v, found := th.TryAttr(parent, alias.Path[dot+1:]); found {
						module = v
					}
				}
			}
			th.SetVariable(name, module)
		}
	}
}

// importAll is "from module import *". The names of an unknown module stay without values.
func (th *Thread) importAll(from Value) {
	module, known := from.(*Module)
	if !known {
		return
	}
	var names []string
	if module.Exports != nil {
		names = module.Exports(th)
	}
	listed, hasList := module.Attrs.Named("__all__")
	if !hasList {
		listed = module.Attrs
	}
	for name := range th.Each(listed) {
		if text := th.Text(name); hasList || !strings.HasPrefix(text, "_") {
			names = append(names, text)
		}
	}
	for _, name := range names {
		if !th.Host.Keeps(th, name) {
			th.SetVariable(name, th.Attr(module, name))
		}
	}
}
