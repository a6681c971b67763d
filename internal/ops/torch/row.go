package torch

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// A rule that is given a kernel.Call stops at its first error, with kernel.Check and the like. Among the functions that
// such rules share, checkX returns its error, so that the caller can reorder it or change its exception, and requireX stops.

type (
	// layoutRule returns the layout of the new values that an op computes.
	layoutRule func(*kernel.Call) layout.Layout
	// outputsRule returns the layouts of all the tensors that an op computes together.
	outputsRule func(*kernel.Call) []layout.Layout
	// pointwise returns the layout of an elementwise op's result.
	pointwise func(k *kernel.Call, operands ...kernel.Operand) layout.Layout
)

const methodAndFunction = ops.Method | ops.Function

func compute(rule layoutRule) ops.Rule {
	return kernel.Compute(func(k *kernel.Call) (layout.Layout, error) { return rule(k), nil })
}

// inKernel is the rule as a kernel.Pointwise.
func (rule pointwise) inKernel(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	return rule(k, operands...), nil
}

func elementwise(rule pointwise) ops.Rule { return kernel.Elementwise(rule.inKernel) }

// computeOp returns the row of an op that computes a new tensor.
func computeOp(forms ops.Form, names, signature string, rule layoutRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: forms, Copies: ops.Computes, Run: compute(rule), Help: help}
}

// methodOp is computeOp for a method that is also a function of torch.
func methodOp(names, signature string, rule layoutRule, help string) ops.Op {
	return computeOp(methodAndFunction, names, signature, rule, help)
}

// functionalOp is computeOp for a function of torch.nn.functional.
func functionalOp(names, signature string, rule layoutRule, help string) ops.Op {
	return computeOp(ops.Functional, names, signature, rule, help)
}

// compositeOp returns the row of an op that PyTorch builds from other ops.
func compositeOp(names, signature string, forms ops.Form, copies ops.Copies, build func(*kernel.Call) *ops.Tensor, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: forms, Copies: copies, Run: kernel.Composite(build), Help: help}
}

// withOutputs completes the row of an op that returns several tensors. fields names them, as in "Q,R", or is empty for a
// plain tuple. The op returns as many of the rule's layouts as there are names.
func withOutputs(op ops.Op, fields string, rule outputsRule) ops.Op {
	all := func(k *kernel.Call) []layout.Layout {
		if fields == "" {
			return rule(k)
		}
		return rule(k)[:strings.Count(fields, ",")+1]
	}
	op.Run = compute(func(k *kernel.Call) layout.Layout {
		outputs := all(k)
		return outputs[kernel.Must(kernel.Pick(k.Call, len(outputs)))]
	})
	return kernel.WithPick(op, fields, func(k *kernel.Call) (int, bool) { return len(all(k)), true })
}

func inForms(forms ops.Form, op ops.Op) ops.Op {
	op.Forms = forms
	return op
}

func withCheck(check func(*ops.Call) *diag.Error, op ops.Op) ops.Op {
	op.InPython = check
	return op
}

func pointwiseOp(names, signature string, rule pointwise, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: methodAndFunction, Copies: ops.Computes, Help: help,
		Run: elementwise(rule)}
}

// variants is the row of an op, and that of its in-place variant. The methods complete the first.
type variants []ops.Op

func (v variants) WithOut(rule ops.OutRule) variants { return variants{v[0].WithOut(rule), v[1]} }

func (v variants) WithCUDAAutocast(cast ops.Cast) variants {
	return variants{v[0].WithCUDAAutocast(cast), v[1]}
}

func (v variants) WithCPUAutocast(cast ops.Cast) variants {
	return variants{v[0].WithCPUAutocast(cast), v[1]}
}

// withInPlace returns the row of an op, and that of its in-place variant with a trailing underscore.
func withInPlace(names, signature string, rule pointwise, help string) variants {
	return withOwnInPlace(names, signature, rule, inPlace(rule), help)
}

// inEveryForm is withInPlace where the in-place variant is a function too, as torch.exp_ is.
func inEveryForm(names, signature string, rule pointwise, help string) variants {
	return inPlaceAsFunction(withInPlace(names, signature, rule, help))
}

func inPlaceAsFunction(rows variants) variants {
	rows[1].Forms |= ops.Function
	return rows
}

// withOwnInPlace is withInPlace for an in-place variant that has a rule of its own.
func withOwnInPlace(names, signature string, rule pointwise, inPlace kernel.Rule, help string) variants {
	return []ops.Op{pointwiseOp(names, signature, rule, help), inPlaceOp(names, signature, inPlace)}
}

func inPlaceOp(names, signature string, rule kernel.Rule) ops.Op {
	first, _, _ := strings.Cut(names, " ")
	return ops.Op{Names: strings.ReplaceAll(names, " ", "_ ") + "_", Signature: signature, Forms: ops.Method, Copies: ops.Computes,
		Run: kernel.Run(rule), Help: "As " + first + ", written into the tensor's own storage."}
}

// uncastOnCPU marks a family whose operands the CPU's autocast leaves alone, unless a row says otherwise.
func uncastOnCPU(rows []ops.Op) []ops.Op {
	for i := range rows {
		rows[i].CPUAutocast = cmp.Or(rows[i].CPUAutocast, ops.NoCast)
	}
	return rows
}
