package ops

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/syntax"
)

// stageOf writes a chain's stage from an op's name and the arguments after its input.
func stageOf(name string, args ...Arg) string {
	if name == syntax.IndexOp {
		return Subscript(args[0].Value)
	}
	words, needsCommas := make([]string, len(args)), false
	for i, arg := range args {
		words[i] = Repr(arg.Value)
		needsCommas = needsCommas || Is[dim.Dim](arg.Value) && strings.ContainsAny(words[i], " (")
		if order, ok := arg.Value.(Str); ok && arg.Keyword == "order" {
			words[i] = string(order)
		}
		if dtype, ok := arg.Value.(layout.DType); ok && dtype.Described() {
			words[i] = dtype.Description().Literal(true)
		}
		if arg.Keyword != "" {
			words[i] = arg.Keyword + "=" + words[i]
		}
	}
	if needsCommas {
		return name + "(" + strings.Join(words, ", ") + ")"
	}
	return strings.Join(append([]string{name}, words...), " ")
}

// Subscript writes an index in brackets, as Python does.
func Subscript(index Value) string {
	if items, isTuple := index.(Tuple); isTuple && len(items) > 0 {
		if len(items) == 1 && Is[Tuple](items[0]) {
			return "[" + joinRepr(items) + ",]"
		}
		return "[" + joinRepr(items) + "]"
	}
	return "[" + Repr(index) + "]"
}

// SourceStage writes the source of a chain that has this layout. It reports false if a stride or the offset is no
// whole number of elements.
func SourceStage(framework Framework, l layout.Layout) (string, bool) {
	text := Shape(l.Shape()).String()
	if l.Rank() > 0 && len(l.Count().Names()) == 0 && Every(TupleOf(l.Shape()), IsConstantInt) {
		text = strings.ReplaceAll(joinRepr(TupleOf(l.Shape())), ", ", "x")
	}
	if l.DType.Described() {
		text += " " + l.DType.Description().Literal(true)
	} else if l.DType != framework.DefaultDType() {
		text += " " + l.DType.String()
	}
	strides, _ := l.Strides()
	offset, _ := l.InElements(l.Offset)
	if !isDefault(l) {
		text += " strides=" + Shape(strides).String()
	}
	if !dim.Identical(offset, dim.Of(0)) {
		text += " offset=" + strings.ReplaceAll(offset.String(), " ", "")
	}
	return text, l.WholeElements()
}

// SourcePython writes the Python that makes a tensor with this layout, which has no names. It reports false for a NumPy
// array that is not contiguous.
func SourcePython(framework Framework, l layout.Layout) (string, bool) {
	module := Function.prefix(framework)
	empty := func(shape ...dim.Dim) string {
		return fmt.Sprintf("%sempty(%v, dtype=%s%v)", module, Shape(shape), module, l.DType)
	}
	if l.DType.Described() {
		return "", false
	}
	if isDefault(l) && dim.Identical(l.Offset, dim.Of(0)) {
		return empty(l.Shape()...), true
	}
	_, end := l.Extent(nil)
	strides, _ := l.Strides()
	item := l.ItemSize()
	return fmt.Sprintf("%s.as_strided(%v, %v, %v)", empty(end.FloorDiv(item)), Shape(l.Shape()), Shape(strides), l.Offset.FloorDiv(item)), framework == Torch
}

// isDefault reports whether a layout has the strides of a new tensor.
func isDefault(l layout.Layout) bool {
	packed := layout.PackedWithZeroStrides(l.Shape(), l.DType, layout.RowMajor(l.Rank()))
	return slices.EqualFunc(l.ByteStrides(), packed.ByteStrides(), dim.Identical)
}

// Spelled is a call written as a chain's stage and as Python.
type Spelled struct {
	Stage string // empty if a chain cannot say it, as for an operator or a second tensor
	// Python is the text before, between and after the Tensors.
	Python   []string
	Tensors  []*Tensor
	Operator bool // the Python needs parentheses to be an operand
}

func (s *Spelled) write(text string) { s.Python[len(s.Python)-1] += text }

// writeValue reports false for a value that Python has no literal for, and that is no step's tensor either.
func (s *Spelled) writeValue(framework Framework, v Value) bool {
	if t, ok := v.(*Tensor); ok {
		s.Python, s.Tensors = append(s.Python, ""), append(s.Tensors, t)
		return t.Step != Unnumbered
	}
	if dtype, ok := v.(layout.DType); ok && dtype.Described() {
		s.write("np.dtype(" + dtype.Description().Literal(true) + ")")
		return true
	}
	if Is[layout.DType](v) || Is[MemoryFormat](v) {
		s.write(Function.prefix(framework))
	}
	s.write(Repr(v))
	return isLiteral(v)
}

// Spell writes a call out with the values of its arguments, of which the first is the input. It reports false if the
// call is not one expression in Python, or if it uses a size from data, for which the program has no name.
func (op *Op) Spell(env *dim.Env, args []Arg) (Spelled, bool) {
	if slices.ContainsFunc(args, func(arg Arg) bool { return usesDataSize(env, arg.Value) }) {
		return Spelled{}, false
	}
	s := Spelled{Python: []string{""}, Operator: op.Forms == Builtin && op.Copies == Computes}
	if s.Operator {
		written := s.writeOperator(op, args)
		return s, written
	}
	c, err := op.Bind(env, args, AsChain)
	if err != nil || c.X == nil || c.outs != nil || !op.InChains() {
		return Spelled{}, false
	}
	if op.StandsFor != nil {
		method, argument := op.StandsFor(c)
		return op.catalog.Find(op.Framework, method, Method).Spell(env, []Arg{args[0], {Value: argument}})
	}
	written := s.writeCall(c)
	if len(s.Tensors) == 1 {
		s.Stage = c.stage()
	}
	return s, written
}

// nameToWrite returns the name to write. Functions that treat layouts alike share a row, as exp and log do.
func (op *Op) nameToWrite() string {
	if op.Copies == Computes {
		return op.Called()
	}
	return op.Name()
}

func (c *Call) stage() string {
	// A chain may mean another op of this name, with other defaults or other parameters.
	name := c.Op.nameToWrite()
	inChains, err := c.Op.catalog.ForChain(c.Op.Framework, name, c.Op.Forms == Einops)
	if err != nil {
		return ""
	}
	isOther := inChains.Signature != c.Op.Signature
	args := c.written(true, isOther)
	if isOther {
		if _, err := inChains.Bind(c.Env, slices.Concat([]Arg{{Value: c.X}}, args), AsChain); err != nil {
			return ""
		}
	}
	return stageOf(name, args...)
}

// written lists the arguments after the input, without those at their defaults unless everything is asked for.
// With spread, a list that Python takes as separate arguments is given so.
func (c *Call) written(spread, everything bool) []Arg {
	var args []Arg
	positional := true
	for i, p := range c.params[1:] {
		value := c.values[i+1]
		items, _ := Items(value)
		isOmitted := value == nil && !(p.takesNone && p.defaultText != "None" && c.given.has(i+1))
		switch {
		case p.kind == lengthsKind:
			args = append(args, c.Lengths...)
		case p.optional && (isOmitted || !everything && value != nil && Equal(value, p.defaultValue)):
			positional = false
		case !positional || p.keywordOnly || p.optional && (p.kind.isWord() || p.kind.isFlag()):
			args, positional = append(args, Arg{Keyword: p.keyword(), Value: value}), false
		case p.variadic && spread && len(items) > 0:
			for _, item := range items {
				args = append(args, Arg{Value: item})
			}
		default:
			args = append(args, Arg{Value: value})
		}
		positional = positional && !p.variadic
	}
	return args
}

func isLiteral(v Value) bool {
	if f, ok := v.(Float); ok {
		return !math.IsNaN(float64(f)) && !math.IsInf(float64(f), 0)
	}
	items, _ := Items(v)
	return !Is[*Tensor](v) && Every(items, isLiteral)
}

func (s *Spelled) writeOperator(op *Op, args []Arg) bool {
	if symbol, isUnary := strings.CutSuffix(op.Name(), "x"); isUnary {
		s.write(symbol)
		return s.writeValue(op.Framework, args[0].Value)
	}
	operand := func(v Value) bool {
		if number, known := AsFloat(v); known && number < 0 { // -2 ** x is -(2 ** x)
			s.write("(")
			defer s.write(")")
		}
		return s.writeValue(op.Framework, v)
	}
	left := operand(args[0].Value)
	s.write(" " + op.Name() + " ")
	return operand(args[1].Value) && left && len(args) == 2
}

// writeCall reports false if the op has no form that is one expression, or if Python would refuse arguments that a
// chain takes.
func (s *Spelled) writeCall(c *Call) bool {
	name, forms, framework := c.Op.nameToWrite(), c.Op.Forms, c.Op.Framework
	around := func(before, after string) bool {
		s.write(before)
		ofStep := s.writeValue(framework, c.X)
		s.write(after)
		return ofStep
	}
	switch {
	case name == syntax.IndexOp:
		return around("", Subscript(c.Value("index"))) && isLiteral(c.Value("index"))
	case name == FromNumPy:
		return around("torch."+name+"(", ")")
	case c.Op.GivesNone:
		return false
	case forms&Attribute != 0:
		return around("", "."+name)
	}
	functions := [...]Form{Functional, Function, Linalg, FFT, Special, Tricks, Einops}
	function := slices.IndexFunc(functions[:], func(form Form) bool { return forms&form != 0 })
	spelling, separator, written := AsMethod, "", false
	if forms&Method != 0 {
		written = around("", "."+name+"(")
	} else if function >= 0 {
		spelling, separator, written = AsFunction, ", ", around(functions[function].prefix(framework)+name+"(", "")
	}
	args := c.written(spelling == AsMethod, false)
	for _, arg := range args {
		if arg.Keyword == "pick" {
			continue
		}
		if s.write(separator); arg.Keyword != "" {
			s.write(arg.Keyword + "=")
		}
		separator, written = ", ", s.writeValue(framework, arg.Value) && written
	}
	s.write(")" + c.pickedOutput())
	_, err := c.Op.Bind(c.Env, slices.Concat([]Arg{{Value: c.X}}, args), spelling)
	return written && err == nil
}

// pickedOutput returns the subscript that takes one of an op's several results.
func (c *Call) pickedOutput() string {
	if c.Op.Outputs == nil {
		return ""
	}
	if _, several, _ := c.Op.Outputs(c); !several {
		return ""
	}
	return Subscript(c.Size("pick"))
}
