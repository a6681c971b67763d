package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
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
	return compute(func(k *kernel.Call) layout.Layout {
		a := attention{k, k.Arg("query"), k.Arg("key"), k.Arg("value"), k.OptionalArg("attn_mask")}
		a.requireRank(2)
		kernel.Check(checkSameDType(a.query, a.key, a.value), k.CheckDType(a.query.DType, kernel.Floats))
		if a.mask != nil {
			k.RejectIf(!slices.Contains([]layout.DType{layout.Bool, layout.Float32, a.query.DType}, a.mask.DType), ops.WrongDType,
				"the mask must be bool, float32 or the query's %s, not %s", a.query.DType, a.mask.DType)
		}
		if a.query.Empty(k.Env) || a.value.Empty(k.Env) {
			a.NeedsBindingIf(!a.shapesAgree(), "attention of empty tensors whose shapes differ")
			if a.value.Empty(k.Env) || k.Env.IsZero(a.query.Size(-2)) {
				return a.zeros()
			}
		}
		why := "sdpa_kernel does not allow its fused kernel"
		if fused {
			why = a.whyNotFused()
		}
		if why == "" {
			k.Note(ops.DeviceDependent, "these are the strides of the CPU's fused kernel; a GPU chooses among kernels of its own")
			return a.fused()
		}
		k.NoRuleIf(!fallback && k.X.Device != "", "this attention with only the fused kernels", "allow SDPBackend.MATH too")
		k.RejectIf(!fallback, ops.BadArgument, "the CPU has no kernel for this: %s, and sdpa_kernel does not allow the fallback", why)
		k.Note(ops.DeviceDependent, "the CPU falls back to two matmuls here, because %s; a GPU may still fuse", why)
		return a.unfused()
	})
}

type attention struct {
	*kernel.Call
	query, key, value kernel.Operand
	mask              *kernel.Operand
}

func (a attention) requireRank(least int) {
	kernel.Check(kernel.CheckRank(a.query, least, layout.MaxRank), kernel.CheckRank(a.key, least, layout.MaxRank), kernel.CheckRank(a.value, least, layout.MaxRank))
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
	case a.mask != nil && a.mask.Rank() < 2 && a.X.Device == "": // the test for the fused kernel reads two of its sizes
		kernel.Check(ops.As(ops.IndexError, kernel.CheckRank(*a.mask, 2, layout.MaxRank)))
	case !agree(3):
		return "the head sizes differ"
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

// shapesAgree reports whether the query, the key and the value fit together without broadcasting.
func (a attention) shapesAgree() bool {
	shape := func(rows, columns dim.Dim) []dim.Dim {
		return append(rules.BatchDims(a.query.Layout).Shape(), rows, columns)
	}
	return a.key.HasShape(a.Env, shape(a.value.Size(-2), a.query.Size(-1))) && a.value.HasShape(a.Env, shape(a.key.Size(-2), a.value.Size(-1)))
}

// zeros is the result if there is no query or no value. PyTorch then runs no kernel, and does not check the shapes.
func (a attention) zeros() layout.Layout {
	shape := append(a.query.Shape()[:a.query.Rank()-1], a.value.Size(-1))
	return iteratorOutput(a.Call, a.query.DType, a.query.With(a.RowMajor(shape, a.query.DType)), a.Number(ops.Float(0.0)))
}

func (a attention) fused() layout.Layout {
	if a.mask != nil {
		mask := *a.mask
		if mask.DType == layout.Bool {
			mask.Layout = iteratorOutput(a.Call, a.query.DType, mask, a.Number(ops.Float(0.0)))
		}
		shape := ops.WithLeadingOnes(mask.Shape(), 4)
		copy(shape[2:], a.scoreShape()[2:])
		mask.Layout = mask.BroadcastTo(a.Env, shape)
		if step := mask.Axes[3].Stride; !a.Env.IsZero(step) && !a.Env.Eq(step, mask.ItemSize()) {
			a.Contiguous(mask, ops.ContiguousFormat)
		}
	}
	a.NoRuleIf(!a.Env.NeedEq(a.key.Size(2), a.value.Size(2)),
		"a key and a value of different lengths, which the fused kernel does not check", "give them one length")
	return a.query.Preserved(a.Env, a.query.DType)
}

// unfused is softmax(q @ k.T + mask) @ v, in float32 or wider, with the scale split between q and k.
func (a attention) unfused() layout.Layout {
	dtype := opMathDType(a.query.DType)
	q, k, v := a.Cast(a.query, dtype), a.Cast(a.key, dtype), a.Cast(a.value, dtype)
	a.RejectIf(a.mask != nil && a.Bool("is_causal"), ops.BadArgument, "is_causal makes a mask of its own, so attn_mask must be None")
	if a.Bool("enable_gqa") {
		a.requireRank(3)
		if !a.Env.Eq(k.Size(-3), q.Size(-3)) || !a.Env.Eq(v.Size(-3), q.Size(-3)) {
			k, v = a.withRepeatedHeads(k), a.withRepeatedHeads(v)
		}
	}
	scaled := func(o kernel.Operand) kernel.Operand {
		return o.With(iteratorOutput(a.Call, dtype, o, a.Number(ops.Float(1.0))))
	}
	k.Role = "the transposed key"
	weights := kernel.Operand{Layout: multiply(a.Call, scaled(q), scaled(transposed(k))), Role: "the attention weights",
		RequiresGrad: q.RequiresGrad || k.RequiresGrad || a.mask != nil && a.mask.RequiresGrad}
	if a.mask != nil {
		kernel.Check(a.CheckBroadcastsTo(*a.mask, weights.Shape()))
	}
	result := kernel.Operand{Layout: multiply(a.Call, weights, v), Role: "the result"}
	a.Cast(weights, a.query.DType) // the kernel returns these too
	return a.Cast(result, a.query.DType).Layout
}

func (a attention) withRepeatedHeads(o kernel.Operand) kernel.Operand {
	heads, shape := a.query.Size(-3), o.Shape()
	a.RejectIf(a.Env.IsZero(o.Size(-3)) || !a.Env.NeedDivisible(heads, o.Size(-3)), ops.ShapeMismatch,
		"the query's %v heads are not a multiple of the %v heads of %s", heads, o.Size(-3), o.Role)
	shape[o.Rank()-3] = heads
	return a.CopyTo(o, a.RowMajor(shape, o.DType), ops.Because(ops.AskedToCopy, "the heads of %s are repeated to match the query's", o.Role))
}
