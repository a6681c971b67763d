package eval

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// This file answers who shares memory with whom.

// inspected returns a tensor whose memory the program asks about, or an Unknown if a branch on data may have replaced it.
func (m *machine) inspected(t *tensor) (*ops.Tensor, *interp.Unknown) {
	now := t.now()
	if m.Escape(now, graph.LayoutRead); m.uncertain[now.Storage] {
		return now, m.NewData("which side of a branch ran")
	}
	return now, t.lost
}

func (m *machine) sharingMember(t *tensor, name string) (Value, bool) {
	if !ops.HasWord("_base _is_view data_ptr untyped_storage storage is_set_to", name) {
		return nil, false
	}
	now, unknown := m.inspected(t)
	switch {
	case unknown != nil:
		return unknown, true
	case name == "_base":
		return m.baseOf(t), true
	case name == "_is_view":
		return question(name, m.Binary("is not", m.baseOf(t), nil))
	case name == "data_ptr":
		return question(name, m.addressOf(now, now.Placed().Offset, now.Count()))
	case name == "is_set_to":
		return method(name, func(args interp.Args) Value {
			return m.compareMemory(t, m.Unpack(args, "tensor")[0], func(a, b *ops.Tensor) (bool, bool) {
				return a.Borrowed == b.Borrowed && m.Env.Eq(a.Offset.FloorDiv(a.ItemSize()), b.Offset.FloorDiv(b.ItemSize())) &&
					a.HasShape(m.Env, b.Shape()) && a.SameStrides(m.Env, b.Layout), a.DType == b.DType
			})
		})
	}
	return question(name, &storage{of: t, typed: name == "storage"})
}

func (m *machine) baseOf(t *tensor) Value {
	switch {
	case t.mayBeView:
		return m.NewData("whether the framework made this as a view of a temporary")
	case t.base == nil:
		return nil
	}
	return t.base
}

// compareMemory answers a question about two tensors, which is false unless they are in one storage.
func (m *machine) compareMemory(left, right Value, inOneStorage func(a, b *ops.Tensor) (holds, decided bool)) Value {
	var tensors [2]*ops.Tensor
	for i, v := range [...]Value{left, right} {
		t, ok := v.(*tensor)
		if !ok {
			return m.OrUnknown(func() Value { m.Mismatch("this needs a tensor, not a %s", v); return nil })
		}
		var unknown *interp.Unknown
		if tensors[i], unknown = m.inspected(t); unknown != nil {
			return unknown
		}
	}
	if tensors[0].Storage != tensors[1].Storage {
		return interp.Bool(false)
	}
	const cost = 1000 // of a search
	m.Spend(cost)
	if holds, decided := inOneStorage(tensors[0], tensors[1]); decided {
		return interp.Bool(holds)
	}
	return m.NewData("a search over all pairs of elements")
}

func sharesMemory(th *interp.Thread, args interp.Args) Value {
	pair := th.Unpack(args, "a", "b", "max_work?")
	return hostOf(th).compareMemory(pair[0], pair[1], func(a, b *ops.Tensor) (bool, bool) { return a.Placed().Shares(th.Env, b.Placed()) })
}

func mayShareMemory(th *interp.Thread, args interp.Args) Value {
	pair := th.Unpack(args, "a", "b")
	return hostOf(th).compareMemory(pair[0], pair[1], func(a, b *ops.Tensor) (bool, bool) { return a.Placed().MayShare(th.Env, b.Placed()), true })
}

// address is an integer that points into a storage. Only its distance from others in that storage is known.
type address struct {
	storage *ops.Storage
	offset  dim.Dim
	aligned bool // PyTorch allocated it, at a multiple of 64
}

// addressOf returns the address at an offset in a tensor's storage. PyTorch gives 0 where there are no elements.
func (m *machine) addressOf(t *ops.Tensor, offset, count dim.Dim) Value {
	if t.Framework == ops.Torch && m.Env.IsZero(count) {
		return interp.IntOf(0)
	}
	return &address{t.Storage, offset, t.Framework == ops.Torch && t.Borrowed == nil}
}

func (*address) TypeName() string { return "int" }

func (a *address) String() string {
	if a.storage.ID == ops.Unnumbered {
		return fmt.Sprintf("<address of a weight + %v>", a.offset)
	}
	return fmt.Sprintf("<address of storage %d + %v>", a.storage.ID, a.offset)
}

// Show implements interp.Shown.
func (a *address) Show(th *interp.Thread, _ bool) string {
	return th.Placeholder(a.String(), a.unknown(th))
}

func (*address) unknown(th *interp.Thread) *interp.Unknown {
	return th.NewData("where memory is allocated")
}

// Number implements interp.Numeric.
func (a *address) Number(th *interp.Thread) Value { return a.unknown(th) }

// Identity implements interp.Identified.
func (a *address) Identity() any {
	return struct {
		*ops.Storage
		string
	}{a.storage, a.offset.String()}
}

// Operate implements interp.HasOperators.
func (a *address) Operate(th *interp.Thread, op string, left, right Value) (Value, bool) {
	const alignment = 64
	other, both := right.(*address)
	number, withNumber := right.(dim.Dim)
	isEquality := op == "==" || op == "!="
	switch {
	case op == "is" || op == "in" || isUpdate(op) || interp.Is[interp.Str](left):
		return nil, false
	case both && other != a && other.storage == a.storage && ops.HasWord("- == != < <= > >=", op), both && left == right:
		return th.Binary(op, a.offset, other.offset), true
	case isEquality && (both && other != a || withNumber && dim.Identical(number, dim.Of(0)) || right == nil):
		return interp.Bool(op == "!="), true
	case withNumber && (op == "+" || op == "-"):
		return &address{a.storage, th.Int(th.Binary(op, a.offset, number)), a.aligned}, true
	case withNumber && op == "%" && a.aligned && number.Number() > 0 && alignment%number.Number() == 0:
		return a.offset.Mod(number), true
	}
	return a.unknown(th), true
}

// storage is what untyped_storage and storage return.
type storage struct {
	of    *tensor
	typed bool
}

func (*storage) TypeName() string { return "Storage" }
func (*storage) String() string   { return "<storage>" }

// Identity implements interp.Identified. Only an untyped storage is one object however it is reached.
func (s *storage) Identity() any {
	if s.typed {
		return s
	}
	return s.of.now().Storage
}

// extent returns the part of the allocation that PyTorch's storage is.
func (s *storage) extent() ops.Window {
	if t := s.of.now(); t.Borrowed != nil {
		return *t.Borrowed
	}
	return ops.Window{Bytes: s.of.now().Storage.Bytes}
}

func (s *storage) itemSize() dim.Dim {
	if s.typed {
		return s.of.now().ItemSize()
	}
	return dim.Of(1)
}

// Len implements interp.Sized.
func (s *storage) Len(*interp.Thread) dim.Dim { return s.extent().Bytes.FloorDiv(s.itemSize()) }

// Iterate implements interp.Iterable.
func (s *storage) Iterate(th *interp.Thread) interp.Next { return th.Iterate(s.toList(th)) }

// Index implements interp.Indexable.
func (s *storage) Index(th *interp.Thread, index Value) Value { return th.Index(s.toList(th), index) }

func (s *storage) toList(th *interp.Thread) Value {
	whole := *s.of.now()
	if !s.typed {
		whole.DType = layout.Uint8
	}
	whole.Layout, whole.Literal = layout.PackedRowMajor(th.Env, []dim.Dim{s.Len(th)}, whole.DType), nil
	return hostOf(th).toList(&whole)
}

// Attr implements interp.HasAttrs.
func (s *storage) Attr(th *interp.Thread, name string) (Value, bool) {
	if m := hostOf(th); name != "data_ptr" && m.mayHaveRoomToSpare(s.of.now()) {
		return th.NewData("how much the kernel allocated"), true
	}
	switch name {
	case "data_ptr":
		return question(name, hostOf(th).addressOf(s.of.now(), s.extent().Start, s.extent().Bytes))
	case "nbytes":
		return question(name, s.extent().Bytes)
	case "size":
		return question(name, s.Len(th))
	case "element_size":
		return question(name, s.itemSize())
	case "untyped":
		return question(name, &storage{of: s.of})
	case "tolist":
		return method(name, func(interp.Args) Value { return s.toList(th) })
	}
	return nil, false
}

// mayHaveRoomToSpare reports whether a tensor's storage comes from a kernel that allocates first and shrinks later.
func (m *machine) mayHaveRoomToSpare(t *ops.Tensor) bool {
	maker := m.Maker(t)
	return maker != ops.Unnumbered && m.Steps[maker].Op != nil && ops.HasWord("unfold unique_consecutive conv_transpose3d", m.Steps[maker].Op.Name())
}

func (m *machine) numpyMember(t *tensor, name string) (Value, bool) {
	if !ops.HasWord("base ctypes __array_interface__", name) {
		return m.commonMember(t, name)
	}
	now, unknown := m.inspected(t)
	if unknown != nil {
		return unknown, true
	}
	pointer := m.addressOf(now, now.Offset, now.Count())
	switch name {
	case "ctypes":
		return fields{"data": pointer}.value(), true
	case "__array_interface__":
		d := m.NewDict()
		d.SetNamed(m.Thread, "data", interp.Tuple{pointer, interp.Bool(now.ReadOnly)})
		d.SetNamed(m.Thread, "shape", ops.TupleOf(now.Shape()))
		if d.SetNamed(m.Thread, "strides", nil); !now.Contiguous(m.Env) {
			d.SetNamed(m.Thread, "strides", ops.TupleOf(now.ByteStrides()))
		}
		return d, true
	}
	return m.baseOf(t), true
}

// setShape is a.shape = shape, which never copies.
func (m *machine) setShape(t *tensor, shape Value) {
	args := append(interp.Positional(t, shape), ops.Arg{Keyword: "copy", Value: interp.Bool(false)})
	thrown := m.Catch(interp.ValueError, func() { m.becomeView(t, m.callOp(catalog.Find(ops.NumPy, "reshape", ops.Method), args, ops.AsMethod)) })
	if thrown == nil {
		return
	}
	if failure, ok := thrown.Detail.(*graph.Failure); ok && failure.Why.Code == ops.CannotMerge {
		m.reject(failure, interp.AttributeError)
	}
	panic(thrown)
}

// flags is a NumPy array's flags attribute.
type flags struct{ of *tensor }

func (*flags) TypeName() string { return "flagsobj" }
func (*flags) String() string   { return "<flags>" }

// Attr implements interp.HasAttrs.
func (f *flags) Attr(th *interp.Thread, name string) (Value, bool) {
	now, unknown := hostOf(th).inspected(f.of)
	switch name = strings.ToLower(name); {
	case name != "owndata" && name != "o":
	case unknown != nil:
		return unknown, true
	default:
		return th.Binary("is", hostOf(th).baseOf(f.of), nil), true
	}
	get := func(name string) bool {
		holds, _ := ops.Flags{Of: now}.Get(th.Env, name)
		return holds
	}
	switch name {
	case "forc":
		return interp.Bool(get("c") || get("f")), true
	case "fnc":
		return interp.Bool(!get("c") && get("f")), true
	case "writebackifcopy", "x":
		return interp.Bool(false), true
	case "aligned", "a":
		if now.WholeElements() {
			return interp.Bool(true), true
		}
		return th.NewData("where memory is allocated"), true
	}
	holds, known := ops.Flags{Of: now}.Get(th.Env, name)
	return interp.Bool(holds), known
}

// Index implements interp.Indexable.
func (f *flags) Index(th *interp.Thread, name Value) Value { return th.Attr(f, th.Text(name)) }

// SetAttr implements interp.HasSetAttr.
func (f *flags) SetAttr(th *interp.Thread, name string, v Value) {
	if !strings.EqualFold(name, "writeable") || th.Truth(v) && f.of.now().ReadOnly && !f.of.ownsData {
		th.Refuse("tlayout cannot set this flag")
	}
	changed := *f.of.now()
	changed.ReadOnly = !th.Truth(v)
	hostOf(th).replace(f.of, &changed)
}

// Show implements interp.Shown.
func (f *flags) Show(th *interp.Thread, _ bool) string {
	var text strings.Builder
	for name := range strings.FieldsSeq("C_CONTIGUOUS F_CONTIGUOUS OWNDATA WRITEABLE ALIGNED WRITEBACKIFCOPY") {
		fmt.Fprintf(&text, "  %s : %s\n", name, th.Str(th.Attr(f, name)))
	}
	return text.String()
}
