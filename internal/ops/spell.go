package ops

import (
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Stage writes a chain's stage from an op's name and the arguments after its input.
func Stage(name string, args ...Arg) string {
	if name == syntax.IndexOp {
		return subscript(args[0].Value)
	}
	words, needsCommas := make([]string, len(args)), false
	for i, arg := range args {
		words[i] = Repr(arg.Value)
		needsCommas = needsCommas || Is[dim.Dim](arg.Value) && strings.ContainsAny(words[i], " (")
		if order, ok := arg.Value.(Str); ok && arg.Keyword == "order" {
			words[i] = string(order)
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

func subscript(index Value) string {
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
	if l.DType != framework.DefaultDType() {
		text += " " + l.DType.String()
	}
	strides, wholeStrides := l.Strides()
	offset, wholeOffset := l.InElements(l.Offset)
	packed := layout.PackedWithZeroStrides(l.Shape(), l.DType, layout.RowMajor(l.Rank()))
	if !slices.EqualFunc(l.ByteStrides(), packed.ByteStrides(), dim.Identical) {
		text += " strides=" + Shape(strides).String()
	}
	if !dim.Identical(offset, dim.Of(0)) {
		text += " offset=" + strings.ReplaceAll(offset.String(), " ", "")
	}
	return text, wholeStrides && wholeOffset
}

// Spelled is a call of an op on one tensor, written as a chain's stage and as the Python around that tensor.
type Spelled struct {
	Stage         string
	Before, After string
}

// Spell writes a call out with the values of its arguments, of which the first is the input. It reports false if a
// chain cannot say it, as when it takes a second tensor.
func (op *Op) Spell(env *dim.Env, args []Arg) (Spelled, bool) {
	c, err := op.Bind(env, args, AsChain)
	if err != nil || c.X == nil || !op.InChains() {
		return Spelled{}, false
	}
	if op.StandsFor != nil {
		method, argument := op.StandsFor(c)
		return op.catalog.Find(op.Framework, method, Method).Spell(env, []Arg{args[0], {Value: argument}})
	}
	if op.Forms == Einops {
		c.Scope = lengthsRecorder{c}
		if _, err := c.Run(); err != nil {
			return Spelled{}, false
		}
	}
	// A chain may mean another op of this name, with other defaults or other parameters.
	inChains, _ := op.catalog.ForChain(op.Framework, op.Name(), op.Forms == Einops)
	isOther := inChains != nil && inChains.Signature != op.Signature
	spread := c.written(true, isOther)
	if isOther {
		if _, err := inChains.Bind(env, slices.Concat(args[:1], spread), AsChain); err != nil {
			return Spelled{}, false
		}
	}
	if slices.ContainsFunc(spread, func(arg Arg) bool { return !isLiteral(arg.Value) }) {
		return Spelled{}, false
	}
	spelled := Spelled{Stage: Stage(op.Name(), spread...)}
	spelled.Before, spelled.After = c.python()
	return spelled, spelled.After != ""
}

// lengthsRecorder lends named sizes to an einops pattern and notes them as arguments, which einops itself needs.
type lengthsRecorder struct{ *Call }

func (r lengthsRecorder) SizeNamed(name string, _ bool) (dim.Dim, bool) {
	if !slices.Contains(r.Env.Names(), name) {
		return dim.Dim{}, false
	}
	r.Lengths = append(r.Lengths, Arg{Keyword: name, Value: r.Env.Name(name)})
	return r.Env.Name(name), true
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
	return !Is[*Tensor](v) && !Is[*Module](v) && Every(items, isLiteral)
}

// python returns the text before and after the input. Both are empty if the op has no form that is one expression, or
// if Python would refuse arguments that a chain takes.
func (c *Call) python() (before, after string) {
	name, forms := c.Op.Name(), c.Op.Forms
	switch {
	case name == syntax.IndexOp:
		return "", subscript(c.Value("index"))
	case name == FromNumPy:
		return "torch." + name + "(", ")"
	case c.Op.GivesNone:
		return "", ""
	case forms&Attribute != 0:
		return "", "." + name
	}
	spelling := AsFunction
	if forms&Method != 0 {
		spelling = AsMethod
	}
	args := c.written(spelling == AsMethod, false)
	if _, err := c.Op.Bind(c.Env, slices.Concat([]Arg{{Value: c.X}}, args), spelling); err != nil {
		return "", ""
	}
	var words []string
	for _, arg := range args {
		if arg.Keyword != "pick" {
			words = append(words, c.pythonArgument(arg))
		}
	}
	end := ")" + c.pickedOutput()
	if spelling == AsMethod {
		return "", "." + name + "(" + strings.Join(words, ", ") + end
	}
	for _, form := range [...]Form{Functional, Function, Linalg, Tricks, Einops} {
		if forms&form != 0 {
			return form.prefix(c.Op.Framework) + name + "(", strings.Join(append([]string{""}, words...), ", ") + end
		}
	}
	return "", ""
}

func (c *Call) pythonArgument(arg Arg) string {
	text := Repr(arg.Value)
	if Is[layout.DType](arg.Value) || Is[MemoryFormat](arg.Value) {
		text = Function.prefix(c.Op.Framework) + text
	}
	if arg.Keyword != "" {
		text = arg.Keyword + "=" + text
	}
	return text
}

// pickedOutput returns the subscript that takes one of an op's several results.
func (c *Call) pickedOutput() string {
	if c.Op.Outputs == nil {
		return ""
	}
	if _, several, _ := c.Op.Outputs(c); !several {
		return ""
	}
	return subscript(c.Size("pick"))
}
