package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// opFunction is an op as a Python function, or as a method of a tensor.
type opFunction struct {
	op       *ops.Op
	spelling ops.Spelling
	self     *tensor
}

func (*opFunction) TypeName() string { return interp.BuiltinType.Name }
func (f *opFunction) String() string { return "<built-in function " + f.op.Called() + ">" }

// ForgivesUnknown implements interp.Forgiving.
func (*opFunction) ForgivesUnknown() {}

// Attr implements interp.HasAttrs.
func (f *opFunction) Attr(_ *interp.Thread, name string) (Value, bool) {
	if name == "__name__" {
		return ops.Str(f.op.Called()), true
	}
	return f.ufuncMethod(name)
}

// Call implements interp.Callable.
func (f *opFunction) Call(th *interp.Thread, args interp.Args) Value {
	m, op := hostOf(th), f.op
	switch {
	case f.self != nil:
		if op.Name() == "type" {
			if v, ok := m.byTypeName(f.self, args); ok {
				return v
			}
		}
		args = args.After(f.self)
	case op.Forms == ops.Einops && len(args) > 0:
		args = slices.Clone(args)
		op = m.einopsFor(op, &args[0])
	case op.Framework == ops.NumPy:
		if number, ok := m.numpyArithmetic(op.Called(), args); ok {
			return number
		}
		if op.Forms == ops.Random && len(args) == 0 && op.Called() != "randint" {
			return interp.UnknownFloat
		}
		if arrays, ok := m.forEachArray(op, args); ok {
			return arrays
		}
	case len(args) > 0 && makesTensorOfData(op):
		args = m.withNumPyFloats(args)
	case op.Copies == ops.Creates && len(args.Values()) == 1 && args[0].Keyword == "" && isTensorClass(op):
		args = append(m.sizesOrData(args[0].Value), args[1:]...)
	}
	return m.callOp(op, args, f.spelling)
}

// makesTensorOfData reports whether the dtypes of the scalars that an op is given decide that of its result.
func makesTensorOfData(op *ops.Op) bool {
	return ops.HasWord("tensor as_tensor array asarray", op.Name())
}

func isTensorClass(op *ops.Op) bool { return strings.HasSuffix(op.Name(), "Tensor") }

// sizesOrData tells the two things apart that a tuple can be for torch.Tensor.
func (m *machine) sizesOrData(v Value) interp.Args {
	switch v := v.(type) {
	case *size:
		if len(v.sizes) > 0 {
			return interp.Positional(v.sizes...)
		}
	case interp.Tuple:
		return interp.Positional(m.NewList(v))
	}
	return interp.Positional(v)
}

// einopsFor returns the einops op for the input's framework. Like einops, it first stacks an input that is a list of tensors.
func (m *machine) einopsFor(op *ops.Op, input *ops.Arg) *ops.Op {
	if base := m.Base(input.Value); interp.Is[interp.Tuple](base) || interp.Is[*interp.List](base) {
		if items := m.Items(base); len(items) > 0 && interp.Is[*tensor](items[0]) {
			stack := catalog.Find(items[0].(*tensor).now().Framework, "stack", ops.Function)
			input.Value = m.callOpAs("stack("+textOf(m.Frame().Source, input.Span)+")", stack, *input)
		}
	}
	if t, ok := input.Value.(*tensor); ok {
		return catalog.Find(t.now().Framework, op.Name(), ops.Einops)
	}
	return op
}

// callOp runs an op on Python values. Its result is unknown if an argument is, or if tlayout has no rule for the call.
func (m *machine) callOp(op *ops.Op, args interp.Args, spelling ops.Spelling) Value {
	if len(m.autocast.dtypes) > 0 && op.Copies != ops.Asks {
		return m.underAutocast(op.Called(), op, args, func(args interp.Args) Value { return m.callInvocation(op, args, spelling, "") })
	}
	return m.callInvocation(op, m.withArrays(op, args), spelling, "")
}

// callNamed is callOp for a method or a function that must exist.
func (m *machine) callNamed(framework ops.Framework, form ops.Form, name string, args ...Value) Value {
	spelling := ops.AsFunction
	if form == ops.Method {
		spelling = ops.AsMethod
	}
	return m.callOp(catalog.Find(framework, name, form), interp.Positional(args...), spelling)
}

// callOpAs is callOp for an op that the program does not write out.
func (m *machine) callOpAs(text string, op *ops.Op, args ...ops.Arg) Value {
	return m.callInvocation(op, args, ops.AsMethod, text)
}

func (m *machine) callInvocation(op *ops.Op, args interp.Args, spelling ops.Spelling, text string) Value {
	in := new(invocation)
	v, fault := m.tryOp(in, op, args, spelling, text)
	if fault != nil && fault.Kind != diag.Limit {
		if adapted := m.adapted(op, args); adapted != nil {
			if v, alsoFault := m.tryOp(new(invocation), op, adapted, spelling, text); alsoFault == nil {
				return v
			}
		}
	}
	if fault == nil {
		return v
	}
	if op.Forms == ops.Random && fault.Kind != diag.Limit { // the op draws only arrays, from plain numbers
		if draw, found := m.Attr(m.library("numpy.random"), "_other_draws").(*interp.Dict).Named(op.Called()); found {
			return m.Call(draw, args)
		}
	}
	if fault.Kind == diag.Syntax && m.Handles(interp.TypeError) { // the program may be asking whether the framework has a keyword
		m.stopAt(in, diag.Errorf(diag.Unsupported, "tlayout cannot tell whether the except block runs: %s", fault.Message).With(fault.Hint).At(fault.Span))
	}
	if fault.Kind != diag.Unsupported {
		m.stopAt(in, fault)
	}
	m.pass(args)
	u := m.notFollowed(fault, true)
	u.Place = interp.Place(in.Place)
	m.loseTargets(op, args, u)
	return u
}

func (m *machine) tryOp(in *invocation, op *ops.Op, args interp.Args, spelling ops.Spelling, text string) (Value, *diag.Error) {
	m.spendOnOp(workPerCall)
	c := &converter{machine: m, op: op, makesSteps: (op.Copies != ops.Asks || op.ReadsLayout) && !m.inLayer && !m.Frame().Module.IsLibrary}
	op, converted := m.onDevice(op, c.arguments(args))
	m.invoke(in, op, converted, spelling)
	if in.Text = cmp.Or(text, in.Text); c.unknown != nil {
		return m.opOnUnknown(op, args, c.unknown), nil
	}
	v, fault := m.runInvocation(in, c.first)
	if target := targetOf(op, args); target != nil && fault == nil {
		v = m.writtenToAll(target, v, op)
	}
	return v, fault
}

// opOnUnknown returns the result of an op that is given an unknown value.
func (m *machine) opOnUnknown(op *ops.Op, args interp.Args, u *interp.Unknown) Value {
	for i, arg := range args {
		m.escape(arg.Value, graph.Passed)
		if t, ok := arg.Value.(*tensor); ok && i == 0 {
			m.forget(t.now()) // the op may write to it
		}
	}
	switch {
	case op.Copies == ops.Asks:
		return u.Derived()
	case u.Data || u.Name != "" || u.Text != "": // no call has been listed for it
		err := *u.Err
		if u.Data && err.Hint.IsZero() {
			err.WithHint("to see what a real run does, use tlayout trace")
		}
		u = m.notFollowed(&err, true)
	}
	m.loseTargets(op, args, u)
	// Whatever is added to a tensor in place, as in w -= w.grad, its layout stays.
	if len(args) > 0 && interp.Is[*tensor](args[0].Value) && isUpdate(op.Name()) {
		return args[0].Value
	}
	return u.Derived()
}

func (m *machine) runInvocation(in *invocation, input *tensor) (Value, *diag.Error) {
	if in.Op.Outputs != nil {
		call, fault := m.bind(in)
		if fault != nil {
			return nil, fault
		}
		count, several, err := in.Op.Outputs(call)
		if fault := m.raising(m.checkOutcome(in, err)); fault != nil {
			return nil, fault
		}
		if several {
			return m.newPieces(in, input, count), nil
		}
	}
	switch fault := m.apply(in); {
	case fault != nil || in.Op.GivesNone:
		return nil, fault
	case in.Tensor != nil:
		m.noteRamp(&in.Call, in.Tensor)
		return m.wrapResult(in.Result, &in.Call, input), nil
	case in.TorchSize:
		return &size{in.Value.(ops.Tuple)}, nil
	}
	return fromOps(in.Value, in.Op, input), nil
}

// fromOps returns an op's answer as the program sees it.
func fromOps(v Value, op *ops.Op, input *tensor) Value {
	switch v := v.(type) {
	case layout.DType:
		return dtype{DType: v, framework: op.Framework}
	case ops.Flags:
		return &flags{input}
	case ops.Str:
		if op.Name() == "device" && op.Framework == ops.Torch {
			return deviceOfTensor(string(v))
		}
	}
	return v
}
