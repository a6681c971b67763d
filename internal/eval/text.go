package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// invoke fills in an op's invocation, with the text and place of what the user's code is doing.
func (m *machine) invoke(in *invocation, op *ops.Op, args []ops.Arg, spelling ops.Spelling) {
	*in = invocation{}
	in.Op, in.Args, in.Spelling, in.NoGrad, in.Place, in.Module = op, args, spelling, m.noGrad, m.here(), m.path()
	if m.Frame().Module.IsLibrary {
		for i := range args {
			args[i].Span = diag.Span{} // it lies in another text
		}
	}
	if !m.inLayer {
		m.describe(in, m.Site())
	}
}

// describe narrows an invocation's place to the part of an expression that is the op, and words it.
func (m *machine) describe(in *invocation, site *interp.Frame) {
	source, span := site.Source, &in.Place.Span
	switch e := site.Node.(type) {
	case *syntax.Call:
		callee, isMethod := e.Callee.(*syntax.Attribute)
		if isMethod && in.Spelling == ops.AsMethod && in.Op.Forms&ops.Method != 0 && site == m.Frame() && (strings.HasPrefix(callee.Name.Text, in.Op.Called()) || callee.Name.Text == "type") &&
			!strings.HasSuffix(syntax.Dotted(callee.Of), "Tensor") {
			*span, in.receiver = callee.Name.Span.To(e.Span), callee.Of.Where()
		} else if in.Op.Forms != ops.Builtin || in.Op.Name() == ops.FromNumPy {
			in.Text = callText(source, e)
			return
		}
	case *syntax.Attribute:
		*span = e.Name.Span
	case *syntax.Subscript:
		*span = e.Brackets
	case *syntax.Unary:
		in.Text = e.Op + operandText(source, e.Operand)
		return
	case *syntax.Binary:
		between := diag.Span{Start: e.Left.Where().End, End: e.Right.Where().Start}
		span.Start = between.Start + max(strings.Index(source.Slice(between), e.Op), 0)
		in.Text = operandText(source, e.Left) + " " + e.Op + " " + operandText(source, e.Right)
		return
	}
	in.Text = textOf(source, *span)
}

// callText is a function call's text, with a long first argument left out.
func callText(source *diag.Source, e *syntax.Call) string {
	if len(e.Args) > 0 {
		first := e.Args[0].Value
		if !syntax.Is[*syntax.Tuple](first) && operandText(source, first) == "…" {
			before, after := diag.Span{Start: e.Span.Start, End: first.Where().Start}, diag.Span{Start: first.Where().End, End: e.Span.End}
			return textOf(source, before) + "…" + textOf(source, after)
		}
	}
	return textOf(source, e.Span)
}

// operandText returns an operand's text, or … if that is long, since its own steps show it.
func operandText(source *diag.Source, e syntax.Expr) string {
	const longest = 24
	if span := e.Where(); span.End-span.Start <= longest {
		return textOf(source, span)
	}
	return "…"
}

// textOf returns a span's text on one line.
func textOf(source *diag.Source, span diag.Span) string {
	text := source.Slice(span)
	if strings.IndexByte(text, '\n') < 0 && strings.IndexByte(text, '\t') < 0 {
		return text
	}
	const longest = 2000 // a step in a loop is worded each time round
	var words []string
	for line := range strings.Lines(strings.ToValidUTF8(text[:min(len(text), longest)], "")) {
		code, _, _ := strings.Cut(line, "#")
		words = append(words, strings.Fields(strings.TrimSuffix(strings.TrimSpace(code), `\`))...)
	}
	text = strings.Join(words, " ")
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "( ", "("), ", )", ")"), " )", ")")
}
