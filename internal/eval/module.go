package eval

import (
	"math"
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// global is a module, or something in one, by its full dotted name: "torch.nn.functional.pad", "len".
type global string

func (global) TypeName() string { return "object" }
func (g global) String() string { return string(g) }

// wellKnown returns what a name usually stands for, so that pasted code needs no imports.
func wellKnown(name string) (global, bool) {
	switch name {
	case "torch", "numpy", "einops", "math", "complex", "print":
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
	if m.isLet(s.Name) {
		return // --let stands in for what cannot be imported
	}
	if root, _, _ := strings.Cut(s.Path, "."); root != "torch" && root != "numpy" && root != "einops" && root != "math" {
		return
	}
	if s.Name != "*" {
		m.set(s.Name, member(global(s.Path)))
	} else if framework, form := formOf(s.Path); form != 0 {
		for _, name := range append(catalog.Names(framework, form), "newaxis", "pi", "inf") {
			m.set(name, member(global(s.Path+"."+name)))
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
	case "torch.linalg":
		return ops.Torch, ops.Linalg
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
		return ops.Float(math.Pi)
	case "e":
		return ops.Float(math.E)
	case "inf":
		return ops.Float(math.Inf(1))
	case "nan":
		return ops.Float(math.NaN())
	case "complex", "tensor", "Tensor":
		return g
	}
	if format, ok := ops.ParseMemoryFormat(name); ok && module == "torch" {
		return format
	}
	if framework, form := formOf(module); form != 0 && catalog.Find(framework, name, form) == nil {
		if dtype, ok := ops.ParseDType(framework, name); ok {
			return dtype
		}
	}
	return g
}

// asArgument converts the globals that ops take as arguments: float, int, bool and complex are dtypes in both frameworks.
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
	case "torch.strided":
		return ops.Strided{}
	}
	return value
}
