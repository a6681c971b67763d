package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// assembly runs an op that PyTorch builds from other ops. The first error ends it, so a rule needs no error checks.
type assembly struct {
	*kernel.Call
	copies []ops.Result
}

// assemblyError is the panic that ends an assembly.
type assemblyError struct{ error }

// assembledOp returns the row of such an op. Every copy on the way, except the one that holds the result, is a hidden copy.
func assembledOp(names, signature string, forms ops.Form, copies ops.Copies, build func(*assembly) *ops.Tensor, help string) ops.Op {
	run := func(k *kernel.Call) (result ops.Result, err error) {
		defer func() {
			switch stop := recover().(type) {
			case nil:
			case assemblyError:
				err = stop.error
			default:
				panic(stop)
			}
		}()
		a := &assembly{Call: k}
		return a.result(build(a)), nil
	}
	return ops.Op{Names: names, Signature: signature, Forms: forms, Copies: copies, Run: kernel.Run(run), Help: help}
}

func (a *assembly) check(err error) {
	if err != nil {
		panic(assemblyError{err})
	}
}

// require rejects the call unless a condition holds.
func (a *assembly) require(holds bool, code ops.Code, format string, args ...any) {
	if !holds {
		a.check(ops.Reject(code, format, args...))
	}
}

// axis is ops.WrapAxis.
func (a *assembly) axis(d, rank int) int {
	d, err := ops.WrapAxis(d, rank)
	a.check(err)
	return d
}

// run applies another op. Besides values, its arguments may be ints, lists of ints or of sizes, and keyword arguments.
func (a *assembly) run(name string, args ...any) *ops.Tensor {
	result, err := a.DelegateArgs(name, each.Map(args, assemblyArg)...)
	a.check(err)
	a.check(result.Tensor.Err())
	for _, hidden := range result.Hidden {
		hidden.Operand = a.argumentBehind(hidden.Operand)
		a.Hidden = append(a.Hidden, hidden)
	}
	a.Notes = ops.WithInnerNotes(a.Notes, result.Notes)
	if result.Effect == ops.Copy {
		a.copies = append(a.copies, result)
	}
	return result.Tensor
}

func assemblyArg(arg any) ops.Arg {
	switch arg := arg.(type) {
	case ops.Arg:
		return arg
	case int:
		return ops.Arg{Value: dim.Of(int64(arg))}
	case []int:
		return ops.Arg{Value: ops.Tuple(each.Map(arg, func(n int) ops.Value { return dim.Of(int64(n)) }))}
	case []dim.Dim:
		return ops.Arg{Value: ops.TupleOf(arg)}
	}
	value, _ := arg.(ops.Value)
	return ops.Arg{Value: value}
}

// argumentBehind returns the call's argument that t is a view of, or nil if t is a temporary.
func (a *assembly) argumentBehind(t *ops.Tensor) *ops.Tensor {
	arguments := a.Tensors()
	if t == nil || slices.Contains(arguments, t) {
		return t
	}
	if i := slices.IndexFunc(arguments, func(argument *ops.Tensor) bool { return argument.Storage == t.Storage }); i >= 0 {
		return arguments[i]
	}
	return nil
}

func (a *assembly) result(t *ops.Tensor) ops.Result {
	result := ops.Result{Tensor: t.WithLayout(t.Layout), Effect: ops.Compute}
	if source := a.argumentBehind(t); source == t {
		result.Effect = ops.Same
	} else if source != nil {
		result.Effect = ops.View
	}
	for _, copied := range a.copies {
		for i, move := range copied.Moves {
			copied.Moves[i].Source = a.argumentBehind(move.Source)
		}
		if slices.ContainsFunc(copied.Moves, func(move ops.Move) bool { return move.Source == nil }) {
			copied.Moves = nil
		}
		switch {
		case copied.Tensor.Storage != t.Storage:
			var from kernel.Operand
			if len(copied.Moves) > 0 {
				from.Tensor = copied.Moves[0].Source
			}
			a.CopyTo(from, copied.Tensor.Layout, copied.Why)
		case a.Op.Copies != ops.Computes:
			result.Effect, result.Why, result.Moves = ops.Copy, copied.Why, copied.Moves
		}
	}
	return result
}

// part is t's slice from start to stop along a dim. A bound may be nil.
func (a *assembly) part(t *ops.Tensor, d int, start, stop any) *ops.Tensor {
	d = a.axis(d, t.Rank())
	l, _, err := indexItem(a.Call.Call, t.Layout, d, ops.Slice{Start: assemblyArg(start).Value, Stop: assemblyArg(stop).Value})
	a.check(err)
	return t.WithLayout(l)
}
