package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// runChain returns a rejection and does not raise it, because unwinding the stack takes as long as a step.
func (m *machine) runChain(chain *syntax.Chain) (*ops.Tensor, *graph.Failure) {
	source, rejection := m.runSource(&chain.Source)
	if rejection != nil {
		return nil, rejection
	}
	return m.runStages(source, chain.Stages)
}

func (m *machine) orRaise(t *ops.Tensor, rejection *graph.Failure) *ops.Tensor {
	if rejection != nil {
		m.raising(rejection)
	}
	return t
}

// continueAsChain runs the stages that follow Python on its result.
func (m *machine) continueAsChain(stages []syntax.Stage) {
	if m.settleResult(); m.Value != "" {
		m.Stop(diag.Errorf(diag.Syntax, "this op needs a tensor before it, and gets %s", diag.Clip(m.Value)).At(stages[0].Span))
	}
	m.Result = m.orRaise(m.runStages(m.Steps[m.Result].Tensor, stages)).Step
	m.Frame().Latest = latest{step: m.Result, steps: len(m.Steps)}
}

// reading returns the program as a chain after Python if that is what it means, as x[0] | T does unless T is bound.
func reading(tree *syntax.Program, lets []syntax.Let) *syntax.Program {
	first, python := tree.AsChain.Then[0], *tree
	isOp := first.Name == syntax.IndexOp || catalog.Exists(first.Name)
	if isOp && !slices.ContainsFunc(lets, func(let syntax.Let) bool { return let.Name == first.Name }) {
		return tree.AsChain
	}
	python.AsChain = nil
	return &python
}

func (m *machine) runStages(t *ops.Tensor, stages []syntax.Stage) (_ *ops.Tensor, rejection *graph.Failure) {
	for i := 0; i < len(stages) && rejection == nil; i++ {
		if stage := &stages[i]; stage.Rules != nil {
			m.assertRules(stage.Rules, graph.Assertion{Subject: t.Step})
		} else if i+1 < len(stages) && stages[i+1].Attached && hasOutputs(t.Framework, stage.Name) {
			i++
			t, rejection = m.runStage(withPick(stage, &stages[i]), t)
		} else {
			t, rejection = m.runStage(stage, t)
		}
	}
	return t, rejection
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

func (m *machine) runSource(source *syntax.Stage) (*ops.Tensor, *graph.Failure) {
	first := source.Args[0].Value
	if stored, ok := first.(*syntax.Stored); ok {
		m.Frame().Node = stored
		return m.load(stored.Path, stored.Name), nil
	}
	if name, ok := first.(*syntax.Name); ok && !m.isBound(name.Text, "") {
		if err := syntax.AmbiguousCross(name.Text); err != nil {
			m.Stop(err.At(name.Span))
		}
	}
	shape, isLiteral := m.literalOf(first)
	if !isLiteral {
		shape = m.forOps(m.evalDeclaring(first, declaring{inShape: true}))
		m.noteBoundSizes(first)
	}
	if t, isTensor := shape.(*ops.Tensor); isTensor && len(source.Args) == 1 {
		return t, nil
	}
	return m.applyStage(ops.Source(m.options.Framework), ops.Arg{Value: shape, Span: first.Where()}, source.Args[1:], source)
}

// noteBoundSizes lets ops bring in named sizes if a shape has a name, even one that is bound to a number.
func (m *machine) noteBoundSizes(shape syntax.Expr) {
	syntax.Walk(shape, func(node syntax.Statement) bool {
		if name, ok := node.(*syntax.Name); ok {
			v, _ := m.Peek(name.Text)
			m.sizesAreNamed = m.sizesAreNamed || interp.Is[interp.Int](v)
		}
		return true
	})
}

// literalOf spares most of a chain's arguments the interpreter: integers, None and "...", and tuples, lists and slices of them.
func (m *machine) literalOf(e syntax.Expr) (Value, bool) {
	switch e := e.(type) {
	case nil: // a part of a slice
		return nil, true
	case *syntax.Int:
		return ops.Integer(e.Value), true
	case *syntax.Name:
		return nil, e.Text == "None"
	case *syntax.Ellipsis:
		return ops.Ellipsis{}, true
	case *syntax.Unary:
		if n, ok := e.Operand.(*syntax.Int); ok && e.Op == "-" {
			return ops.Integer(-n.Value), true
		}
	case *syntax.Slice:
		var parts [3]Value
		for i, part := range [...]syntax.Expr{e.Start, e.Stop, e.Step} {
			var ok bool
			if parts[i], ok = m.literalOf(part); !ok || parts[i] != nil && !ops.Is[dim.Dim](parts[i]) {
				return nil, false
			}
		}
		return ops.Slice{Start: parts[0], Stop: parts[1], Step: parts[2]}, true
	case *syntax.Tuple:
		items := m.Arena.Values.Make(len(e.Items))
		for i, item := range e.Items {
			var ok bool
			if items[i], ok = m.literalOf(item); !ok {
				return nil, false
			}
		}
		if e.List {
			return ops.List(items), true
		}
		return ops.Tuple(items), true
	}
	return nil, false
}

// load adds a tensor of a checkpoint file as a step.
func (m *machine) load(path, name string) *ops.Tensor {
	if m.options.Load == nil {
		m.Refuse("a stored tensor cannot be read here")
	}
	t, err := m.options.Load(path, name)
	if err != nil {
		m.Stop(err)
	}
	place := m.here()
	m.add(&graph.Step{Result: ops.Result{Tensor: t, Effect: ops.Input}, Text: textOf(place.Source, place.Span), Place: place})
	return t
}

func (m *machine) runStage(stage *syntax.Stage, input *ops.Tensor) (*ops.Tensor, *graph.Failure) {
	pattern := len(stage.Args) > 0 && syntax.Is[*syntax.String](stage.Args[0].Value)
	op, err := catalog.ForChain(input.Framework, stage.Name, pattern)
	if err != nil && stage.Args == nil { // "| fp16" and "| channels_last" convert
		to, _ := catalog.ForChain(input.Framework, ops.ByFramework(input.Framework, "to", "astype"), false)
		if _, isDType := ops.ParseDType(input.Framework, stage.Name); isDType || slices.Contains(to.Words(), stage.Name) {
			word := *stage
			word.Args = []syntax.Arg{{Value: &syntax.Name{Node: stage.Node, Text: stage.Name}}}
			return m.applyStage(to, ops.Arg{Value: input}, word.Args, &word)
		}
	}
	if err != nil {
		m.Stop(err.At(stage.Span))
	}
	return m.applyStage(op, ops.Arg{Value: input}, stage.Args, stage)
}

func (m *machine) applyStage(op *ops.Op, first ops.Arg, rest []syntax.Arg, stage *syntax.Stage) (*ops.Tensor, *graph.Failure) {
	args := append(m.Arena.Args.Make(1 + len(rest))[:0], first)
	for i := range rest {
		if literal, ok := m.literalOf(rest[i].Value); ok {
			args = append(args, ops.Arg{Keyword: rest[i].Keyword, Value: literal, Span: rest[i].Value.Where()})
		} else {
			args = m.appendStageArgument(args, op, rest[i])
		}
	}
	frame := m.Frame()
	frame.Node = stage
	var in invocation
	in.Op, in.Args, in.Spelling, in.NoGrad = op, args, ops.AsChain, m.noGrad
	in.Text, in.Place = textOf(frame.Source, stage.Span), graph.Place{Source: frame.Source, Span: stage.Span}
	switch err := m.attempt(&in).(type) {
	case *graph.Failure:
		return nil, err
	case *diag.Error:
		m.Stop(explainMissingPipe(stage, err))
	}
	if in.Tensor == nil {
		m.Refuse("%s does not return a tensor, so it cannot be a step of a chain", op.Name())
	}
	return in.Tensor, nil
}

func (m *machine) appendStageArgument(args []ops.Arg, op *ops.Op, arg syntax.Arg) []ops.Arg {
	span := arg.Value.Where()
	name, isName := arg.Value.(*syntax.Name)
	if isName && !m.isBound(name.Text, arg.Keyword) && op.TakesWord(arg.Keyword, name.Text) {
		return append(args, ops.Arg{Keyword: arg.Keyword, Value: ops.Str(name.Text), Span: span})
	}
	var more interp.Args
	how := declaring{never: !op.TakesSizes() || !m.sizesAreNamed && !m.inBinding}
	err := m.Run(func() {
		m.whileDeclaring(span, how, func() { more = m.Arguments(nil, []syntax.Arg{arg}) })
	})
	if stopped, ok := err.(*interp.Stopped); ok && isName {
		suggestWord(stopped.Err, op, name.Text)
	}
	if err != nil {
		panic(err)
	}
	for _, arg := range more {
		arg.Value = m.forOps(arg.Value)
		args = append(args, arg)
	}
	return args
}

// explainMissingPipe improves the error for "3x4 T", where an op stands in a dtype's place.
func explainMissingPipe(stage *syntax.Stage, err *diag.Error) *diag.Error {
	for _, arg := range stage.Args {
		name, isName := arg.Value.(*syntax.Name)
		if stage.Name == "" && isName && name.Span == err.Span && err.Kind == diag.Syntax && catalog.Exists(name.Text) {
			if name.Text == string(ops.NumPy) {
				hint := diag.Set("for an array, write its strides as byte_strides=, and choose NumPy", diag.Framework, name.Text)
				return diag.Errorf(diag.Syntax, "the framework is not part of a shape").With(hint).At(name.Span)
			}
			return diag.Errorf(diag.Syntax, "%s is an op", name.Text).WithHint("put a | before it").At(name.Span)
		}
	}
	return err
}

// isBound reports whether a bare word has a value. In order=C or order=F, the letter never means a size of that name.
func (m *machine) isBound(word, keyword string) bool {
	_, isVariable := m.Peek(word)
	isConstant := word == "None" || word == "True" || word == "False" || word == "Ellipsis"
	return isConstant || keyword != "order" && (isVariable || slices.Contains(m.Env.Names(), word))
}

// suggestWord turns "flaot16 has no value" into "did you mean float16?".
func suggestWord(err error, op *ops.Op, word string) {
	switch fault, isFault := err.(*diag.Error); {
	case !isFault:
	case catalog.Exists(word) && len(word) > 1:
		fault.WithHint("if you mean the op, put a | before it")
	case len(word) > 3:
		fault.Suggesting(word, op.Words())
	}
}
