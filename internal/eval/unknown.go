package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

const declaredStridesWarning = "That is row-major unless you give strides, and a wrong layout gives wrong answers"

// CallUnknown implements interp.Host.
func (h host) CallUnknown(th *interp.Thread, callee *interp.Unknown, args interp.Args) Value {
	if strings.HasPrefix(callee.Name, "torch.set_default") {
		th.Refuse("tlayout does not follow %s, which changes every new tensor", callee.Name)
	}
	if strings.HasPrefix(callee.Name, "torch.nn.modules.module.register_module_forward") {
		th.Refuse("tlayout does not follow a hook on every layer")
	}
	if name, ofClass := strings.CutPrefix(callee.Name, "Tensor."); ofClass && len(args) > 0 && interp.Is[*tensor](args[0].Value) {
		return th.Call(th.Attr(args[0].Value, name), args[1:])
	}
	if strings.Contains(callee.Name, "save") {
		h.mayHaveSaved, h.saved = true, nil
	}
	h.mayPrintOtherwise = h.mayPrintOtherwise || strings.HasSuffix(callee.Name, "printoptions")
	if receiver, ok := callee.Receiver.(*tensor); ok {
		args = args.After(receiver)
	}
	if isTritonKernel(callee) {
		return h.launch(args)
	}
	if call, ok := th.Frame().Node.(*syntax.Call); ok && syntax.Is[*syntax.Attribute](call.Callee) && call.Callee.(*syntax.Attribute).Name.Text == "backward" {
		h.ranBackward(callee.Derived()) // as in scaler.scale(loss).backward()
	}
	passed := h.pass(args)
	if callee.Data || callee.Name == "" && !passed { // a method of an unknown value, whose origin is listed
		for _, arg := range args {
			th.HandOver(arg.Value, callee.Derived())
		}
		return callee.Derived()
	}
	err := *callee.Err
	if callee.Name != "" && callee.Receiver == nil && !callee.MayChangeOps && !h.unbound[callee.Err] {
		err.Message = "tlayout cannot know what " + diag.Clip(callee.Name) + " returns: " + err.Message
	}
	result := h.notFollowed(&err, passed || callee.MayChangeOps)
	if call, ok := th.Frame().Node.(*syntax.Call); ok && callee.Receiver != nil && syntax.Is[*syntax.Attribute](call.Callee) {
		result.Place.Span = call.Callee.(*syntax.Attribute).Name.Span
	}
	if result.MayChangeOps = callee.MayChangeOps; h.unbound[callee.Err] {
		h.noteUnbound(&err)
	}
	h.noteEffects(callee, args, result)
	return result
}

// Chosen implements interp.Host. A number stays plain data, but nothing is known of a tensor or a layer.
func (h host) Chosen(by *interp.Unknown, among interp.Tuple) Value {
	isPlain := true
	h.eachLeaf(among, func(leaf Value) {
		if t, isTensor := leaf.(*tensor); isTensor {
			isIterated := len(among) == 1 && interp.Is[*tensor](among[0])
			isPlain = isPlain && (t.now().Rank() == 0 || isIterated && t.now().Rank() == 1)
		} else {
			isPlain = isPlain && (interp.Is[*interp.Unknown](leaf) || !interp.Is[*interp.Object](leaf) && !interp.Is[interp.Callable](leaf))
		}
	})
	if isPlain {
		return by
	}
	h.pass(interp.Positional(among))
	return h.notFollowed(diag.Errorf(diag.Unsupported, "which item this picks depends on data").WithHint(traceAdvice), true)
}

// pass notes that unknown code gets some arguments, and reports whether there is a tensor among them.
func (m *machine) pass(args interp.Args) (passed bool) {
	m.Spend(eachReachable(each.Map(args, func(arg ops.Arg) Value { return arg.Value }), func(t *tensor) {
		passed = true
		m.Hold(t.now())
		m.Escape(t.now(), graph.Passed)
		m.forget(t.now())
	}))
	return passed
}

// notFollowed lists the present call as one that tlayout cannot follow, and returns its result.
func (m *machine) notFollowed(err *diag.Error, mayGiveTensor bool) *interp.Unknown {
	place := m.Place()
	if call, ok := m.Site().Node.(*syntax.Call); ok {
		m.offerToDeclare(call, err)
		place.Span = call.Callee.Where()
		if method, ok := call.Callee.(*syntax.Attribute); ok && syntax.Dotted(method) == "" {
			place.Span = method.Name.Span
		}
	}
	if m.Frame().Module.IsLibrary || err.Span.Start < place.Span.Start || err.Span.End > m.Place().Span.End {
		err.Span = diag.Span{}
	}
	remark := m.remark(err)
	if remark.Place = graph.Place(place); !mayGiveTensor && remark.Hint.Setting == diag.Binding {
		remark.Hint = diag.Hint{}
	}
	if m.importing == 0 || mayGiveTensor { // what a file does as it is imported is harmless until its result is used
		m.Unknown, m.UnknownCalls = append(m.Unknown, remark), append(m.UnknownCalls, len(m.Steps))
	}
	result := &interp.Unknown{Err: err, Place: place}
	if mayGiveTensor {
		was := m.lastUnknown
		m.lastUnknown = result
		m.OnRewind(func() { m.lastUnknown = was })
	} else {
		m.effectOnly = result
	}
	return result
}

// offerToDeclare adds a hint on how to say what a call returns. We never guess that, as most answers depend on its strides.
func (m *machine) offerToDeclare(call *syntax.Call, err *diag.Error) {
	name := diag.Clip(syntax.Dotted(call.Callee))
	if name == "" || err.Hint.Advice != "" && err.Hint.Setting != diag.OpList || m.fileDefines(name[strings.LastIndex(name, ".")+1:]) {
		return
	}
	advice, example := "give the shape that it returns (if it returns several tensors, separate them with ;)", name+"()=2x4x16"
	if strings.HasPrefix(strings.TrimPrefix(name, "torch."), "nn.") && !strings.Contains(name, ".functional.") {
		advice, example = "assign the layer to a name, and give the shape that it returns", "self.layer()=2x4x16"
	}
	hint := diag.Bind(advice, example)
	if strings.HasPrefix(name, "self.") && m.Frame().IsTopLevel() {
		hint = diag.Bind("bind a layer, or "+advice, name+"=nn.Linear(16, 16)", example)
	}
	hint.Meant, hint.Caveat = err.Hint.Meant, declaredStridesWarning // what looks like a typo may be a real op that tlayout lacks
	err.With(hint)
}

// fileDefines reports whether the file that is running has a def of this name.
func (m *machine) fileDefines(name string) bool {
	text := m.Site().Source.Text
	m.Spend(len(text) / 1024)
	return strings.Contains(text, "def "+name+"(")
}

// Intercept implements interp.Host. It makes the tensors that --let says a call returns.
func (h host) Intercept(th *interp.Thread, call *syntax.Call) (Value, bool) {
	if h.calls == nil {
		return nil, false
	}
	let := h.calls[syntax.Dotted(call.Callee)]
	if let == nil {
		return nil, false
	}
	args := h.knownArguments(call)
	var receiver Value
	if method, ok := call.Callee.(*syntax.Attribute); ok {
		receiver, _ = th.Peek(syntax.Dotted(method.Of))
	}
	th.Frame().Node = call
	first := len(h.Steps)
	h.UnknownCalls = append(h.UnknownCalls, first)
	delete(h.calls, let.Name) // or a declaration that mentions itself would recurse forever
	defer func() { h.calls[let.Name] = let }()
	value := h.valueOf(let)
	var inputs []int
	for _, arg := range args {
		h.eachTensor(arg.Value, func(t *tensor) {
			if step := t.now().Step; step != ops.Unnumbered && !slices.Contains(inputs, step) {
				inputs = append(inputs, step)
			}
		})
	}
	for i := first; i < len(h.Steps); i++ {
		step := &h.Steps[i]
		if step.Place, step.Module = h.here(), h.path(); step.Effect == ops.Input {
			step.Text, step.Effect, step.Inputs, step.Call = callText(step.Place.Source, call), ops.Compute, inputs, graph.Call{}
		}
	}
	h.pass(args)
	if t, ok := receiver.(*tensor); ok {
		h.Escape(t.now(), graph.Passed)
		h.forget(t.now())
		if result, ok := value.(*tensor); ok && viewInPlace(let.Name[strings.LastIndex(let.Name, ".")+1:]) != nil {
			h.replace(t, result.now())
			h.Assign(syntax.Dotted(call.Callee.(*syntax.Attribute).Of), result.now())
		}
	}
	return value, true
}

// knownArguments evaluates the arguments of a declared call, and leaves out the names that have no value.
func (m *machine) knownArguments(call *syntax.Call) (args interp.Args) {
	for _, arg := range call.Args {
		e := arg.Value
		if star, ok := e.(*syntax.Star); ok {
			e = star.Value
		}
		if err := m.Run(func() { args = append(args, ops.Arg{Value: m.Eval(e)}) }); err != nil && syntax.Dotted(e) == "" {
			panic(err)
		}
	}
	return args
}
