package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/torch"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// settingsModule holds the default device.
const settingsModule = "torch._settings"

// onDevice gives a constructor the default device, and returns the op as it runs on the meta device if that is involved.
func (m *machine) onDevice(op *ops.Op, args []ops.Arg) (*ops.Op, []ops.Arg) {
	if op.Framework != ops.Torch {
		return op, args
	}
	if settings := m.modules[settingsModule]; settings != nil && followsDefaultDevice(op) {
		args = slices.DeleteFunc(args, func(arg ops.Arg) bool { return arg.Keyword == "device" && arg.Value == nil })
		if _, given := interp.Args(args).Keyword("device"); !given {
			if name := m.Index(m.Attr(settings, "_devices"), interp.IntOf(-1)); name != nil {
				args = append(args, ops.Arg{Keyword: "device", Value: name})
			}
		}
	}
	if !slices.ContainsFunc(args, func(arg ops.Arg) bool { return arg.Value == ops.Str(ops.Meta) || holdsMeta(arg.Value) }) {
		return op, args
	}
	if out, _ := interp.Args(args).Keyword("out"); out != nil {
		m.Refuse("tlayout has no rule for out= on the meta device")
	}
	return torch.OnMeta(op), args
}

func followsDefaultDevice(op *ops.Op) bool {
	return (op.Copies == ops.Creates || makesTensorOfData(op)) && strings.Contains(op.Signature, "device: device") && !ops.HasWord("normal range", op.Name())
}

func holdsMeta(v Value) bool {
	if t, ok := v.(*ops.Tensor); ok {
		return t.Device == ops.Meta
	}
	items, _ := ops.Items(v)
	return slices.ContainsFunc(items, holdsMeta)
}

func isOnMeta(arg ops.Arg) bool {
	t, ok := arg.Value.(*tensor)
	return ok && holdsMeta(t.now())
}

// needData stops at a tensor whose elements do not exist.
func (m *machine) needData(t *ops.Tensor) {
	if holdsMeta(t) {
		m.Refuse("a tensor on the meta device has no values to read")
	}
}

// callsRealOps reports whether a one_step function is a layer that calls the ops which the real one does, on any device.
func callsRealOps(def *interp.Function) bool {
	return ops.HasWord("_applies activation batchnorm conv dropout flatten linear loss normalization padding pooling sparse upsampling",
		strings.TrimPrefix(def.Module().Name, "torch.nn.modules."))
}
