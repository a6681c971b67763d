package eval

import (
	"maps"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/torch"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// bridgeFunction returns a function of the module _tlayout, or nil. The library's stub for that module describes each.
func bridgeFunction(name string) func(*interp.Thread, interp.Args) Value {
	run := bridgeMethod(name)
	if run == nil {
		return nil
	}
	return func(th *interp.Thread, args interp.Args) Value { return run(hostOf(th), args.Values()) }
}

func bridgeMethod(name string) func(m *machine, args []Value) Value {
	switch name {
	case "run_layer":
		return func(m *machine, args []Value) Value {
			inputs := interp.Positional(m.Items(args[2])...)
			m.EachPair(args[3], func(key, v Value) { inputs = append(inputs, ops.Arg{Keyword: m.Text(key), Value: v}) })
			if layer, ok := args[0].(*interp.Object); ok {
				return m.runLayer(layer, args[1], inputs)
			}
			return m.Call(args[1], inputs)
		}
	case "one_step":
		return func(_ *machine, args []Value) Value { return oneStep(args[0].(*interp.Function)) }
	case "with_shortcut":
		return func(_ *machine, args []Value) Value { return withShortcut(args[0].(*interp.Function)) }
	case "keep":
		return func(m *machine, args []Value) Value {
			for name := range strings.FieldsSeq(m.Text(args[1])) {
				v, _ := m.Peek(name)
				m.SetAttr(args[0], name, v)
			}
			return nil
		}
	case "without_steps":
		return func(m *machine, args []Value) Value {
			result, _ := m.collectParts(args[0], interp.Positional(args[1:]...))
			return result
		}
	case "probe":
		return func(m *machine, args []Value) Value {
			m.Attr(m.library(settingsModule), "_devices") // a module that is loaded on trial is not rewound
			var result Value
			dtypes, inInference := maps.Clone(m.autocast.dtypes), m.inInference
			m.Probe(func() { result, _ = m.collectParts(args[0], interp.Positional(args[1:]...)) })
			m.autocast.dtypes, m.inInference = dtypes, inInference // a refusal leaves a with block without its exit
			return interp.Bool(result == interp.Bool(true))
		}
	case "apart":
		return func(m *machine, args []Value) Value { return m.apart(args[0], interp.Positional(args[1:]...)) }
	case "hand_over":
		return func(m *machine, args []Value) Value {
			for _, function := range args {
				m.HandOver(function, m.NewUnknown("a loader may have changed this, for other items or in another process"))
			}
			return nil
		}
	case "overwrite":
		return func(m *machine, args []Value) Value {
			m.eachTensor(args[0], func(t *tensor) { m.forget(t.now()) })
			return args[0]
		}
	case "because":
		return func(m *machine, args []Value) Value {
			if t, ok := args[1].(*tensor); ok && len(m.parts) > 0 {
				if last := &m.parts[len(m.parts)-1]; last.Tensor == t.now() && last.Effect == ops.Copy {
					last.Why = ops.Because(last.Why.Code, "%s", m.Str(args[0]))
				}
			}
			return args[1]
		}
	case "may_copy_inside":
		return func(m *machine, args []Value) Value {
			if n := len(m.parts); n > 0 {
				last := &m.parts[n-1]
				last.Notes = append(last.Notes, ops.Because(ops.UnknownCopies, "tlayout does not know whether %s copies its operands internally", m.Str(args[0])))
			}
			return args[1]
		}
	case "allow_attention_kernels":
		return func(m *machine, args []Value) Value {
			function, ok := args[0].(*opFunction) // every name for the function holds this one value
			if !ok {
				m.Refuse("tlayout cannot choose the kernel of an attention function that was replaced")
			}
			before, limited := function.op, *function.op
			limited.Run, function.op = torch.AttentionWith(m.Truth(args[1]), m.Truth(args[2])), &limited
			m.OnRewind(func() { function.op = before })
			return nil
		}
	case "on_backward":
		return func(m *machine, args []Value) Value {
			m.backwardHooks = append(m.backwardHooks, args[0])
			m.Spend(eachReachable(args, func(t *tensor) { m.Escape(t.now(), graph.Passed) }))
			return nil
		}
	case "track":
		return func(m *machine, args []Value) Value {
			if t, ok := args[0].(*tensor); ok && t.now().Grad == ops.Untracked && !m.noGrad {
				now := t.now()
				now.Grad = ops.Derived
				m.OnRewind(func() { now.Grad = ops.Untracked })
			}
			return args[0]
		}
	case "unknown":
		return func(m *machine, args []Value) Value {
			m.pass(interp.Positional(args[1:]...))
			return m.notFollowed(diag.Errorf(diag.Unsupported, "%s", m.Str(args[0])), len(args) > 1 || m.inLayer || strings.HasPrefix(m.Frame().Module.Name, "torch"))
		}
	case "refuse":
		return func(m *machine, args []Value) Value {
			m.Refuse("%s", m.Str(args[0]))
			return nil
		}
	case "assume":
		return func(m *machine, args []Value) Value {
			m.assume("%s", m.Str(args[0]))
			return nil
		}
	case "data":
		return func(m *machine, _ []Value) Value { return m.NewData("what differs from run to run") }
	case "is_unknown":
		return func(_ *machine, args []Value) Value { return interp.Bool(interp.Is[*interp.Unknown](args[0])) }
	case "is_library":
		return func(_ *machine, args []Value) Value {
			return interp.Bool(args[0].(*interp.Function).Module().IsLibrary)
		}
	case "unknown_float":
		return func(*machine, []Value) Value { return interp.UnknownFloat }
	case "set_autocast":
		return func(m *machine, args []Value) Value { return m.setAutocast(m.Text(args[0]), args[1]) }
	case "refuse_autocast":
		return func(m *machine, _ []Value) Value {
			if len(m.autocast.dtypes) > 0 {
				m.Refuse("tlayout has no rule for this layer under autocast; use tlayout trace")
			}
			return nil
		}
	case "clear_autocast_cache":
		return func(m *machine, _ []Value) Value {
			clear(m.autocast.weights)
			return nil
		}
	case "grad_enabled":
		return func(m *machine, _ []Value) Value { return interp.Bool(!m.noGrad) }
	case "set_inference_mode":
		return func(m *machine, args []Value) Value {
			was := m.inInference
			m.inInference = m.Truth(args[0])
			return interp.Bool(was)
		}
	case "set_grad_enabled":
		return func(m *machine, args []Value) Value {
			m.noGrad = !m.Truth(args[0])
			return nil
		}
	}
	return nil
}
