package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchAttentionOps() []Op {
	return []Op{{
		Names: "scaled_dot_product_attention", Forms: Functional, Copies: Computes, Run: computing(torchAttention),
		Signature: "query: tensor, key: tensor, value: tensor, attn_mask: tensor = None, dropout_p: number = 0, is_causal: bool = False, " +
			"*, scale: number = None, enable_gqa: bool = False",
		Help: "Attention. The fused kernel keeps the query's order of strides; the fallback is row-major, and may copy.",
	}}
}

type attention struct {
	*kernel
	query, key, value operand
	mask              *operand
}

func torchAttention(k *kernel) (layout.Layout, error) {
	a := attention{k, k.named("query"), k.named("key"), k.named("value"), k.optional("attn_mask")}
	if err := a.check(); err != nil {
		return layout.Layout{}, err
	}
	obstacle := a.obstacleToFusing()
	if obstacle == "" {
		k.note(otherDevice, "these are the strides of the CPU's fused kernel; a GPU chooses among kernels of its own")
		return a.fused()
	}
	k.note(otherDevice, "the CPU falls back to two matmuls here, because %s; a GPU may still fuse", obstacle)
	return a.unfused()
}

func (a attention) check() error {
	err := cmp.Or(checkRank(a.query, 2, layout.MaxRank), checkRank(a.key, 2, layout.MaxRank), checkRank(a.value, 2, layout.MaxRank),
		checkSameDType(a.query, a.key, a.value), a.checkDomain(a.query.DType, floats))
	if err != nil || a.mask == nil {
		return err
	}
	if dtype := a.mask.DType; dtype != layout.Bool && dtype != layout.Float32 && dtype != a.query.DType {
		return reject(wrongDType, "the mask must be bool, float32 or the query's %s, not %s", a.query.DType, dtype)
	}
	return nil
}

// obstacleToFusing says why the CPU's fused kernel does not apply, or nothing if it does.
func (a attention) obstacleToFusing() string {
	q, k, v := a.query, a.key, a.value
	agree := func(d int) bool { return a.Env.Eq(q.size(d), k.size(d)) && a.Env.Eq(q.size(d), v.size(d)) }
	strided := func(o operand) bool { return !a.Env.Eq(o.Axes[3].Stride, o.ItemSize()) }
	dropout, _ := AsFloat(a.Value("dropout_p"))
	switch {
	case q.Rank() != 4 || k.Rank() != 4 || v.Rank() != 4:
		return "its fused kernel takes only 4 dims"
	case dropout > 0:
		return "its fused kernel has no dropout"
	case a.mask != nil && a.mask.learned:
		return "its fused kernel gives no gradient for a mask"
	case !agree(0) || !agree(1) && !a.sharesHeads():
		return "the batch sizes or head counts differ"
	case !agree(3):
		return "the head sizes differ"
	case a.isZero(q.size(2)) || a.isZero(k.size(2)):
		return "a sequence is empty"
	case a.mask != nil && (a.mask.Rank() != 2 && a.mask.Rank() != 4 || a.checkStretches(*a.mask, a.scoreShape()) != nil):
		return "its fused kernel takes only masks of 2 or 4 dims"
	case slices.ContainsFunc([]operand{q, k, v}, strided):
		return "a last dim's stride is not 1"
	}
	return ""
}

// sharesHeads reports whether groups of the query's heads share one head of the key and the value.
func (a attention) sharesHeads() bool {
	heads := a.key.size(1)
	return a.flag("enable_gqa") && a.Env.Eq(heads, a.value.size(1)) && !a.isZero(heads) && a.Env.NeedDivisible(a.query.size(1), heads)
}

func (a attention) scoreShape() []dim.Dim { return append(a.query.Shape()[:3], a.key.size(2)) }

func (a attention) fused() (layout.Layout, error) {
	if a.mask != nil {
		mask := *a.mask
		if mask.DType == layout.Bool {
			mask.Layout, _ = a.allocateFor(a.query.DType, mask, a.number(Float(0.0)))
		}
		shape := withLeadingOnes(mask.Shape(), 4)
		copy(shape[2:], a.scoreShape()[2:])
		mask.Layout = mask.Stretched(a.Env, shape)
		if step := mask.Axes[3].Stride; !a.isZero(step) && !a.Env.Eq(step, mask.ItemSize()) {
			a.packed(mask, ContiguousFormat)
		}
	}
	if !a.Env.NeedEq(a.key.size(2), a.value.size(2)) {
		return layout.Layout{}, unsupportedForm("a key and a value of different lengths, which the fused kernel does not check", "give them one length")
	}
	return a.query.Preserved(a.Env, a.query.DType), nil
}

// unfused is softmax(q @ k.T + mask) @ v, in float32 or wider, with the scale split between q and k.
func (a attention) unfused() (layout.Layout, error) {
	dtype := widened(a.query.DType)
	q, k, v := a.cast(a.query, dtype), a.cast(a.key, dtype), a.cast(a.value, dtype)
	if a.mask != nil && a.flag("is_causal") {
		return layout.Layout{}, reject(badArgument, "is_causal makes a mask of its own, so attn_mask must be None")
	}
	if a.flag("enable_gqa") {
		var err error
		if k, v, err = a.withRepeatedHeads(k, v); err != nil {
			return layout.Layout{}, err
		}
	}
	scaled := func(o operand) operand {
		o.Layout, _ = a.allocateFor(dtype, o, a.number(Float(1.0)))
		return o
	}
	k.role = "the transposed key"
	scores, err := a.matmul(scaled(q), scaled(transposed(k)))
	if err == nil && a.mask != nil {
		err = a.checkStretches(*a.mask, scores.Shape())
	}
	if err != nil {
		return scores, err
	}
	weights := operand{Layout: scores, role: "the attention weights", learned: q.learned || k.learned || a.mask != nil && a.mask.learned}
	result, err := a.matmul(weights, v)
	if err != nil {
		return result, err
	}
	a.cast(weights, a.query.DType) // the kernel returns these too
	return a.cast(operand{Layout: result, role: "the result"}, a.query.DType).Layout, nil
}

func (a attention) withRepeatedHeads(key, value operand) (_, _ operand, err error) {
	shared := []operand{key, value}
	if err := cmp.Or(checkRank(a.query, 3, layout.MaxRank), checkRank(key, 3, layout.MaxRank), checkRank(value, 3, layout.MaxRank)); err != nil {
		return key, value, err
	}
	heads := a.query.size(-3)
	if a.Env.Eq(key.size(-3), heads) && a.Env.Eq(value.size(-3), heads) {
		return key, value, nil
	}
	for i, o := range shared {
		if a.isZero(o.size(-3)) || !a.Env.NeedDivisible(heads, o.size(-3)) {
			return key, value, reject(shapeMismatch, "the query's %v heads cannot share the %v of %s", heads, o.size(-3), o.role)
		}
		shape := o.Shape()
		shape[o.Rank()-3] = heads
		shared[i] = a.hide(o, layout.PackedRowMajor(a.Env, shape, o.DType), Because(AskedToCopy, "the heads of %s are repeated to match the query's", o.role))
	}
	return shared[0], shared[1], nil
}
