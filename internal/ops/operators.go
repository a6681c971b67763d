package ops

import (
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
)

// operator is one of Python's operators, with its rule in each framework.
type operator struct {
	symbols string // those that share the rules
	updates string // their augmented assignments, if they have them
	torch   pointwise
	numpy   ufunc
}

func binaryOperators() []operator {
	return []operator{
		{"+ *", "+= *=", promoting(anyDType), ufunc{takes: anyDType}},
		{"-", "-=", torchSub, ufunc{takes: numeric}},
		{"/", "/=", torchSlash, numpyDivide()},
		{"// %", "//= %=", torchWholeDiv, ufunc{takes: ordered, reads: boolAsInt8}},
		{"**", "**=", torchPow, ufunc{takes: anyDType, reads: squareOrPower, isPower: true}},
		{"& | ^", "&= |= ^=", promoting(bitwise), ufunc{takes: bitwise}},
		{"<< >>", "<<= >>=", promoting(integers), ufunc{takes: bitwise, reads: boolAsInt8}},
		{"== !=", "", comparing(anyDType), numpyComparison()},
		{"< <= > >=", "", comparing(ordered), numpyComparison()},
	}
}

func unaryOperators() []operator {
	return []operator{
		{"-x", "", promoting(numeric), ufunc{takes: numeric}},
		{"~x", "", promoting(bitwise), ufunc{takes: bitwise}},
	}
}

func operatorOps(framework Framework) []Op {
	var rows []Op
	add := func(names, signature, help string, run func(*Call) (Result, error)) {
		for name := range strings.FieldsSeq(names) {
			rows = append(rows, Op{Names: name, Signature: signature, Forms: Builtin, Syntax: operatorSyntax(name), Copies: Computes, Help: help, Run: run})
		}
	}
	addAll := func(signature string, operators []operator) {
		for _, o := range operators {
			rule, update := o.torch, o.torch.inPlace
			if framework == NumPy {
				rule, update = o.numpy.apply, o.numpy.inPlace
			}
			add(o.symbols, signature, "Elementwise.", computing(rule.onArguments))
			add(o.updates, signature, "Elementwise, written into the left operand's storage.", running(update))
		}
	}
	addAll(binarySignature, binaryOperators())
	addAll(unarySignature, unaryOperators())
	product, assign, plus := torchMatmul, torchAssign, running(torchPlus)
	if framework == NumPy {
		product, assign, plus = numpyMatmul, numpyAssign, computing(pointwise(ufunc{takes: numeric}.apply).onArguments)
	}
	add("+x", unarySignature, "The same values: the tensor itself in PyTorch, and a new array in NumPy.", plus)
	rows = elementwise(rows)
	add("@", "x, other: tensor", "As matmul.", computing(product))
	if framework == NumPy { // PyTorch has no such method, so Python binds the name to the product
		add("@=", "x, other: tensor", "As matmul, written into the left operand's storage.", running(numpyMatmulInPlace))
	}
	add("[]=", "x, index: any, value: any", "Written x[index] = value.", running(assign))
	return rows
}

func operatorSyntax(name string) string {
	switch {
	case name == "[]=":
		return "x[…] = value"
	case strings.HasSuffix(name, "x"):
		return name
	}
	return "x " + name + " other"
}

// squareOrPower is the dtype that ** reads in NumPy, which takes x ** 2 for np.square(x).
func squareOrPower(common layout.DType, operands []operand) layout.DType {
	if exponent, _ := AsFloat(operands[1].number); exponent == 2 && operands[1].DType.Integer() && !operands[0].tensor.Scalar {
		common = operands[0].DType
	}
	return boolAsInt8(common, operands)
}

func torchPlus(k *kernel) (Result, error) {
	if k.X.DType == layout.Bool {
		return Result{}, k.checkDomain(layout.Bool, numeric)
	}
	return k.same()
}

// torchSlash is div, except that a number over a tensor is the tensor's reciprocal times the number.
func torchSlash(k *kernel, operands ...operand) (layout.Layout, error) {
	if operands[0].number == nil {
		return torchDiv(k, operands...)
	}
	reciprocal, err := floating(anyDType)(k, operands[1])
	if err != nil {
		return reciprocal, err
	}
	return promoting(anyDType)(k, operands[1].with(reciprocal), operands[0])
}
