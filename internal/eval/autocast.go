package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// autocast is the state of torch.autocast.
type autocast struct {
	dtypes  map[string]layout.DType // by the kind of device, where it is on
	weights map[*object]*tensor     // each is converted once, until the outermost block ends
}

// castOf returns what autocast does on a kind of device for the op or the library function of a name.
func (m *machine) castOf(name, device string, isPlain bool, args interp.Args) ops.Cast {
	var found [][2]ops.Cast // for the CPU and for CUDA, by each row of the name
	for form := ops.Method; form <= ops.Builtin; form <<= 1 {
		if op := catalog.Find(ops.Torch, name, form); op != nil && op.Copies != ops.Asks && callsNoOtherOp(op) == isPlain {
			found = append(found, m.castsOfOp(op, args))
		}
	}
	if casts, listed := m.Attr(m.library("torch._support"), "autocast_rules").(*interp.Dict).Get(m.Thread, ops.Str(name)); listed {
		codes, _ := ops.Sizes(casts)
		found = append(found, [2]ops.Cast{ops.Cast(codes[0].Number()), ops.Cast(codes[1].Number())})
	}
	at := slices.Index([]string{"cpu", "cuda"}, device)
	if at < 0 || slices.ContainsFunc(found, func(casts [2]ops.Cast) bool { return casts[at] != found[0][at] }) {
		return ops.CastsInside
	}
	return append(found, [2]ops.Cast{})[0][at]
}

func callsNoOtherOp(op *ops.Op) bool {
	return op.Elementwise || op.Copies != ops.Computes || strings.HasSuffix(op.Name(), "_")
}

func (m *machine) castsOfOp(op *ops.Op, args interp.Args) [2]ops.Cast {
	if op.AutocastFor == nil {
		return [2]ops.Cast{op.CPUAutocast, op.CUDAAutocast}
	}
	c := converter{machine: m, op: op}
	call, err := op.Bind(m.Env, c.arguments(args), ops.AsFunction)
	if err != nil || c.unknown != nil {
		return [2]ops.Cast{ops.NoCast, ops.NoCast} // the op reports it
	}
	cpu, cuda := op.AutocastFor(call)
	return [2]ops.Cast{cpu, cuda}
}

// setAutocast turns autocast on for a kind of device, or off if the dtype is None. It returns the dtype that it had.
func (m *machine) setAutocast(device string, to Value) (was Value) {
	if had, isOn := m.autocast.dtypes[device]; isOn {
		was = dtype{DType: had, framework: ops.Torch}
	}
	if m.autocast.dtypes == nil {
		m.autocast = autocast{map[string]layout.DType{}, map[*object]*tensor{}}
	}
	if delete(m.autocast.dtypes, device); to != nil {
		m.autocast.dtypes[device] = to.(dtype).DType
	}
	return was
}

// underAutocast runs an op or a library function on what autocast makes of its arguments. For a function, op is nil.
func (m *machine) underAutocast(name string, op *ops.Op, args interp.Args, run func(interp.Args) Value) Value {
	var device string
	var floats []*tensor
	for _, arg := range args {
		m.eachTensor(arg.Value, func(t *tensor) {
			if now := t.now(); now.Framework == ops.Torch && now.DType.Class() == layout.Floating && now.DType != layout.Float64 {
				floats = append(floats, t)
				device = max(device, now.Device)
			}
		})
	}
	if device, _, _ = strings.Cut(device, ":"); device == "" {
		device = "cpu"
	}
	to, isOn := m.autocast.dtypes[device]
	has := func(dtype layout.DType) bool {
		return slices.ContainsFunc(floats, func(t *tensor) bool { return t.now().DType == dtype })
	}
	if name == "/" && !interp.Is[*tensor](args[0].Value) { // PyTorch multiplies by the reciprocal
		name = "reciprocal"
	}
	if !isOn || floats == nil || ops.HasWord("to type_as float half bfloat16 double", name) {
		return run(args)
	}
	isPlain := op != nil && callsNoOtherOp(op)
	out, _ := args.Keyword("out")
	setsDType := slices.ContainsFunc(args, func(arg ops.Arg) bool { return interp.Is[dtype](arg.Value) })
	switch cast := m.castOf(name, device, isPlain, args); {
	case out != nil && !isPlain:
		return m.unknownUnderAutocast(name+" with out=", args)
	case cast == ops.ToLow:
	case slices.ContainsFunc(floats, func(t *tensor) bool { return t.now().DType != to && t.now().DType != layout.Float32 }):
		return m.unknownUnderAutocast(name+" of this dtype", args) // ops that join tensors reject it
	case out != nil, cast == ops.NoCast, cast == ops.UsualCast && isPlain, cast == ops.ToFloat32 && setsDType && device == "cuda":
		return run(args)
	case cast == ops.ToFloat32, cast == ops.ToWidest && has(layout.Float32):
		to = layout.Float32
	case cast == ops.ToWidest:
	default:
		return m.unknownUnderAutocast(name, args)
	}
	dtypes := m.autocast.dtypes
	defer func() { m.autocast.dtypes = dtypes }()
	m.autocast.dtypes = nil
	if !slices.ContainsFunc(floats, func(t *tensor) bool { return t.now().DType != to }) {
		return run(args)
	}
	return m.asOneStep(name, args, &interp.Builtin{Name: name, Run: func(_ *interp.Thread, args interp.Args) Value {
		return run(each.Map(args, func(arg ops.Arg) ops.Arg {
			arg.Value = m.converted(arg.Value, floats, to)
			return arg
		}))
	}})
}

func (m *machine) unknownUnderAutocast(what string, args interp.Args) Value {
	m.pass(args)
	return m.notFollowed(diag.Errorf(diag.Unsupported, "tlayout has no rule for %s under autocast", what), true)
}

// converted returns an argument with those of its tensors that are among floats in another dtype.
func (m *machine) converted(v Value, floats []*tensor, to layout.DType) Value {
	switch base := m.Base(v).(type) {
	case interp.Tuple, *interp.List:
		if items := m.Items(base); len(items) > 0 && interp.Is[*tensor](items[0]) {
			return interp.Tuple(each.Map(items, func(item Value) Value { return m.converted(item, floats, to) }))
		}
	case *tensor:
		now := base.now()
		if !slices.Contains(floats, base) || now.DType == to {
			return v
		}
		isWeight := now.Grad == ops.Leaf && base.base == nil && now.DType == layout.Float32
		if kept := m.autocast.weights[base.object]; isWeight && kept != nil {
			return kept
		}
		cast := m.callNamed(ops.Torch, ops.Method, "to", v, dtype{DType: to, framework: ops.Torch})
		if t, ok := cast.(*tensor); ok {
			m.parts[len(m.parts)-1].Why = ops.Because(ops.DTypeChange, "autocast converts an operand from %s to %s", now.DType, to)
			if isWeight {
				m.autocast.weights[base.object] = t
				m.OnRewind(func() { delete(m.autocast.weights, base.object) })
			}
		}
		return cast
	}
	return v
}
