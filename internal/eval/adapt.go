package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// The frameworks convert some arguments that an op's signature does not take: a tensor of one element serves as a
// number, though in NumPy only if it has no axes.

// adapted returns the arguments after those conversions, or nil if none applies.
func (m *machine) adapted(op *ops.Op, args interp.Args) interp.Args {
	if reordered := withScalesLast(op, args); reordered != nil {
		return reordered
	}
	if isTensorClass(op) && len(args) == 1 { // a lone tensor is data, and no size
		return nil
	}
	a := adapter{machine: m, framework: op.Framework}
	args = slices.Clone(args)
	for i, arg := range args {
		switch takes := op.ArrayLikeAt(i, arg.Keyword); {
		case arg.Keyword == "out", takes == ops.ListsAndNumbers, takes == ops.EachItem:
		case takes == ops.ListsOnly && op.Elementwise && arg.Keyword == "", i == 0 && op.Copies != ops.Creates:
		case takes == ops.ListsOnly && op.Framework == ops.NumPy: // a tensor is an operand there, and decides the result's type
		default:
			a.truncates = op.Framework == ops.NumPy && op.Name() == "roll" && (arg.Keyword == "shift" || arg.Keyword == "" && i == 1)
			args[i].Value = a.asNumbers(arg.Value)
		}
	}
	// The elements' dtypes decide that of a new tensor, which Python's numbers do not show.
	_, hasDType := args.Keyword("dtype")
	if !a.changed || a.unusualDType && !hasDType && makesTensorOfData(op) {
		return nil
	}
	return args
}

// withScalesLast turns PyTorch's older x.add(alpha, other), x.addcmul(value, a, b) and x.addmm(beta, alpha, a, b) into
// today's forms. It returns nil for any other call.
func withScalesLast(op *ops.Op, args interp.Args) interp.Args {
	keywords, operands := []string{"beta", "alpha"}, 2
	switch name := strings.TrimSuffix(op.Called(), "_"); {
	case op.Framework != ops.Torch:
		return nil
	case name == "add" || name == "sub":
		keywords, operands = keywords[1:], 1
	case name == "addcmul" || name == "addcdiv":
		keywords = []string{"value"}
	case !ops.HasWord("addmm baddbmm addbmm addmv addr", name):
		return nil
	}
	if len(keywords) == 2 && len(args.Values()) > 3 && interp.IsNumber(args[0].Value) { // the function has beta before x
		args = slices.Concat(args[1:2], args[:1], args[2:])
	}
	scales := len(args.Values()) - 1 - operands
	if scales < 1 || scales > len(keywords) || !interp.Is[*tensor](args[1+scales].Value) {
		return nil
	}
	reordered := slices.Concat(args[:1], args[1+scales:])
	for i, scale := range args[1 : 1+scales] {
		scale.Keyword = keywords[i]
		reordered = append(reordered, scale)
	}
	return reordered
}

func (m *machine) asArray(args ...Value) Value {
	return m.callOpAs("np.array(…)", catalog.Find(ops.NumPy, "array", ops.Function), interp.Positional(args...)...)
}

// sharedArray returns a PyTorch tensor as NumPy reads it.
func (m *machine) sharedArray(t Value) Value {
	return m.callOpAs("np.asarray(…)", catalog.Find(ops.NumPy, "asarray", ops.Function), ops.Arg{Value: t})
}

type adapter struct {
	*machine
	framework             ops.Framework
	changed, unusualDType bool
	truncates             bool // a float serves as an integer
}

// asNumbers replaces each tensor of one element in a value by that element.
func (a *adapter) asNumbers(v Value) (converted Value) {
	if a.truncates && interp.ClassOf(v).Derives(interp.FloatType) {
		a.changed = true
		return a.CallWith(interp.IntType, v)
	}
	switch v := v.(type) {
	case *tensor:
		if t := v.now(); dim.Identical(t.Count(), dim.Of(1)) && (a.framework == ops.Torch || t.Rank() == 0) {
			a.changed = true
			a.unusualDType = a.unusualDType || t.DType != layout.Int64 && t.DType != layout.Bool && t.DType != a.framework.DefaultDType()
			return v.Number(a.Thread)
		}
	case interp.Tuple:
		a.Nested(func() { converted = interp.Tuple(each.Map(v, a.asNumbers)) })
		return converted
	case *interp.List:
		a.Nested(func() { converted = a.NewList(each.Map(v.Items, a.asNumbers)) })
		return converted
	}
	return v
}

// withNumPyFloats gives torch.tensor the dtype that NumPy's floats among its data have.
func (m *machine) withNumPyFloats(args interp.Args) interp.Args {
	found := false
	m.eachLeaf(args[0].Value, func(leaf Value) {
		found = found || interp.ClassOf(leaf) == scalarClass(layout.Float64)
	})
	if _, hasDType := args.Keyword("dtype"); hasDType || !found {
		return args
	}
	return append(slices.Clip(args), ops.Arg{Keyword: "dtype", Value: layout.Float64})
}

// tensorTypes are PyTorch's older names for a tensor of each dtype, without their ending "Tensor".
var tensorTypes = [...]struct {
	name  string
	dtype layout.DType
}{
	{"Float", layout.Float32}, {"Double", layout.Float64}, {"Half", layout.Float16}, {"BFloat16", layout.BFloat16}, {"Long", layout.Int64},
	{"Int", layout.Int32}, {"Short", layout.Int16}, {"Char", layout.Int8}, {"Byte", layout.Uint8}, {"Bool", layout.Bool},
}

// typeNameOf returns a name such as "torch.cuda.FloatTensor", or "" if tlayout has none for the tensor.
func typeNameOf(t *ops.Tensor) string {
	for _, row := range tensorTypes {
		if row.dtype == t.DType && t.Framework == ops.Torch {
			return strings.Replace("torch."+deviceOfTensor(t.Device).family()+"."+row.name+"Tensor", "cpu.", "", 1)
		}
	}
	return ""
}

// Includes implements interp.ClassLike, for torch.FloatTensor and the like.
func (f *opFunction) Includes(v Value) (includes, isClass bool) {
	t, isTensor := v.(*tensor)
	return isTensor && typeNameOf(t.now()) == "torch."+f.op.Called(), isTensorClass(f.op)
}

// byTypeName is x.type(), and x.type(name) for such a name or its class. It reports false for any other call of the op.
func (m *machine) byTypeName(t *tensor, args interp.Args) (Value, bool) {
	if len(args) == 0 {
		name := typeNameOf(t.now())
		return ops.Str(name), name != ""
	}
	name, _ := args[0].Value.(ops.Str)
	switch class := args[0].Value.(type) {
	case *opFunction:
		name = ops.Str("torch." + class.op.Called())
	case *interp.Unknown:
		name = ops.Str(class.Name)
	case *interp.Class:
		name = ops.Str("torch.Float" + class.Name)
	}
	for _, row := range tensorTypes {
		for _, device := range [...]string{"cpu", "cuda"} {
			if string(name) == typeNameOf(&ops.Tensor{Layout: layout.Layout{DType: row.dtype}, Framework: ops.Torch, Device: ops.NormalizeDevice(device)}) {
				return m.callNamed(ops.Torch, ops.Method, "to", t, ops.Str(device), row.dtype), true
			}
		}
	}
	return nil, false
}
