package eval

import (
	"math"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// global is a module, or something in one, by its full dotted name: "torch.nn.functional.pad", "len".
type global string

// wellKnown returns what a name usually stands for, so that pasted code needs no imports.
func wellKnown(name string) (global, bool) {
	switch name {
	case "torch", "numpy", "einops", "math", "complex":
		return global(name), true
	case "np":
		return "numpy", true
	case "nn":
		return "torch.nn", true
	case "F":
		return "torch.nn.functional", true
	case "rearrange", "repeat", "reduce":
		return global("einops." + name), true
	case "sliding_window_view", "as_strided":
		return global("numpy.lib.stride_tricks." + name), true
	}
	return global(name), builtin(global(name)) != nil
}

func (m *machine) importName(s *syntax.Import) {
	if _, bound := m.variables[s.Name]; bound {
		return // --let stands in for what cannot be imported
	}
	names := []string{s.Name}
	if framework, form := formOf(s.Path); s.Name == "*" && form != 0 {
		names = append(ops.Names(framework, form), "newaxis", "pi", "inf")
	}
	for _, name := range names {
		path := s.Path
		if s.Name == "*" {
			path += "." + name
		}
		if root, _, _ := strings.Cut(path, "."); root == "torch" || root == "numpy" || root == "einops" || root == "math" {
			m.set(name, member(global(path)))
		}
	}
}

func (g global) split() (module, name string) {
	dot := strings.LastIndex(string(g), ".")
	return string(g[:max(dot, 0)]), string(g[dot+1:])
}

// formOf returns the framework and the form of the ops in a module, or no form if it has none.
func formOf(module string) (ops.Framework, ops.Form) {
	switch module {
	case "torch":
		return ops.Torch, ops.Function
	case "torch.nn.functional":
		return ops.Torch, ops.Functional
	case "torch.nn":
		return ops.Torch, ops.NN
	case "torch.Tensor":
		return ops.Torch, ops.Method
	case "numpy":
		return ops.NumPy, ops.Function
	case "numpy.lib.stride_tricks":
		return ops.NumPy, ops.Tricks
	case "numpy.random":
		return ops.NumPy, ops.Random
	case "einops":
		return ops.Torch, ops.Einops
	}
	return "", 0
}

// member returns the constant that a global names, such as a dtype, or else the global itself.
func member(g global) ops.Value {
	module, name := g.split()
	if module != "torch" && module != "numpy" && module != "math" {
		return g
	}
	switch name {
	case "newaxis":
		return nil
	case "pi":
		return math.Pi
	case "e":
		return math.E
	case "inf":
		return math.Inf(1)
	case "nan":
		return math.NaN()
	case "complex", "tensor", "Tensor":
		return g
	}
	if format, ok := ops.ParseMemoryFormat(name); ok && module == "torch" {
		return format
	}
	if framework, form := formOf(module); form != 0 && ops.Find(framework, name, form) == nil {
		if dtype, ok := ops.ParseDType(framework, name); ok {
			return dtype
		}
	}
	return g
}

// asArgument reads Python's own number types as the dtypes that both frameworks take them for.
func asArgument(value ops.Value) ops.Value {
	switch g, _ := value.(global); g {
	case "float":
		return layout.Float64
	case "int":
		return layout.Int64
	case "bool":
		return layout.Bool
	case "complex":
		return layout.Complex128
	}
	return value
}

func (m *machine) attribute(e *syntax.Attribute) (ops.Value, error) {
	if value, found, err := m.lookUp(syntax.Dotted(e)); found {
		return value, err
	}
	if m.isUnbound(e.Of) && !ops.Exists(e.Name.Text) || syntax.Dotted(e.Of) == "self" {
		return nil, m.unbound(syntax.Dotted(e), e.Span)
	}
	of, err := m.owner(e.Of)
	if err != nil {
		return nil, err
	}
	return m.attributeOf(of, e.Name)
}

// owner evaluates what stands before a dot, where F is the module and no name is a size.
func (m *machine) owner(e syntax.Expr) (ops.Value, error) {
	if name, ok := e.(*syntax.Name); ok {
		_, isVariable := m.variables[name.Text]
		if g, isGlobal := wellKnown(name.Text); isGlobal && !isVariable {
			return g, nil
		}
	}
	declaring := m.declaring
	m.declaring = false
	value, err := m.evaluate(e)
	m.declaring = declaring
	return value, err
}

// isUnbound reports whether an expression is a dotted name of which no part has a value.
func (m *machine) isUnbound(e syntax.Expr) bool {
	for name := syntax.Dotted(e); name != ""; {
		if _, found := m.variables[name]; found {
			return false
		}
		dot := strings.LastIndex(name, ".")
		if dot < 0 {
			_, isGlobal := wellKnown(name)
			return !isGlobal
		}
		name = name[:dot]
	}
	return false
}

// floatLimits is what torch.finfo gives. Only the type of its fields matters to a layout.
type floatLimits struct{}

func (m *machine) attributeOf(of ops.Value, name syntax.Name) (ops.Value, error) {
	switch of := of.(type) {
	case global:
		return member(of + "." + global(name.Text)), nil
	case *ops.Tensor:
		op := ops.Find(of.Framework, name.Text, ops.Attribute)
		if op == nil {
			return nil, ops.Unknown(of.Framework, name.Text, ops.Attribute).At(name.Span)
		}
		return m.apply(invocation{op, []ops.Arg{{Value: of}}, ops.AsMethod, name.Text, name.Span})
	case ops.Flags:
		return m.flag(of, name.Text, name.Span)
	case string:
		if name.Text == "type" { // of a device
			family, _, _ := strings.Cut(of, ":")
			return family, nil
		}
	case floatLimits:
		return math.NaN(), nil
	case *pieces:
		if name.Text == "values" {
			return m.piece(of, 0)
		} else if name.Text == "indices" {
			return m.piece(of, 1)
		}
	case layout.DType:
		if name.Text == "itemsize" {
			return number(int(of.Size())), nil
		}
	}
	err := diag.Errorf(diag.Unsupported, "tlayout knows no attribute %s of %s", diag.Clip(name.Text), diag.Clip(ops.Repr(of))).At(name.Span)
	return nil, perhapsTensor(err, of)
}

// perhapsTensor hints at the fix where numbers are used as a tensor: --let reads 96 and [3, 4] as numbers.
func perhapsTensor(err *diag.Error, v ops.Value) *diag.Error {
	if sizes, ok := ops.Sizes(v); ok {
		return err.WithHint("to bind a tensor of this shape, give --let its dtype too, as in '%v float32'", diag.Clip(ops.Shape(sizes).String()))
	}
	return err
}

func (m *machine) flag(flags ops.Flags, name string, span diag.Span) (ops.Value, error) {
	value, known := flags.Get(m.Env, strings.ToLower(name))
	if !known {
		return nil, diag.Errorf(diag.Unsupported, "tlayout knows the flags c_contiguous, f_contiguous and writeable, not %s", diag.Clip(name)).At(span)
	}
	return value, nil
}
