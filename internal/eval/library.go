package eval

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/python/lib"
	"github.com/tlayout/tlayout/internal/syntax"
)

// formOf returns the framework and the form of the ops in a module, or no form if it has none.
func formOf(module string) (ops.Framework, ops.Form) {
	for _, m := range opModules {
		if m.name == module {
			return m.framework, m.form
		}
	}
	return "", 0
}

var opModules = [...]struct {
	name      string
	framework ops.Framework
	form      ops.Form
}{
	{"torch", ops.Torch, ops.Function}, {"torch.nn.functional", ops.Torch, ops.Functional}, {"torch.nn", ops.Torch, ops.NN},
	{"torch.linalg", ops.Torch, ops.Linalg}, {"torch.fft", ops.Torch, ops.FFT}, {"torch.special", ops.Torch, ops.Special},
	{"torch.signal.windows", ops.Torch, ops.Signal}, {"einops", ops.Torch, ops.Einops},
	{"numpy", ops.NumPy, ops.Function}, {"numpy.linalg", ops.NumPy, ops.Linalg}, {"numpy.fft", ops.NumPy, ops.FFT},
	{"numpy.lib.stride_tricks", ops.NumPy, ops.Tricks}, {"numpy.random", ops.NumPy, ops.Random},
}

// bridgeModule is the library's way to the machine. See bridge.go.
const bridgeModule = "_tlayout"

// hasLibrary reports whether tlayout has its own version of a module.
func hasLibrary(name string) bool {
	_, form := formOf(name)
	return form != 0 || ops.HasWord(bridgeModule+" torch.signal numpy.lib numpy.exceptions safetensors safetensors.torch", name) ||
		lib.Natives(name) != nil || lib.Find(name) != nil
}

// libraryModule is one of tlayout's own modules. Its Python runs only when something asks for what Go does not have.
type libraryModule struct {
	*machine
	module *interp.Module
	loaded bool
}

// library returns a module for which hasLibrary is true.
func (m *machine) library(name string) *interp.Module {
	if module := m.modules[name]; module != nil {
		return module
	}
	l := &libraryModule{machine: m, module: interp.NewModule(name)}
	l.module.IsLibrary, l.module.Find, l.module.Exports = true, l.find, l.exports
	m.register(name, l.module)
	return l.module
}

func (m *machine) register(key string, module *interp.Module) {
	if m.modules == nil {
		m.modules = map[string]*interp.Module{}
	}
	m.modules[key] = module
}

// prepareForLayers indexes the ops that layers call on another core, while this one runs the layers' Python.
var prepareForLayers = sync.OnceFunc(func() { go catalog.Find(ops.Torch, "linear", ops.Functional) })

func (l *libraryModule) load() {
	if l.loaded {
		return
	}
	l.loaded = true
	if l.module.Name == "torch.nn" {
		prepareForLayers()
	}
	if file := lib.Find(l.module.Name); file != nil {
		l.execIn(l.module, file, file.Rest...)
	}
}

func (m *machine) execIn(module *interp.Module, file *lib.File, code ...syntax.Statement) {
	m.Settled(func() { m.Within(module, file.Source, func() { m.Exec(code) }) })
}

// lazyClass makes one of a library module's classes, the first time that it is needed.
func (m *machine) lazyClass(module *interp.Module, name string) (Value, bool) {
	file := lib.Find(module.Name)
	if file == nil || file.Classes[name] == nil {
		return nil, false
	}
	m.execIn(module, file, file.Classes[name])
	return module.Attrs.Named(name)
}

// lazy yields the entries of the module's __lazy__: another module, and the names that this one takes from it on first use.
func (l *libraryModule) lazy() iter.Seq2[string, string] {
	return func(yield func(home, names string) bool) {
		if table, found := l.module.Attrs.Named(lib.LazyTable); found {
			for home, names := range table.(*interp.Dict).All() {
				if !yield(l.Text(home), l.Text(names)) {
					return
				}
			}
		}
	}
}

func (l *libraryModule) lazyNames() (all []string) {
	for _, names := range l.lazy() {
		all = append(all, strings.Fields(names)...)
	}
	return all
}

func (l *libraryModule) exports(*interp.Thread) (names []string) {
	l.load()
	for name := range lib.Natives(l.module.Name) {
		names = append(names, name)
	}
	if framework, form := formOf(l.module.Name); form != 0 {
		names = catalog.Names(framework, form)
	}
	if file := lib.Find(l.module.Name); file != nil {
		names = append(names, slices.Sorted(maps.Keys(file.Classes))...)
	}
	names = append(names, l.lazyNames()...)
	if l.module.Name == "numpy" || l.module.Name == "torch" {
		names = append(names, "newaxis", "pi", "inf")
	}
	return names
}

func (l *libraryModule) find(th *interp.Thread, name string) (Value, bool) {
	if _, form := formOf(l.module.Name + "." + name); form != 0 { // most code needs none of the package's Python
		return l.library(l.module.Name + "." + name), true
	}
	if v, found := l.native(l.module.Name, name); found {
		l.Settled(func() { l.module.Attrs.SetNamed(th, name, v) })
		return v, true
	}
	full := l.module.Name + "." + name
	l.load()
	if v, found := l.module.Attrs.Named(name); found {
		return v, true
	}
	if class, found := l.lazyClass(l.module, name); found {
		return class, true
	}
	for home, names := range l.lazy() {
		if ops.HasWord(names, name) {
			v := th.Attr(l.library(home), name)
			l.Settled(func() { l.module.Attrs.SetNamed(th, name, v) })
			return v, true
		}
	}
	if hasLibrary(full) {
		return l.library(full), true
	}
	if v, found := askModule(th, l.module, name); found || strings.HasPrefix(name, "__") {
		return v, found
	}
	if syntax.Is[*syntax.Import](th.Frame().Node) && l.importMayFail() {
		l.assume("tlayout assumes that %s exists", diag.Clip(full))
	}
	if framework, form := formOf(l.module.Name); form != 0 {
		u := l.unknownMember(framework, name, form, full)
		if form == ops.NN {
			u.Err = diag.Errorf(diag.Unsupported, "unknown op %s", diag.Clip(name)).With(diag.Set("list the ops", diag.OpList)).Suggesting(name, l.lazyNames())
		}
		u.MayBeBase = mayBeBase
		return u, true
	}
	return l.unknownInLibrary(full), true
}

// askModule calls a module's own __getattr__.
func askModule(th *interp.Thread, module *interp.Module, name string) (v Value, found bool) {
	if fallback, has := module.Attrs.Named("__getattr__"); has {
		found = th.Catch(interp.AttributeError, func() { v = th.Call(fallback, interp.Positional(ops.Str(name))) }) == nil
	}
	return v, found
}

// unknownInLibrary stands for a part of a library that tlayout's version lacks.
func (m *machine) unknownInLibrary(name string) *interp.Unknown {
	u := m.NewUnknown("tlayout does not know %s", diag.Clip(name))
	root, _, _ := strings.Cut(name, ".")
	_, form := formOf(root)
	u.Name, u.MayChangeOps, u.MayBeBase = name, form != 0, mayBeBase
	return u
}

// mayBeBase reports whether a class that the library lacks may be a base of one that it has. Of PyTorch's, only the
// private ones are, and those that stand for tensors.
func mayBeBase(name string) bool {
	return !strings.HasPrefix(name, "torch.") || strings.Contains(name, "._") || strings.HasSuffix(name, "Tensor")
}

// native returns what a module has in Go.
func (m *machine) native(module, name string) (Value, bool) {
	switch module + "." + name {
	case "torch.Tensor":
		return classes().tensor, true
	case "torch.nn.Parameter":
		return classes().parameter, true
	case "numpy.ndarray":
		return classes().array, true
	case "torch.Size":
		return classes().size, true
	case "torch.dtype":
		return classes().torchDType, true
	case "numpy.dtype":
		return classes().numpyDType, true
	case "torch.device":
		return classes().device, true
	case "torch.strided":
		return ops.Strided{}, true
	case "numpy.exceptions.AxisError":
		return axisError, true
	case "numpy.linalg.LinAlgError":
		return linAlgError, true
	case "einops.EinopsError":
		return einopsError, true
	case "torch." + ops.FromNumPy:
		return &opFunction{op: catalog.Find(ops.NumPy, name, ops.Builtin), spelling: ops.AsFunction}, true
	}
	if run := nativeFunction(module, name); run != nil {
		return &interp.Builtin{Name: name, Run: run}, true
	}
	framework, form := formOf(module)
	if form == 0 || form == ops.NN {
		v, found := lib.Natives(module)[name]
		return v, found
	}
	if form == ops.Function && isCommonConstant(name) { // a name that is no op's would have every table indexed
		return constantOf(framework, name)
	}
	if op := catalog.Find(framework, name, form); op != nil {
		return &opFunction{op: op, spelling: ops.AsFunction}, true
	}
	if form == ops.Function {
		return constantOf(framework, name)
	}
	return nil, false
}

func nativeFunction(module, name string) func(*interp.Thread, interp.Args) Value {
	if module == bridgeModule {
		return bridgeFunction(name)
	}
	switch module + "." + name {
	case "torch.finfo", "torch.iinfo", "numpy.finfo", "numpy.iinfo":
		return limitsIn(ops.Framework(module))
	case "torch.is_tensor":
		return func(th *interp.Thread, args interp.Args) Value {
			return th.OrUnknown(func() Value { return interp.Bool(th.IsInstance(th.Unpack(args, "obj")[0], classes().tensor)) })
		}
	case "torch.save":
		return save
	case "torch.load":
		return load
	case "numpy.load", "safetensors.torch.load_file":
		return loader(false)
	case "torch.set_printoptions", "numpy.set_printoptions":
		return func(th *interp.Thread, _ interp.Args) Value {
			hostOf(th).mayPrintOtherwise = true
			return nil
		}
	case "torch.equal", "numpy.array_equal":
		return equalTensors
	case "numpy.shares_memory":
		return sharesMemory
	case "numpy.may_share_memory":
		return mayShareMemory
	}
	return nil
}

func isCommonConstant(name string) bool {
	_, isDType := layout.DTypeNamed(name)
	_, isFormat := ops.ParseMemoryFormat(name)
	return isDType || isFormat
}

// constantOf returns a constant of torch or numpy, such as a dtype.
func constantOf(framework ops.Framework, name string) (Value, bool) {
	switch name {
	case "newaxis":
		return nil, true
	case "pi":
		return ops.Float(math.Pi), true
	case "e":
		return ops.Float(math.E), true
	case "inf":
		return ops.Float(math.Inf(1)), true
	case "nan":
		return interp.UnknownFloat, true
	}
	if format, ok := ops.ParseMemoryFormat(name); ok && framework == ops.Torch {
		return memoryFormat{format}, true
	}
	if d, ok := ops.ParseDType(framework, name); ok {
		return dtype{DType: d, framework: framework, isClass: framework == ops.NumPy}, true
	}
	if framework == ops.NumPy && scalarClasses()[name] != nil {
		return scalarClasses()[name], true
	}
	return nil, false
}

// equalTensors is torch.equal and np.array_equal.
func equalTensors(th *interp.Thread, args interp.Args) Value {
	m, pair := hostOf(th), th.Unpack(args, "input", "other")
	a, leftIsTensor := pair[0].(*tensor)
	b, rightIsTensor := pair[1].(*tensor)
	if !leftIsTensor || !rightIsTensor || a.lost != nil || b.lost != nil {
		return th.NewData("a tensor's values")
	}
	m.needData(a.now())
	m.needData(b.now())
	if !a.now().HasShape(m.Env, b.now().Shape()) {
		return interp.Bool(false)
	}
	ours, theirs := m.read(a), m.read(b)
	if ours == nil || theirs == nil || a.now().DType != b.now().DType {
		return th.NewData("a tensor's values")
	}
	return th.Binary("==", interp.Tuple(ours), interp.Tuple(theirs))
}
