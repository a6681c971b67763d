package eval

import (
	"fmt"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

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
