package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// layers is the state of the layers that are running.
type layers struct {
	running []runningLayer // outermost first
	models  []Value        // the outermost layers that have run
	// paths holds the path of each layer within pathsRoot.
	paths     map[*interp.Object]string
	pathsRoot *interp.Object
	// newestChildren is the _modules of the layer that initLayer last set up.
	newestChildren Value
	// inLayer is set inside one of the library's layers or composite functions, whose ops are parts of one step.
	inLayer bool
	parts   []graph.Part
}

type runningLayer struct {
	layer *interp.Object
	path  string
	site  syntax.Statement // the user's call that led to it
}

// path returns that of the innermost layer that is running.
func (l *layers) path() string {
	if len(l.running) == 0 {
		return ""
	}
	return l.running[len(l.running)-1].path
}

// runLayer calls a layer's function, and meanwhile gives steps the layer's path.
func (m *machine) runLayer(layer *interp.Object, function Value, args interp.Args) Value {
	outer := m.running
	if len(outer) == 0 {
		m.models = append(m.models, layer)
	}
	defer func() { m.running = outer }()
	m.running = append(outer, runningLayer{layer, m.pathOf(layer), m.Site().Node})
	return m.Call(function, args)
}

// pathOf finds a layer within the outermost one that is running. One that is not there is named by its class.
func (m *machine) pathOf(layer *interp.Object) string {
	if len(m.running) == 0 {
		return ""
	}
	if root := m.running[0].layer; root != m.pathsRoot {
		m.pathsRoot, m.paths = root, map[*interp.Object]string{root: ""}
		m.addPaths(root)
	}
	if _, found := m.paths[layer]; !found {
		m.paths[layer] = joinPath(m.path(), layer.TypeName())
		m.addPaths(layer)
	}
	return m.paths[layer]
}

func (m *machine) addPaths(parent *interp.Object) {
	children, _ := parent.Attrs.Named("_modules")
	if children, ok := m.Base(children).(*interp.Dict); ok {
		for name, child := range children.All() {
			layer, isLayer := child.(*interp.Object)
			if _, seen := m.paths[layer]; isLayer && !seen {
				m.paths[layer] = joinPath(m.paths[parent], m.PlainStr(name))
				m.SpendOnText(len(m.paths[layer]))
				m.Nested(func() { m.addPaths(layer) })
			}
		}
	}
}

func joinPath(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// decorated is a def of the library that a decorator written in Go has wrapped.
type decorated struct {
	function *interp.Function
	run      func(*machine, interp.Args) Value
}

func (*decorated) TypeName() string { return "function" }
func (f *decorated) String() string { return f.function.String() }

// ForgivesUnknown implements interp.Forgiving.
func (*decorated) ForgivesUnknown() {}

// Attr implements interp.HasAttrs.
func (f *decorated) Attr(th *interp.Thread, name string) (Value, bool) {
	if name == "__get__" || name == "__class__" {
		return nil, false
	}
	return th.TryAttr(f.function, name)
}

// Get implements interp.Descriptor.
func (f *decorated) Get(_ *interp.Thread, instance Value, _ *interp.Class) Value {
	return interp.MethodOf(f, instance)
}

// Call implements interp.Callable.
func (f *decorated) Call(th *interp.Thread, args interp.Args) Value { return f.run(hostOf(th), args) }

// oneStep is the library's decorator for a function whose ops make one step for each tensor that it returns.
func oneStep(def *interp.Function) Value {
	return &decorated{def, func(m *machine, args interp.Args) Value {
		name := def.Def.Name.Text
		if slices.ContainsFunc(args, isOnMeta) && !callsRealOps(def) {
			m.pass(args)
			return m.notFollowed(diag.Errorf(diag.Unsupported, "tlayout has no rule for this call on the meta device"), true)
		}
		if len(args) > 0 && interp.Is[*interp.Object](args[0].Value) {
			name = args[0].Value.TypeName()
		} else if len(m.autocast.dtypes) > 0 { // a layer calls the functions that the real one does, but a function may not
			return m.underAutocast(name, nil, args, func(args interp.Args) Value { return m.asOneStep(name, args, def) })
		}
		return m.asOneStep(name, args, def)
	}}
}

// asOneStep calls a function, whose ops make one step for each tensor that it returns.
func (m *machine) asOneStep(name string, args interp.Args, function Value) Value {
	c := converter{machine: m, makesSteps: !m.inLayer && !m.Frame().Module.IsLibrary}
	for _, arg := range args {
		m.eachLeaf(arg.Value, func(leaf Value) {
			if u, isUnknown := leaf.(*interp.Unknown); isUnknown && !u.Data || interp.Is[*tensor](leaf) {
				c.value(leaf)
			}
		})
	}
	if c.unknown != nil {
		m.pass(args)
		return c.unknown.Derived()
	}
	if m.inLayer {
		return m.Call(function, args)
	}
	result, parts := m.collectParts(function, args)
	s := stepMaker{machine: m, name: name, parts: parts, made: map[*ops.Tensor]*tensor{}}
	return s.stepsFor(result)
}

// collectParts calls a function, and returns the ops that it ran in place of making steps of them.
func (m *machine) collectParts(function Value, args interp.Args) (Value, []graph.Part) {
	inLayer, outer := m.inLayer, m.parts
	defer func() { m.inLayer, m.parts = inLayer, outer }()
	m.inLayer, m.parts = true, nil
	result := m.Call(function, args)
	if cut, ok := result.(*pieces); ok {
		result = cut.Plain(m.Thread)
	}
	for _, part := range m.parts {
		if part.InPlace && !interp.Is[*tensor](result) || part.InPlace && result.(*tensor).now().Storage != part.Tensor.Storage {
			m.forget(part.Tensor)
		}
	}
	return result, m.parts
}

func (m *machine) outsideLayer(body func()) {
	defer func(was bool) { m.inLayer = was }(m.inLayer)
	m.inLayer = false
	body()
}

// stepMaker makes the steps for what a layer returned.
type stepMaker struct {
	*machine
	name  string
	parts []graph.Part
	made  map[*ops.Tensor]*tensor
}

func (s *stepMaker) stepsFor(v Value) Value {
	switch v := v.(type) {
	case *tensor:
		return s.stepFor(v)
	case interp.Tuple:
		return interp.Tuple(s.stepsForAll(v))
	case *interp.List:
		return s.NewList(s.stepsForAll(v.Items))
	}
	return v
}

func (s *stepMaker) stepsForAll(items []Value) []Value {
	items = slices.Clone(items)
	for i := range items {
		s.Nested(func() { items[i] = s.stepsFor(items[i]) })
	}
	return items
}

func (s *stepMaker) stepFor(t *tensor) *tensor {
	output := t.now()
	if s.made[output] == nil {
		step := graph.Composite(s.name, s.parts, output, len(s.made) == 0)
		step.Text, step.Place, step.Module = s.text(), s.here(), s.path()
		s.add(&step)
		t.mayBeView = t.mayBeView || step.Effect == ops.View && output.Framework == ops.NumPy // its base may not be the real function's
		s.made[output] = &tensor{object: t.object, at: step.Tensor, version: t.object.version}
	}
	return s.made[output]
}

// text words the step as the user's call. A layer that the call reaches through a container is named too.
func (s *stepMaker) text() string {
	site := s.Site()
	call, isCall := site.Node.(*syntax.Call)
	if syntax.Is[*syntax.Binary](site.Node) {
		return textOf(site.Source, site.Node.Where())
	} else if !isCall {
		return s.name
	}
	text := callText(site.Source, call)
	if n := len(s.running); n > 1 && s.running[n-2].site == site.Node {
		return s.name + " in " + text
	}
	return text
}

// inStep returns a tensor as one that a step holds. A weight becomes a step when the user's code first uses it.
func (m *machine) inStep(t *tensor) *ops.Tensor {
	if now := t.now(); now.Step != ops.Unnumbered || m.inLayer {
		return now
	}
	weight := *t.now()
	m.add(&graph.Step{Result: ops.Result{Tensor: &weight, Effect: ops.Input}, Text: m.nameOfWeight(t), Place: m.here(), Module: m.path()})
	m.setCurrent(t, &weight)
	return &weight
}

// nameOfWeight returns the dotted name in the present expression that is most likely a weight's.
func (m *machine) nameOfWeight(t *tensor) string {
	site, name := m.Site(), ""
	if site.Node == nil {
		return "a weight"
	}
	syntax.Walk(site.Node, func(node syntax.Statement) bool {
		if name == "" && (syntax.Is[*syntax.Name](node) || syntax.Is[*syntax.Attribute](node)) && m.leadsTo(syntax.Dotted(node), t) {
			name = syntax.Dotted(node)
		}
		return name == ""
	})
	return cmp.Or(name, "a weight")
}

// leadsTo reports whether a dotted name is a tensor's. It looks only at what layers hold, and so runs none of the program.
func (m *machine) leadsTo(name string, t *tensor) bool {
	parts := strings.Split(name, ".")
	v, _ := m.Peek(parts[0])
	for _, part := range parts[1:] {
		owner, isObject := v.(*interp.Object)
		if !isObject {
			return false
		}
		v, _ = owner.Attrs.Named(part)
		for _, table := range [...]string{"_parameters", "_buffers", "_modules"} {
			if held, _ := owner.Attrs.Named(table); v == nil && interp.Is[*interp.Dict](held) {
				v, _ = held.(*interp.Dict).Named(part)
			}
		}
	}
	found, isTensor := v.(*tensor)
	return isTensor && found.object == t.object
}
