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

// castPolicy lists the ops whose floating operands autocast converts on one kind of device.
type castPolicy struct{ toLow, toFloat32, toWidest string }

const products = "@ matmul mm bmm addmm addbmm baddbmm linear prelu scaled_dot_product_attention " +
	"conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d "

const losses = "cross_entropy nll_loss l1_loss mse_loss smooth_l1_loss huber_loss kl_div binary_cross_entropy_with_logits "

func castPolicyOf(device string) (policy castPolicy, isKnown bool) {
	switch device {
	case "cpu":
		return castPolicy{products, losses + "binary_cross_entropy prod polar view_as_complex grid_sample avg_pool3d max_pool3d adaptive_avg_pool3d adaptive_max_pool3d", "cat concat concatenate stack"}, true
	case "cuda":
		return castPolicy{products + "mv einsum", losses + "** pow square exp expm1 log log2 log10 log1p reciprocal rsqrt acos arccos asin arcsin cosh sinh tan erfinv softplus " +
			"softmax log_softmax logsumexp sum prod cumsum cumprod norm vector_norm layer_norm group_norm rms_norm interpolate", "addcmul addcdiv atan2 arctan2 dot grid_sample"}, true
	}
	return castPolicy{}, false
}

// leftAlone lists the computing ops, besides the elementwise ones, that call nothing which autocast converts for.
const leftAlone = "[]= softmax log_softmax layer_norm group_norm batch_norm rms_norm embedding dropout sum mean max min amax amin argmax argmin " +
	"std var cumsum sort topk any all where masked_fill tril triu gelu silu max_pool1d max_pool2d avg_pool1d avg_pool2d adaptive_avg_pool1d adaptive_avg_pool2d"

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

// underAutocast runs an op or a library function on what autocast makes of its arguments. isPlain says that it calls no
// other op.
func (m *machine) underAutocast(name string, isPlain bool, args interp.Args, run func(interp.Args) Value) Value {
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
	policy, isKnown := castPolicyOf(device)
	switch {
	case !isOn || floats == nil || ops.HasWord("to type_as float half bfloat16 double", name):
		return run(args)
	case ops.HasWord(policy.toLow, name):
	case slices.ContainsFunc(floats, func(t *tensor) bool { return t.now().DType != to && t.now().DType != layout.Float32 }):
		return m.unknownUnderAutocast(name+" of this dtype", args) // ops that join tensors reject it
	case ops.HasWord(policy.toFloat32, name) && !slices.ContainsFunc(args, func(arg ops.Arg) bool { return interp.Is[dtype](arg.Value) }),
		ops.HasWord(policy.toWidest, name) && has(layout.Float32):
		to = layout.Float32
	case isKnown && (isPlain || ops.HasWord(leftAlone, name)):
		return run(args)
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
		cast := m.callOp(catalog.Find(ops.Torch, "to", ops.Method), interp.Positional(v, dtype{DType: to, framework: ops.Torch}), ops.AsMethod)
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
