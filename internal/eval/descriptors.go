package eval

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// This file has the values that describe a tensor: its size, dtype and device.

// size is a torch.Size: a tuple that prints its type, and passes it on to its slices and sums.
type size struct{ sizes interp.Tuple }

func newSize(th *interp.Thread, args interp.Args) Value {
	return th.OrUnknown(func() Value {
		var sizes interp.Tuple
		if given := th.Unpack(args, "sizes?")[0]; given != nil {
			for item := range th.Each(given) {
				sizes = append(sizes, th.Int(item))
			}
		}
		return &size{sizes}
	})
}

// asSize makes a tuple of integers a torch.Size. Other values stay as they are.
func asSize(v Value) Value {
	if tuple, ok := v.(interp.Tuple); ok && ops.Every(tuple, interp.Is[interp.Int]) {
		return &size{tuple}
	}
	return v
}

func (*size) TypeName() string { return "Size" }
func (s *size) String() string { return "torch.Size(" + ops.List(s.sizes).String() + ")" }

// Class implements interp.Typed.
func (*size) Class() *interp.Class { return classes().size }

// Plain implements interp.StandIn.
func (s *size) Plain(*interp.Thread) Value { return s.sizes }

// Show implements interp.Shown.
func (s *size) Show(th *interp.Thread, _ bool) string {
	return "torch.Size(" + th.Repr(th.NewList(s.sizes)) + ")"
}

// Index implements interp.Indexable.
func (s *size) Index(th *interp.Thread, index Value) Value { return asSize(th.Index(s.sizes, index)) }

// Attr implements interp.HasAttrs.
func (s *size) Attr(_ *interp.Thread, name string) (Value, bool) {
	if name != "numel" {
		return nil, false
	}
	sizes, _ := ops.Sizes(s.sizes)
	return question(name, dim.Product(sizes))
}

// Operate implements interp.HasOperators.
func (s *size) Operate(th *interp.Thread, op string, left, right Value) (Value, bool) {
	if op != "+" && op != "*" || interp.Is[*tensor](left) || interp.Is[*tensor](right) {
		return nil, false
	}
	return asSize(th.Binary(op, th.Base(left), th.Base(right))), true
}

// dtype is a framework's dtype. In NumPy it may be a scalar's class, such as np.float32, which also serves as one.
type dtype struct {
	layout.DType
	framework ops.Framework
	isClass   bool
	// saysLittleEndian is set on a native dtype from newbyteorder, which NumPy shows as "<f4" and not as float32.
	saysLittleEndian bool
}

func (d dtype) String() string {
	switch {
	case d.framework == ops.Torch:
		return "torch." + d.DType.String()
	case d.isClass:
		return "<class 'numpy." + d.DType.String() + "'>"
	}
	return numpyRepr(d)
}

// Class implements interp.Typed.
func (d dtype) Class() *interp.Class {
	if d.isClass {
		return interp.TypeType
	}
	return ops.ByFramework(d.framework, classes().torchDType, classes().numpyDType)
}

// Identity implements interp.Identified.
func (d dtype) Identity() any {
	if class := scalarClass(d.DType); d.isClass && class != nil {
		return class
	}
	return dtype{DType: d.DType, framework: d.framework}
}

// Show implements interp.Shown.
func (d dtype) Show(th *interp.Thread, repr bool) string {
	if d.framework == ops.NumPy && !d.isClass && !repr {
		return numpyStr(d.DType)
	}
	if !d.Described() && hostOf(th).maySayLittleEndian(d) {
		return th.Placeholder("<dtype "+d.DType.String()+">", th.NewData("how the byte order was written"))
	}
	return d.String()
}

// Call implements interp.Callable, for np.float32(x).
func (d dtype) Call(th *interp.Thread, args interp.Args) Value {
	if !d.isClass {
		th.Raise(interp.TypeError, "a dtype cannot be called")
	}
	m := hostOf(th)
	array := m.callNamed(ops.NumPy, ops.Function, "asarray", th.Unpack(args, "value")[0], d)
	if t, ok := array.(*tensor); ok && t.now().Rank() == 0 {
		return t.Index(th, interp.Tuple{})
	}
	return array
}

// Attr implements interp.HasAttrs.
func (d dtype) Attr(th *interp.Thread, name string) (Value, bool) {
	switch isTorch := d.framework == ops.Torch; {
	case name == "itemsize":
		return interp.IntOf(d.Size()), true
	case isTorch && name == "is_floating_point":
		return interp.Bool(d.DType.Class() == layout.Floating), true
	case isTorch && name == "is_complex":
		return interp.Bool(d.DType.Class() == layout.Complex), true
	case !isTorch:
		return numpyAttr(th, d, name)
	}
	return nil, false
}

// Operate implements interp.HasOperators. NumPy compares a dtype with whatever can name one.
func (d dtype) Operate(th *interp.Thread, op string, left, right Value) (Value, bool) {
	if op != "==" && op != "!=" || d.framework != ops.NumPy || d.isClass || interp.Is[*interp.Unknown](left) || interp.Is[*interp.Unknown](right) {
		return nil, false
	}
	a, leftIsOne := anyNumPyDType(th, left, false)
	b, rightIsOne := anyNumPyDType(th, right, false)
	return interp.Bool((leftIsOne && rightIsOne && layout.Equivalent(a, b)) == (op == "==")), true
}

// fields are the attributes of a value that has nothing else.
type fields map[string]Value

type record struct{ fields }

func (f fields) value() Value    { return &record{f} }
func (*record) TypeName() string { return "object" }
func (*record) String() string   { return "<object>" }

// Attr implements interp.HasAttrs.
func (r *record) Attr(_ *interp.Thread, name string) (Value, bool) {
	v, found := r.fields[name]
	return v, found
}

// memoryFormat prints with its module, as it does not in a chain.
type memoryFormat struct{ ops.MemoryFormat }

func (f memoryFormat) String() string { return "torch." + string(f.MemoryFormat) }

// device is a torch.device, such as "cuda:0".
type device string

func newDevice(th *interp.Thread, args interp.Args) Value {
	return th.OrUnknown(func() Value {
		switch given := th.Unpack(args, "type", "index?"); {
		case interp.Is[device](given[0]):
			return given[0]
		case interp.Is[interp.Int](given[0]):
			return device("cuda:" + th.Str(given[0]))
		case given[1] != nil:
			return device(th.Text(given[0]) + ":" + strconv.Itoa(th.GoInt(given[1])))
		default:
			return device(th.Text(given[0]))
		}
	})
}

// deviceOfTensor returns a device as a tensor reports it, with an index if there may be several.
func deviceOfTensor(name string) device {
	if name = cmp.Or(name, "cpu"); name != "cpu" && name != ops.Meta && !strings.Contains(name, ":") {
		name += ":0"
	}
	return device(name)
}

func (d device) family() string {
	family, _, _ := strings.Cut(string(d), ":")
	return family
}

func (device) TypeName() string { return "device" }

func (d device) String() string {
	if _, index, numbered := strings.Cut(string(d), ":"); numbered {
		return "device(type='" + d.family() + "', index=" + index + ")"
	}
	return "device(type='" + string(d) + "')"
}

// Class implements interp.Typed.
func (device) Class() *interp.Class { return classes().device }

// Show implements interp.Shown.
func (d device) Show(_ *interp.Thread, repr bool) string {
	if repr {
		return d.String()
	}
	return string(d)
}

// Attr implements interp.HasAttrs.
func (d device) Attr(th *interp.Thread, name string) (Value, bool) {
	if name == "__enter__" || name == "__exit__" {
		return interp.MethodOf(th.Attr(hostOf(th).library(settingsModule), strings.Trim(name, "_")+"_device"), d), true
	}
	_, digits, _ := strings.Cut(string(d), ":")
	if index, err := strconv.Atoi(digits); err == nil && name == "index" {
		return interp.IntOf(index), true
	} else if name == "type" {
		return ops.Str(d.family()), true
	}
	return nil, name == "index"
}
