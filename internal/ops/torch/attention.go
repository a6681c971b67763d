package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

func attentionOps() []ops.Op {
	return []ops.Op{{
		Names: "scaled_dot_product_attention", Forms: ops.Functional, Copies: ops.Computes, Run: AttentionWith(true, true),
		Signature: "query: tensor, key: tensor, value: tensor, attn_mask: tensor = None, dropout_p: number = 0, is_causal: bool = False, " +
			"*, scale: number = None, enable_gqa: bool = False",
		CPUAutocast: ops.ToLow, CUDAAutocast: ops.ToLow,
		Help: "Attention. The fused kernel keeps the query's order of strides; the fallback is row-major, and may copy.",
	}}
}

// AttentionWith returns the rule of attention inside sdpa_kernel, which allows only some of the CPU's two kernels.
func AttentionWith(fused, fallback bool) ops.Rule {
	return kernel.Compute(func(k *kernel.Call) (layout.Layout, error) {
		a := attention{k, k.Arg("query"), k.Arg("key"), k.Arg("value"), k.OptionalArg("attn_mask")}
		if err := a.check(); err != nil {
			return layout.Layout{}, err
		}
		why := "sdpa_kernel does not allow its fused kernel"
		if fused {
			why = a.whyNotFused()
		}
		switch {
		case why == "":
			k.Note(ops.DeviceDependent, "these are the strides of the CPU's fused kernel; a GPU chooses among kernels of its own")
			return a.fused()
		case fallback:
			k.Note(ops.DeviceDependent, "the CPU falls back to two matmuls here, because %s; a GPU may still fuse", why)
			return a.unfused()
		case k.X.Device != "" || a.query.Empty(k.Env) || a.key.Empty(k.Env):
			return layout.Layout{}, ops.NoRule("this attention with only the fused kernels", "allow SDPBackend.MATH too")
		}
		return layout.Layout{}, ops.Reject(ops.BadArgument, "the CPU has no kernel for this: %s, and sdpa_kernel does not allow the fallback", why)
	})
}

type attention struct {
	*kernel.Call
	query, key, value kernel.Operand
	mask              *kernel.Operand
}

func (a attention) check() error {
	err := cmp.Or(kernel.CheckRank(a.query, 2, layout.MaxRank), kernel.CheckRank(a.key, 2, layout.MaxRank), kernel.CheckRank(a.value, 2, layout.MaxRank),
		checkSameDType(a.query, a.key, a.value), a.CheckDType(a.query.DType, kernel.Floats))
	if err != nil || a.mask == nil {
		return err
	}
	if dtype := a.mask.DType; dtype != layout.Bool && dtype != layout.Float32 && dtype != a.query.DType {
		return ops.Reject(ops.WrongDType, "the mask must be bool, float32 or the query's %s, not %s", a.query.DType, dtype)
	}
	return nil
}

// whyNotFused says why the CPU's fused kernel does not apply. It returns "" if the kernel does.
func (a attention) whyNotFused() string {
	q, k, v := a.query, a.key, a.value
	agree := func(d int) bool { return a.Env.Eq(q.Size(d), k.Size(d)) && a.Env.Eq(q.Size(d), v.Size(d)) }
	strided := func(o kernel.Operand) bool { return !a.Env.Eq(o.Axes[3].Stride, o.ItemSize()) }
	dropout, _ := ops.AsFloat(a.Value("dropout_p"))
	switch {
	case q.Rank() != 4 || k.Rank() != 4 || v.Rank() != 4:
		return "its fused kernel takes only 4 dims"
	case dropout > 0:
		return "its fused kernel has no dropout"
	case a.mask != nil && a.mask.RequiresGrad:
		return "its fused kernel gives no gradient for a mask"
	case !agree(0) || !agree(1) && !a.sharesHeads():
		return "the batch sizes or head counts differ"
	case !agree(3):
		return "the head sizes differ"
	case a.Env.IsZero(q.Size(2)) || a.Env.IsZero(k.Size(2)):
		return "a sequence is empty"
	case a.mask != nil && (a.mask.Rank() != 2 && a.mask.Rank() != 4 || a.CheckBroadcastsTo(*a.mask, a.scoreShape()) != nil):
		return "its fused kernel takes only masks of 2 or 4 dims"
	case slices.ContainsFunc([]kernel.Operand{q, k, v}, strided):
		return "a last dim's stride is not 1"
	}
	return ""
}

// sharesHeads reports whether groups of the query's heads share one head of the key and the value.
func (a attention) sharesHeads() bool {
	heads := a.key.Size(1)
	return a.Bool("enable_gqa") && a.Env.Eq(heads, a.value.Size(1)) && !a.Env.IsZero(heads) && a.Env.NeedDivisible(a.query.Size(1), heads)
}

func (a attention) scoreShape() []dim.Dim { return append(a.query.Shape()[:3], a.key.Size(2)) }

func (a attention) fused() (layout.Layout, error) {
	if a.mask != nil {
		mask := *a.mask
		if mask.DType == layout.Bool {
			mask.Layout, _ = iteratorOutput(a.Call, a.query.DType, mask, a.Number(ops.Float(0.0)))
		}
		shape := ops.WithLeadingOnes(mask.Shape(), 4)
		copy(shape[2:], a.scoreShape()[2:])
		mask.Layout = mask.BroadcastTo(a.Env, shape)
		if step := mask.Axes[3].Stride; !a.Env.IsZero(step) && !a.Env.Eq(step, mask.ItemSize()) {
			a.Contiguous(mask, ops.ContiguousFormat)
		}
	}
	if !a.Env.NeedEq(a.key.Size(2), a.value.Size(2)) {
		return layout.Layout{}, ops.NoRule("a key and a value of different lengths, which the fused kernel does not check", "give them one length")
	}
	return a.query.Preserved(a.Env, a.query.DType), nil
}

// unfused is softmax(q @ k.T + mask) @ v, in float32 or wider, with the scale split between q and k.
func (a attention) unfused() (layout.Layout, error) {
	dtype := opMathDType(a.query.DType)
	q, k, v := a.Cast(a.query, dtype), a.Cast(a.key, dtype), a.Cast(a.value, dtype)
	if a.mask != nil && a.Bool("is_causal") {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "is_causal makes a mask of its own, so attn_mask must be None")
	}
	if a.Bool("enable_gqa") {
		var err error
		if k, v, err = a.withRepeatedHeads(k, v); err != nil {
			return layout.Layout{}, err
		}
	}
	scaled := func(o kernel.Operand) kernel.Operand {
		o.Layout, _ = iteratorOutput(a.Call, dtype, o, a.Number(ops.Float(1.0)))
		return o
	}
	k.Role = "the transposed key"
	scores, err := multiply(a.Call, scaled(q), scaled(transposed(k)))
	if err == nil && a.mask != nil {
		err = a.CheckBroadcastsTo(*a.mask, scores.Shape())
	}
	if err != nil {
		return scores, err
	}
	weights := kernel.Operand{Layout: scores, Role: "the attention weights",
		RequiresGrad: q.RequiresGrad || k.RequiresGrad || a.mask != nil && a.mask.RequiresGrad}
	result, err := multiply(a.Call, weights, v)
	if err != nil {
		return result, err
	}
	a.Cast(weights, a.query.DType) // the kernel returns these too
	return a.Cast(kernel.Operand{Layout: result, Role: "the result"}, a.query.DType).Layout, nil
}

func (a attention) withRepeatedHeads(key, value kernel.Operand) (_, _ kernel.Operand, err error) {
	shared := []kernel.Operand{key, value}
	if err := cmp.Or(kernel.CheckRank(a.query, 3, layout.MaxRank), kernel.CheckRank(key, 3, layout.MaxRank),
		kernel.CheckRank(value, 3, layout.MaxRank)); err != nil {
		return key, value, err
	}
	heads := a.query.Size(-3)
	if a.Env.Eq(key.Size(-3), heads) && a.Env.Eq(value.Size(-3), heads) {
		return key, value, nil
	}
	for i, o := range shared {
		if a.Env.IsZero(o.Size(-3)) || !a.Env.NeedDivisible(heads, o.Size(-3)) {
			return key, value, ops.Reject(ops.ShapeMismatch, "the query's %v heads cannot share the %v of %s", heads, o.Size(-3), o.Role)
		}
		shape := o.Shape()
		shape[o.Rank()-3] = heads
		shared[i] = a.CopyTo(o, layout.PackedRowMajor(a.Env, shape, o.DType),
			ops.Because(ops.AskedToCopy, "the heads of %s are repeated to match the query's", o.Role))
	}
	return shared[0], shared[1], nil
}
