package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// OperatorOp returns the row of an operator that is not elementwise.
func OperatorOp(symbol, signature string, run ops.Rule, help string) ops.Op {
	usage := "x " + symbol + " other"
	if strings.HasSuffix(symbol, "x") {
		usage = symbol
	}
	return ops.Op{Names: symbol, Signature: signature, Forms: ops.Builtin, Syntax: usage, Copies: ops.Computes, Help: help, Run: run}
}

// ElementwiseOperators returns the rows of operators that share a rule, and of their augmented assignments such as +=.
func ElementwiseOperators(symbols, augmented string, rule kernel.Pointwise, inPlace kernel.Rule) []ops.Op {
	signature := "input: operand, other: operand"
	if strings.HasSuffix(symbols, "x") {
		signature = "x"
	}
	var rows []ops.Op
	for symbol := range strings.FieldsSeq(symbols) {
		rows = append(rows, OperatorOp(symbol, signature, kernel.Elementwise(rule), "Elementwise."))
	}
	for symbol := range strings.FieldsSeq(augmented) {
		rows = append(rows, OperatorOp(symbol, signature, kernel.Run(inPlace), "Elementwise, written into the left operand's storage."))
	}
	return MarkElementwise(rows)
}

// PositiveOp returns the row of +x.
func PositiveOp(run ops.Rule) ops.Op {
	op := OperatorOp("+x", "x", run, "The same values: the tensor itself in PyTorch, and a new array in NumPy.")
	op.Elementwise = true
	return op
}

// MarkElementwise sets Elementwise on each row.
func MarkElementwise(rows []ops.Op) []ops.Op {
	for i := range rows {
		rows[i].Elementwise = true
	}
	return rows
}

// ReducedShape drops the reduced dims, or keeps them with size 1.
func ReducedShape(shape []dim.Dim, reduced []int, keep bool) []dim.Dim {
	result := make([]dim.Dim, 0, len(shape))
	for d, size := range shape {
		if !slices.Contains(reduced, d) {
			result = append(result, size)
		} else if keep {
			result = append(result, dim.Of(1))
		}
	}
	return result
}

// CheckNotEmptyAlong rejects an empty dim, for a reduction such as max that has no identity.
func CheckNotEmptyAlong(k *kernel.Call, dims []int) error {
	for _, d := range dims {
		if k.IsZero(k.X.Axes[d].Size) {
			return ops.Reject(ops.ShapeMismatch, "dim %d is empty, so it has no largest or smallest element", d)
		}
	}
	return nil
}

func MatmulOperands(k *kernel.Call) (left, right kernel.Operand) {
	return k.Operand(k.X, "the left operand"), k.Operand(k.Value("other"), "the right operand")
}

// BatchDims returns the dims before the last two.
func BatchDims(l layout.Layout) layout.Layout {
	l.Axes = l.Axes[:max(l.Rank()-2, 0)]
	return l
}

func CheckInnerSizes(k *kernel.Call, left, right kernel.Operand) error {
	if columns, rows := left.Size(-1), right.Size(max(right.Rank()-2, 0)); !k.Env.NeedEq(columns, rows) {
		return ops.Reject(ops.ShapeMismatch, "%s, %v, has %v columns, and %s, %v, has %v rows",
			left.Role, ops.Shape(left.Shape()), columns, right.Role, ops.Shape(right.Shape()), rows)
	}
	return nil
}

// MatmulShape checks the shapes of a matmul, and returns those of its batch and of its result.
func MatmulShape(k *kernel.Call, left, right kernel.Operand) (batch, shape []dim.Dim, err error) {
	if err := cmp.Or(kernel.CheckRank(left, 1, layout.MaxRank), kernel.CheckRank(right, 1, layout.MaxRank)); err != nil {
		return nil, nil, err
	}
	if err := CheckInnerSizes(k, left, right); err != nil {
		return nil, nil, err
	}
	batch, err = k.Broadcast(BatchDims(left.Layout).Shape(), BatchDims(right.Layout).Shape())
	shape = slices.Clone(batch)
	if left.Rank() > 1 {
		shape = append(shape, left.Size(-2))
	}
	if right.Rank() > 1 {
		shape = append(shape, right.Size(-1))
	}
	return batch, shape, err
}

// ComputeOp returns the row of an op that computes new values, and is both a method and a function.
func ComputeOp(names, signature string, rule kernel.LayoutRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Compute(rule), Help: help}
}
