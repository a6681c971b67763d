package kernel

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
)

// Composite turns a rule that calls other ops, with [Call.Apply], into an ops.Rule. Every copy on the way is a hidden copy,
// except the one that holds the result.
func Composite(build func(*Call) *ops.Tensor) ops.Rule {
	return Run(func(k *Call) (ops.Result, error) { return k.compositeResult(build(k)), nil })
}

// Apply runs another op. Besides values, its arguments may be ints, lists of ints or of sizes, and keyword arguments.
func (k *Call) Apply(name string, args ...any) *ops.Tensor {
	result := Must(k.DelegateArgs(name, each.Map(args, ArgOf)...))
	Check(result.Tensor.Err())
	for _, hidden := range result.Hidden {
		hidden.Operand = k.ArgumentBehind(hidden.Operand)
		k.Hidden = append(k.Hidden, hidden)
	}
	k.Notes = ops.WithInnerNotes(k.Notes, result.Notes)
	if result.Effect == ops.Copy {
		k.copies = append(k.copies, result)
	}
	return result.Tensor
}

// ArgOf converts one of Apply's arguments.
func ArgOf(arg any) ops.Arg {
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

// ArgumentBehind returns the call's argument that t is a view of, or nil if t is a temporary.
func (k *Call) ArgumentBehind(t *ops.Tensor) *ops.Tensor {
	arguments := k.Tensors()
	if t == nil || slices.Contains(arguments, t) {
		return t
	}
	if i := slices.IndexFunc(arguments, func(argument *ops.Tensor) bool { return argument.Storage == t.Storage }); i >= 0 {
		return arguments[i]
	}
	return nil
}

func (k *Call) compositeResult(t *ops.Tensor) ops.Result {
	result := ops.Result{Tensor: t.WithLayout(t.Layout), Effect: ops.Compute}
	if source := k.ArgumentBehind(t); source == t {
		result.Effect = ops.Same
	} else if source != nil {
		result.Effect = ops.View
	}
	for _, copied := range k.copies {
		for i, move := range copied.Moves {
			copied.Moves[i].Source = k.ArgumentBehind(move.Source)
		}
		if slices.ContainsFunc(copied.Moves, func(move ops.Move) bool { return move.Source == nil }) {
			copied.Moves = nil
		}
		switch {
		case copied.Tensor.Storage != t.Storage:
			var from Operand
			if len(copied.Moves) > 0 {
				from.Tensor = copied.Moves[0].Source
			}
			k.CopyTo(from, copied.Tensor.Layout, copied.Why)
		case k.Op.Copies != ops.Computes:
			result.Effect, result.Why, result.Moves = ops.Copy, copied.Why, copied.Moves
		}
	}
	return result
}
