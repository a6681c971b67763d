package ops

import (
	"cmp"
	"slices"
)

func torchWriteOps() []Op {
	return []Op{
		{Names: "copy_", Signature: "x, (src)|other: operand, non_blocking: bool = False", Forms: Method, Copies: Computes,
			Run: running(torchCopyInto), Help: "Overwrite with another tensor's values, which broadcast."},
		{Names: "fill_", Signature: "x, value: operand", Forms: Method, Copies: Computes, Run: running(torchFill),
			Help: "Overwrite with one value; allowed on an expanded tensor."},
		{Names: "zero_", Signature: "x", Forms: Method, Copies: Computes, Run: running((*kernel).written), Help: "As fill_(0)."},
		{Names: "masked_fill_", Signature: "x, mask: tensor, value: operand", Forms: Method, Copies: Computes,
			Run: running(torchMaskedFillInPlace), Help: "Overwrite where the mask holds."},
		{Names: "normal_", Signature: "x, mean: number = 0, std: number = 1", Forms: Method, Copies: Computes,
			Run: running(torchNormal), Help: "Overwrite with normal random values."},
		{Names: "uniform_", Signature: "x, from: number = 0, to: number = 1", Forms: Method, Copies: Computes,
			Run: running(torchUniform), Help: "Overwrite with uniform random values."},
		{Names: "bernoulli_", Signature: "x, p: number = 0.5", Forms: Method, Copies: Computes,
			Run: running(torchBernoulli), Help: "Overwrite with random zeros and ones."},
	}
}

// written is the result of an op that has written into its input.
func (k *kernel) written() (Result, error) {
	if k.X.Grad == Leaf && k.X.RequiresGrad() && !k.NoGrad {
		return Result{}, reject(onAutograd, "autograd forbids writing to a tensor made with requires_grad=True, or to a view of one; "+
			"write to its detach(), or under no_grad")
	}
	if k.X.Sibling && k.X.RequiresGrad() && !k.NoGrad {
		k.note(onAutograd, "with grad enabled PyTorch raises here, since autograd forbids writing to a piece of split, chunk or unbind; "+
			"write out of place, or cut with slices")
	}
	return Result{Tensor: k.X.viewed(k.X.Layout), Effect: Compute, InPlace: true}, nil
}

// inPlace runs an elementwise op with its first operand as the result.
func (rule pointwise) inPlace(k *kernel) (Result, error) {
	operands := k.operands()
	result, err := rule(k, operands...)
	if err != nil {
		return Result{}, err
	}
	if result.DType.Kind() > k.X.DType.Kind() {
		return Result{}, reject(wrongDType, "the result is %s, which cannot be written into a tensor of %s", result.DType, k.X.DType)
	}
	if err := k.checkTorchWrite(k.X, operands[1:]...); err != nil {
		return Result{}, err
	}
	return k.written()
}

// checkTorchWrite applies PyTorch's checks on a write. They catch only the overlaps that are cheap to see.
func (k *kernel) checkTorchWrite(target *Tensor, sources ...operand) error {
	for _, from := range sources {
		if err := k.checkStretches(from, target.Shape()); err != nil {
			return err
		}
	}
	if target.Empty(k.Env) {
		return nil
	}
	for d, a := range target.Axes {
		if k.isZero(a.Stride) && !k.isOne(a.Size) {
			return reject(selfOverlap, "dim %d has stride 0, so its %v elements share one address and cannot each be written; clone it first", d, a.Size)
		}
	}
	if slices.ContainsFunc(sources, func(from operand) bool { return k.overlapsInPart(target, from.tensor) }) {
		return reject(selfOverlap, "the write would overwrite values that it has yet to read; clone what is read first")
	}
	return nil
}

// overlapsInPart reports whether two dense tensors share some bytes without being the same view.
func (k *kernel) overlapsInPart(a, b *Tensor) bool {
	if b == nil || a.Storage != b.Storage || b.Empty(k.Env) || !a.Dense(k.Env) || !b.Dense(k.Env) {
		return false
	}
	firstA, endA := a.Placed().Extent(k.Env)
	firstB, endB := b.Placed().Extent(k.Env)
	if k.Env.Eq(firstA, firstB) && k.Env.Eq(endA, endB) {
		return !slices.EqualFunc(a.ByteStrides(), b.ByteStrides(), k.Env.Eq)
	}
	return k.Env.Less(firstA, endB) && k.Env.Less(firstB, endA)
}

func (k *kernel) randomized(takes domain) (Result, error) {
	if k.X.Empty(k.Env) { // no kernel runs, so none can object to the dtype
		return k.written()
	}
	return preserving(takes).inPlace(k)
}

func torchNormal(k *kernel) (Result, error) {
	if std, _ := AsFloat(k.Value("std")); std < 0 {
		return Result{}, reject(outOfRange, "std cannot be negative, and is %v", std)
	}
	return k.randomized(inexact)
}

func torchUniform(k *kernel) (Result, error) {
	if err := k.checkAscending("from", "to"); err != nil {
		return Result{}, err
	}
	return preserving(inexact).inPlace(k)
}

func torchBernoulli(k *kernel) (Result, error) {
	if err := k.checkProbability(); err != nil {
		return Result{}, err
	}
	return k.randomized(ordered)
}

func (k *kernel) checkProbability() error {
	if p, _ := AsFloat(k.Value("p")); p < 0 || p > 1 {
		return reject(outOfRange, "p is a probability, so it cannot be %v", p)
	}
	return nil
}

// checkAscending checks two arguments that bound a range, where both are known.
func (k *kernel) checkAscending(lower, upper string) error {
	low, lowKnown := AsFloat(k.Value(lower))
	high, highKnown := AsFloat(k.Value(upper))
	if lowKnown && highKnown && low > high {
		return reject(badArgument, "%s is %v, which is above %s, %v", lower, low, upper, high)
	}
	return nil
}

func torchCopyInto(k *kernel) (Result, error) {
	if err := k.checkTorchCopy(k.X, k.operandOf(k.Value("src"), "the source")); err != nil {
		return Result{}, err
	}
	return k.written()
}

// checkTorchCopy checks copy_, which has nothing to do if it is given the very same view.
func (k *kernel) checkTorchCopy(target *Tensor, from operand) error {
	if t := from.tensor; t != nil && t.Storage == target.Storage && t.DType == target.DType && k.Env.Eq(t.Offset, target.Offset) &&
		t.HasShape(k.Env, target.Shape()) && slices.EqualFunc(t.ByteStrides(), target.ByteStrides(), k.Env.Eq) {
		return nil
	}
	return k.checkTorchWrite(target, from)
}

func torchFill(k *kernel) (Result, error) {
	if err := cmp.Or(checkRank(k.named("value"), 0, 0), k.checkFilled(k.X.Layout, k.Value("value"))); err != nil {
		return Result{}, err
	}
	if k.tensor("value") != nil {
		if err := k.checkTorchWrite(k.X); err != nil {
			return Result{}, err
		}
	}
	return k.written()
}

// checkFillValue checks that the value argument is one number, and that the input's dtype can hold it.
func (k *kernel) checkFillValue() error {
	return cmp.Or(checkRank(k.named("value"), 0, 0), checkTorchHolds(k.Value("value"), k.X.DType))
}

func torchMaskedFillInPlace(k *kernel) (Result, error) {
	if err := k.checkMaskAndValue(); err != nil {
		return Result{}, err
	}
	if err := k.checkStretches(k.named("mask"), k.X.Shape()); err != nil {
		return Result{}, err
	}
	return k.written()
}
