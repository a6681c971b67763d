package interp

import (
	"slices"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/syntax"
)

// Operator has the names of an operator's methods.
type Operator struct{ Method, Reflected, InPlace string }

// OperatorOf describes an operator as HasOperators writes it.
func OperatorOf(op string) Operator { return operators()[op] }

var operators = sync.OnceValue(func() map[string]Operator {
	table := map[string]Operator{
		"-x": {Method: "__neg__"}, "+x": {Method: "__pos__"}, "~x": {Method: "__invert__"},
		"==": {"__eq__", "__eq__", ""}, "<": {"__lt__", "__gt__", ""}, "<=": {"__le__", "__ge__", ""},
		"!=": {"__ne__", "__ne__", ""}, ">": {"__gt__", "__lt__", ""}, ">=": {"__ge__", "__le__", ""},
	}
	for op, name := range map[string]string{
		"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
		"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
	} {
		table[op] = Operator{"__" + name + "__", "__r" + name + "__", "__i" + name + "__"}
	}
	return table
})

func (th *Thread) unary(e *syntax.Unary) Value {
	v := th.Eval(e.Operand)
	if th.frame.Node = e; e.Op != "not" {
		return th.Unary(e.Op, v)
	}
	holds, unknown := th.Decide(v)
	if unknown != nil {
		return unknown.Derived()
	}
	return Bool(!holds)
}

// Unary applies -, + or ~.
func (th *Thread) Unary(op string, v Value) Value {
	switch v := v.(type) {
	case Int:
		if op == "-" {
			return th.checked(v.Neg())
		}
	case *Unknown:
		return v.Derived()
	case HasOperators:
		if result, ok := v.Operate(th, op+"x", v.(Value), nil); ok {
			return result
		}
	}
	if result, found := th.Special(v, OperatorOf(op+"x").Method); found {
		return result
	}
	if v = th.Base(v); !IsNumber(v) {
		th.Mismatch("a %s has no operator "+op, v)
	}
	switch f, isFloat := v.(Float); {
	case op == "~":
		return th.Binary("-", IntOf(-1), th.Int(v))
	case isFloat && op == "-":
		return -f
	case isFloat:
		return f
	}
	return th.Binary(op, IntOf(0), v)
}

func (th *Thread) binary(e *syntax.Binary) Value {
	left := th.Eval(e.Left)
	if e.Op == "and" || e.Op == "or" {
		return th.shortCircuit(left, e.Left, e.Op == "or", func() Value { return th.Eval(e.Right) })
	}
	right := th.Eval(e.Right)
	th.frame.Node = e
	return th.Binary(e.Op, left, right)
}

// comparisons evaluates a < b <= c. As in Python, b is evaluated once, and c only if a < b.
func (th *Thread) comparisons(left Value, links []*syntax.Binary) (result Value) {
	right := th.Eval(links[0].Right)
	th.frame.Node = links[0]
	if result = th.Binary(links[0].Op, left, right); len(links) > 1 {
		th.Nested(func() {
			result = th.shortCircuit(result, links[0], false, func() Value { return th.comparisons(right, links[1:]) })
		})
	}
	return result
}

// InPlace is left op= right, and returns what to store.
func (th *Thread) InPlace(op string, left, right Value) Value {
	if own, ok := left.(HasOperators); ok {
		if result, ok := own.Operate(th, op+"=", left, right); ok {
			return result
		}
	}
	if hasOperatorMethods(left) {
		if result, ok := th.operatorMethod(left, OperatorOf(op).InPlace, right); ok {
			return result
		}
	}
	list, isList := th.Base(left).(*List)
	if !isList || op != "+" && op != "*" || derives(ClassOf(right), "ndarray") {
		return th.Binary(op, left, right)
	}
	// A list changes only if the other operand, as an array does, has no operator of its own for it.
	if op == "*" || Is[*List](left) {
		if result, ok := th.operatorMethod(right, OperatorOf(op).Reflected, left); ok {
			return result
		}
	}
	if op == "+" {
		list.Extend(th, right)
	} else {
		list.Edit(th)
		list.Items = th.repeat(list.Items, right)
	}
	return left
}

// Binary applies any binary operator but "and" and "or".
func (th *Thread) Binary(op string, left, right Value) Value {
	th.Spend(1)
	switch op {
	case "is", "is not":
		return negatedIf(op != "is", th.Identical(left, right))
	case "in", "not in":
		return negatedIf(op != "in", th.OrUnknown(func() Value { return th.contains(right, left) }))
	}
	if IsNumber(left) && IsNumber(right) {
		return th.arithmetic(op, left, right)
	}
	for _, operand := range [...]Value{left, right} {
		if own, ok := operand.(HasOperators); ok {
			if result, ok := own.Operate(th, op, left, right); ok {
				return result
			}
		}
	}
	if Is[*Unknown](left) || Is[*Unknown](right) && (op != "%" || !Is[Str](left)) {
		return th.operateOnUnknown(op, left, right)
	}
	if result, ok := th.operateByMethod(op, left, right); ok {
		return result
	}
	if isComparison(op) {
		return th.OrUnknown(func() Value { return th.compare(op, th.Base(left), th.Base(right)) })
	}
	return th.combine(op, th.Base(left), th.Base(right))
}

func negatedIf(negate bool, v Value) Value {
	if holds, known := v.(Bool); known && negate {
		return !holds
	}
	return v
}

// operateOnUnknown keeps the text of a string that is only partly known, so that it can still be printed.
func (th *Thread) operateOnUnknown(op string, left, right Value) Value {
	isText := func(v Value) bool { return Is[Str](v) || Is[*Unknown](v) && v.(*Unknown).Text != "" }
	if op == "+" && isText(left) && isText(right) && (Is[Str](left) || Is[Str](right)) {
		return th.Worded(func() string { return th.Str(left) + th.Str(right) })
	}
	unknown, ok := left.(*Unknown)
	if other, both := right.(*Unknown); !ok || both && unknown.Data {
		unknown = other
	}
	return unknown.Derived()
}

// operateByMethod tries the left operand's method, and the right one's reflected method.
func (th *Thread) operateByMethod(op string, left, right Value) (Value, bool) {
	if !hasOperatorMethods(left) && !hasOperatorMethods(right) && (op != "%" || !Is[Str](left)) {
		return nil, false
	}
	name, reflected := OperatorOf(op).Method, OperatorOf(op).Reflected
	// A subclass on the right goes first, so that it can override its base.
	ours, theirs := ClassOf(left), ClassOf(right)
	inherited, _ := ours.Override(reflected)
	own, defined := theirs.Override(reflected)
	rightFirst := defined && ours != theirs && theirs.Derives(ours) && (isComparison(op) || th.identityOf(own) != th.identityOf(inherited))
	// The right one has no say if it is of the left one's class, or if the left one's builtin number takes it.
	leftAlone := ours == theirs && !isComparison(op) ||
		!rightFirst && (ours.Derives(IntType) || ours.Derives(FloatType)) && theirs.Derives(IntType)
	for _, isRight := range [...]bool{rightFirst, !rightFirst} {
		v, method, other := left, name, right
		if isRight && leftAlone {
			break
		} else if isRight {
			v, method, other = right, reflected, left
		}
		if result, ok := th.operatorMethod(v, method, other); ok {
			return result, true
		}
	}
	if op == "!=" {
		if equal, ok := th.operateByMethod("==", left, right); ok {
			return th.OrUnknown(func() Value { return Bool(!th.Truth(equal)) }), true
		}
	}
	return nil, false
}

func hasOperatorMethods(v Value) bool {
	return Is[*Object](v) || Is[*Class](v) || Is[*Set](v) || Is[*Dict](v)
}

// operatorMethod calls an operator's method. The library has those of sets, dicts and classes, and % on strings.
func (th *Thread) operatorMethod(v Value, name string, other Value) (Value, bool) {
	result, found := th.Special(v, name, other)
	if base := th.Base(v); !found && (Is[*Set](base) || (Is[*Dict](base) || Is[*Class](base)) && strings.HasSuffix(name, "or__") ||
		Is[Str](base) && name == "__mod__") {
		var method Value
		if method, found = th.Lookup(ClassOf(base).MRO(), name); found {
			result = th.CallWith(method, v, other)
		}
	}
	return result, found && !Is[NotImplemented](result)
}

// combine applies an arithmetic operator to builtin values.
func (th *Thread) combine(op string, left, right Value) Value {
	if IsNumber(left) && IsNumber(right) {
		return th.arithmetic(op, left, right)
	}
	if op == "*" && IsNumber(left) {
		left, right = right, left
	}
	switch a := left.(type) {
	case Str:
		if b, ok := right.(Str); ok && op == "+" {
			th.SpendOnText(len(a) + len(b))
			return a + b
		} else if op == "*" {
			return Str(th.RepeatText(string(a), th.GoInt(right)))
		}
	case Tuple:
		if b, ok := right.(Tuple); ok && op == "+" {
			th.SpendOnItems(len(a) + len(b))
			return slices.Concat(a, b)
		} else if op == "*" {
			return Tuple(th.repeat(a, right))
		}
	case *List:
		if b, ok := right.(*List); ok && op == "+" {
			return th.NewList(slices.Concat(a.Items, b.Items))
		} else if op == "*" {
			return th.NewList(th.repeat(a.Items, right))
		}
	}
	if op == "+" && (Is[Tuple](left) && Is[*List](right) || Is[*List](left) && Is[Tuple](right)) {
		th.Raise(TypeError, "a tuple and a list cannot be added; convert one with tuple(…) or list(…)")
	}
	th.Mismatch("a %s and a %s have no operator "+strings.ReplaceAll(op, "%", "%%"), left, right)
	return nil
}

func (th *Thread) repeat(items []Value, times Value) []Value {
	count := min(max(th.GoInt(times), 0), MaxItems+1)
	th.SpendOnItems(len(items) * count)
	return slices.Repeat(items, count)
}

// RepeatText is text * times.
func (th *Thread) RepeatText(text string, times int) string {
	times = min(max(times, 0), syntax.MaxText+1)
	th.SpendOnText(len(text) * times)
	return strings.Repeat(text, times)
}
