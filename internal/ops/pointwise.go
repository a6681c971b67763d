package ops

import (
	"strconv"

	"github.com/tlayout/tlayout/internal/layout"
)

// pointwise gives the layout of an elementwise op's result.
type pointwise func(k *kernel, operands ...operand) (layout.Layout, error)

func (rule pointwise) onArguments(k *kernel) (layout.Layout, error) { return rule(k, k.operands()...) }

// operands returns the tensors and numbers that an elementwise op combines: its arguments other than settings.
func (k *kernel) operands() []operand {
	var operands []operand
	for i, p := range k.params {
		if (p.kind == tensorKind || p.kind == operandKind) && k.values[i] != nil {
			operands = append(operands, k.operandOf(k.values[i], "the "+ordinal(i)+" operand"))
		}
	}
	if len(operands) == 1 {
		operands[0].role = "the input"
	}
	return operands
}

// ordinal names the operand at an index, from 0.
func ordinal(i int) string {
	if words := [...]string{"first", "second", "third"}; i < len(words) {
		return words[i]
	}
	return strconv.Itoa(i+1) + "th"
}

// iterate is PyTorch's elementwise loop: it converts the operands to one dtype, and allocates a result that follows them.
func (k *kernel) iterate(common, result layout.DType, operands ...operand) (layout.Layout, error) {
	converted := make([]operand, len(operands))
	for i, o := range operands {
		converted[i] = k.castOnCPU(o, common)
	}
	return k.allocateFor(result, converted...)
}

// allocateFor returns the result of an elementwise loop that reads its operands as they are.
func (k *kernel) allocateFor(dtype layout.DType, operands ...operand) (layout.Layout, error) {
	shape, err := k.broadcastOperands(operands)
	if err != nil {
		return layout.Layout{}, err
	}
	return following(layout.ElementwiseTorch(k.Env, shape, dtype, layoutsOf(operands)...), operands), nil
}

// commonDType promotes the operands, and checks that the op is defined on the outcome.
func (k *kernel) commonDType(takes domain, operands ...operand) (layout.DType, error) {
	common, err := torchResultType(operands...)
	if err != nil {
		return 0, err
	}
	return common, k.checkDomain(common, takes)
}

// promotingTo is the rule of an op whose loop reads and writes dtypes that follow from its operands' common one.
func promotingTo(takes domain, dtypes func(common layout.DType) (reads, writes layout.DType)) pointwise {
	return func(k *kernel, operands ...operand) (layout.Layout, error) {
		common, err := k.commonDType(takes, operands...)
		if err != nil {
			return layout.Layout{}, err
		}
		reads, writes := dtypes(common)
		return k.iterate(reads, writes, operands...)
	}
}

func promoting(takes domain) pointwise {
	return promotingTo(takes, func(t layout.DType) (_, _ layout.DType) { return t, t })
}

func comparing(takes domain) pointwise {
	return promotingTo(takes, func(t layout.DType) (_, _ layout.DType) { return t, layout.Bool })
}

func floating(takes domain) pointwise {
	return promotingTo(takes, func(t layout.DType) (_, _ layout.DType) { return torchFloat(t), torchFloat(t) })
}

func torchFloat(dtype layout.DType) layout.DType {
	if dtype.Inexact() {
		return dtype
	}
	return layout.Float32
}

// preserving is the rule of an op that allocates its result as empty_like does.
func preserving(takes domain) pointwise {
	return func(k *kernel, operands ...operand) (layout.Layout, error) {
		return operands[0].Preserved(k.Env, operands[0].DType), k.checkDomain(operands[0].DType, takes)
	}
}
