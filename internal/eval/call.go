package eval

import (
	"errors"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

func (m *machine) call(e *syntax.Call) (ops.Value, error) {
	name := syntax.Dotted(e.Callee)
	if let, declared := m.calls[name]; declared {
		return m.declaredCall(e, let)
	}
	attribute, isAttribute := e.Callee.(*syntax.Attribute)
	_, isVariable := m.variables[name]
	isMethod := isAttribute && !isVariable && syntax.Dotted(attribute.Of) != "self"
	if m.isUnbound(e.Callee) && !(isMethod && catalog.Exists(attribute.Name.Text)) {
		return nil, m.unknownCall(e, diag.Errorf(diag.Unsupported, "tlayout cannot know what %s returns", diag.Clip(name)))
	}
	if !isMethod {
		callee, err := m.owner(e.Callee)
		if err != nil {
			return nil, err
		}
		return m.callValue(e, callee)
	}
	inUse := len(m.listsInUse)
	of, err := m.owner(attribute.Of)
	if err != nil {
		return nil, err
	}
	m.listsInUse = m.listsInUse[:inUse]
	if t, ok := of.(*ops.Tensor); ok {
		return m.callMethod(e, t, attribute)
	}
	if list, ok := of.(ops.List); ok {
		return m.callListMethod(e, attribute, list)
	}
	if isContainer(of) && attribute.Name.Text == "numel" {
		return builtin("math.prod")(m, []ops.Value{of}, e.Span)
	}
	callee, err := m.attributeOf(of, attribute.Name)
	if err != nil {
		return nil, err
	}
	return m.callValue(e, callee)
}

func (m *machine) callMethod(e *syntax.Call, receiver *ops.Tensor, callee *syntax.Attribute) (ops.Value, error) {
	name := callee.Name
	op := catalog.Find(receiver.Framework, name.Text, ops.Method)
	if op == nil {
		return nil, m.unknownCall(e, catalog.Unknown(receiver.Framework, name.Text, ops.Method).At(name.Span))
	}
	args, err := m.appendArguments([]ops.Arg{{Value: receiver}}, e.Args, op)
	if err != nil {
		return nil, err
	}
	span := name.Span.To(e.Span)
	in := invoke(op, args, ops.AsMethod, m.textOf(span), span)
	in.receiver = callee.Of.Where()
	return m.applyLazily(in)
}

func (m *machine) callValue(e *syntax.Call, callee ops.Value) (ops.Value, error) {
	switch callee := callee.(type) {
	case global:
		if callee == "print" {
			return nil, m.print(e)
		}
		if run := builtin(callee); run != nil {
			return m.callBuiltin(e, run)
		}
		return m.callFunction(e, callee)
	case *ops.Module:
		args, err := m.appendArguments(nil, e.Args, callee.Op)
		if err != nil {
			return nil, err
		}
		in := invoke(callee.Op, slices.Concat(args, callee.Args), ops.AsMethod, m.callText(e), e.Span)
		in.ViaLayer = true
		return m.applyLazily(in)
	}
	return nil, m.unknownCall(e, diag.Errorf(diag.Unsupported, "tlayout cannot call %s", quote(callee)))
}

func (m *machine) callFunction(e *syntax.Call, function global) (ops.Value, error) {
	module, name := function.split()
	framework, form := formOf(module)
	if form == 0 {
		return nil, m.unknownCall(e, diag.Errorf(diag.Unsupported, "tlayout does not know %s", diag.Clip(string(function))))
	}
	if function == "torch."+ops.FromNumPy {
		framework, form = ops.NumPy, ops.Builtin
	}
	op := catalog.Find(framework, name, form)
	if op == nil {
		return nil, m.unknownCall(e, catalog.Unknown(framework, name, form))
	}
	args, err := m.appendArguments(nil, e.Args, op)
	if err == nil && form == ops.Einops && len(args) > 0 {
		op, err = m.einopsFor(op, &args[0], e.Span)
	}
	if err != nil {
		return nil, err
	}
	if run := numpyArithmetic(function, args); run != nil {
		value, err := run(m, []ops.Value{forOps(args[0].Value)}, e.Span)
		return numpyNumber{value}, err
	}
	spelling := ops.AsFunction
	if form == ops.Method {
		spelling = ops.AsMethod
	}
	return m.applyLazily(invoke(op, args, spelling, m.callText(e), e.Span))
}

// einopsFor returns the einops op for the input's framework. Like einops, it first stacks an input that is a list of tensors.
func (m *machine) einopsFor(op *ops.Op, input *ops.Arg, span diag.Span) (*ops.Op, error) {
	if items, _ := itemsIn(input.Value); len(items) > 0 && isTensor(items[0]) {
		var err error
		stack := catalog.Find(items[0].(*ops.Tensor).Framework, "stack", ops.Function)
		if input.Value, err = m.apply(invoke(stack, []ops.Arg{*input}, ops.AsMethod, "stack("+m.textOf(input.Span)+")", span)); err != nil {
			return nil, err
		}
	}
	if t, ok := input.Value.(*ops.Tensor); ok {
		return catalog.Find(t.Framework, op.Name(), ops.Einops), nil
	}
	return op, nil
}

// callText is a function call's text, with a long first argument left out.
func (m *machine) callText(e *syntax.Call) string {
	if len(e.Args) > 0 {
		first := e.Args[0].Value
		if _, isTuple := first.(*syntax.Tuple); !isTuple && m.operandText(first) == "…" {
			return m.textOf(diag.Span{Start: e.Span.Start, End: first.Where().Start}) + "…" + m.textOf(diag.Span{Start: first.Where().End, End: e.Span.End})
		}
	}
	return m.textOf(e.Span)
}

// appendArguments evaluates the arguments of an op, or of something else if op is nil.
func (m *machine) appendArguments(args []ops.Arg, written []syntax.Arg, op *ops.Op) (_ []ops.Arg, err error) {
	outer := m.declaring
	defer func() { m.declaring = outer }()
	for _, arg := range written {
		if op != nil {
			m.declaring = (outer || m.sizesAreNamed && len(args) > 0) && op.TakesSizes()
		}
		if (arg.Keyword == "device" || arg.Keyword == "generator") && m.isUnbound(arg.Value) && op != nil && op.Copies == ops.Creates {
			continue // neither changes a new tensor's layout
		}
		span, values := arg.Value.Where(), []ops.Value{nil}
		if star, starred := arg.Value.(*syntax.Star); starred {
			values, err = m.spread(star, len(args))
		} else {
			values[0], err = m.operand(arg.Value)
		}
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			if ops.Is[*pieces](value) {
				items, err := m.itemsOf(value, span)
				if err != nil {
					return nil, err
				}
				value = ops.Tuple(items)
			}
			args = append(args, ops.Arg{Keyword: arg.Keyword, Value: asArgument(value), Span: span})
		}
	}
	return args, nil
}

func (m *machine) callBuiltin(e *syntax.Call, run builtinFunc) (ops.Value, error) {
	values, err := m.positionalValues(e)
	if err != nil {
		return nil, err
	}
	value, err := run(m, values, e.Span)
	if errors.Is(err, errArguments) {
		return nil, diag.Errorf(diag.Unsupported, "tlayout cannot evaluate %s", diag.Clip(m.textOf(e.Span))).At(e.Span)
	}
	return value, err
}

// positionalValues evaluates the arguments of a function that takes no keywords.
func (m *machine) positionalValues(e *syntax.Call) ([]ops.Value, error) {
	args, err := m.appendArguments(nil, e.Args, nil)
	values := make([]ops.Value, len(args))
	for i, arg := range args {
		if arg.Keyword != "" {
			return nil, outsideSubset("a keyword to this function", arg.Span)
		}
		values[i] = arg.Value
	}
	return values, err
}
