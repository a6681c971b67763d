package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

func (m *machine) runChain(chain *syntax.Chain) (*ops.Tensor, error) {
	t, err := m.runSource(&chain.Source)
	for i := 0; i < len(chain.Stages) && err == nil; i++ {
		if stage := &chain.Stages[i]; stage.Rules != nil {
			m.assert(stage.Rules, t)
		} else if i+1 < len(chain.Stages) && chain.Stages[i+1].Attached && hasOutputs(t.Framework, stage.Name) {
			i++
			t, err = m.runStage(withPick(stage, &chain.Stages[i]), t)
		} else {
			t, err = m.runStage(stage, t)
		}
	}
	return t, err
}

func hasOutputs(framework ops.Framework, name string) bool {
	op, err := catalog.ForChain(framework, name, false)
	return err == nil && op.Outputs != nil
}

// withPick joins the stages of chunk(2)[1]. As in Python, the subscript picks one of the outputs.
func withPick(stage, subscript *syntax.Stage) *syntax.Stage {
	joined := *stage
	joined.Span = stage.Span.To(subscript.Span)
	joined.Args = append(slices.Clip(stage.Args), syntax.Arg{Keyword: "pick", Value: subscript.Args[0].Value})
	return &joined
}

func (m *machine) runSource(source *syntax.Stage) (*ops.Tensor, error) {
	first := source.Args[0].Value
	if stored, ok := first.(*syntax.Stored); ok {
		return m.load(stored)
	}
	if name, ok := first.(*syntax.Name); ok && !m.isBound(name.Text, "") {
		if err := syntax.AmbiguousCross(name.Text); err != nil {
			return nil, err.At(name.Span)
		}
	}
	m.declaring, m.inShape = true, true
	shape, err := m.evaluate(first)
	m.declaring, m.inShape = false, false
	if t, isTensor := shape.(*ops.Tensor); err != nil || isTensor && len(source.Args) == 1 {
		return t, err
	}
	t, err := m.applyStage(ops.Source(m.options.Framework), ops.Arg{Value: shape, Span: first.Where()}, source.Args[1:], source.Span)
	if err != nil {
		return nil, m.explainMissingPipe(source, err)
	}
	return t, nil
}

// explainMissingPipe improves the error for "3x4 T", where an op stands in a dtype's place.
func (m *machine) explainMissingPipe(source *syntax.Stage, err error) error {
	fault, ok := errors.AsType[*diag.Error](err)
	for _, arg := range source.Args[1:] {
		if name, isName := arg.Value.(*syntax.Name); ok && isName && name.Span == fault.Span && fault.Kind == diag.Syntax && catalog.Exists(name.Text) {
			return diag.Errorf(diag.Syntax, "%s is an op", name.Text).WithHint("put a | before it").At(name.Span)
		}
	}
	return err
}

func (m *machine) load(stored *syntax.Stored) (*ops.Tensor, error) {
	if m.options.Load == nil {
		return nil, diag.Errorf(diag.Unsupported, "a stored tensor cannot be read here").At(stored.Span)
	}
	t, err := m.options.Load(stored.Path, stored.Name)
	if err != nil {
		return nil, graph.FailureIn(m.current, err, stored.Span)
	}
	return m.Add(graph.Step{Result: ops.Result{Tensor: t, Effect: ops.Input}, Text: m.textOf(stored.Span), Place: m.placeOf(stored.Span)})
}

func (m *machine) runStage(stage *syntax.Stage, input *ops.Tensor) (*ops.Tensor, error) {
	pattern := false
	if len(stage.Args) > 0 {
		_, pattern = stage.Args[0].Value.(*syntax.String)
	}
	op, err := catalog.ForChain(input.Framework, stage.Name, pattern)
	if err != nil {
		return nil, err.At(stage.Span)
	}
	return m.applyStage(op, ops.Arg{Value: input}, stage.Args, stage.Span)
}

func (m *machine) applyStage(op *ops.Op, first ops.Arg, rest []syntax.Arg, span diag.Span) (*ops.Tensor, error) {
	args := append(make([]ops.Arg, 0, 1+len(rest)), first)
	for i, arg := range rest {
		if literal, ok := arg.Value.(*syntax.Int); ok { // fast path for most arguments
			args = append(args, ops.Arg{Keyword: arg.Keyword, Value: integer(literal.Value), Span: literal.Span})
			continue
		}
		if name, ok := arg.Value.(*syntax.Name); ok && !m.isBound(name.Text, arg.Keyword) && op.TakesWord(arg.Keyword, name.Text) {
			args = append(args, ops.Arg{Keyword: arg.Keyword, Value: ops.Str(name.Text), Span: name.Span})
			continue
		}
		var err error
		if args, err = m.appendArguments(args, rest[i:i+1], op); err != nil {
			return nil, suggestWord(err, op, arg)
		}
	}
	value, err := m.apply(invoke(op, args, ops.AsChain, m.textOf(span), span))
	t, isTensor := value.(*ops.Tensor)
	if err == nil && !isTensor {
		err = diag.Errorf(diag.Unsupported, "%s does not return a tensor, so it cannot be a step of a chain", op.Name()).At(span)
	}
	return t, err
}

// isBound reports whether a bare word has a value. In order=C or order=F, the letter never means a size of that name.
func (m *machine) isBound(word, keyword string) bool {
	_, isVariable := m.variables[word]
	_, isConstant := constant(word)
	return isConstant || keyword != "order" && (isVariable || slices.Contains(m.Env.Names(), word))
}

// suggestWord turns "flaot16 has no value" into "did you mean float16?".
func suggestWord(err error, op *ops.Op, arg syntax.Arg) error {
	name, isName := arg.Value.(*syntax.Name)
	fault, isFault := errors.AsType[*diag.Error](err)
	switch {
	case !isName || !isFault:
	case catalog.Exists(name.Text) && len(name.Text) > 1:
		fault.WithHint("if you mean the op, put a | before it")
	case len(name.Text) > 3:
		fault.Suggesting(name.Text, op.Words())
	}
	return err
}

// textOf returns a span's text on one line.
func (m *machine) textOf(span diag.Span) string {
	text := m.current.Slice(span)
	if !strings.Contains(text, "\n") && !strings.Contains(text, "\t") {
		return text
	}
	var words []string
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "#")
		words = append(words, strings.Fields(strings.TrimSuffix(strings.TrimSpace(code), `\`))...)
	}
	return strings.NewReplacer("( ", "(", ", )", ")", " )", ")").Replace(strings.Join(words, " "))
}
