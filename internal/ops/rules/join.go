package rules

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// Join turns a rule for a list of tensors into an ops.Rule.
func Join(join func(k *kernel.Call, parts []kernel.Operand) (ops.Result, error)) ops.Rule {
	run := kernel.Run(func(k *kernel.Call) (ops.Result, error) {
		parts := each.Map(k.Tensors(), func(t *ops.Tensor) kernel.Operand {
			return kernel.Operand{Layout: t.Placed(), Role: "a tensor", Tensor: t}
		})
		return join(k, parts)
	})
	return func(c *ops.Call) (ops.Result, error) {
		if len(c.Tensors()) > 0 {
			return run(c)
		}
		err := ops.Reject(ops.BadArgument, "there is nothing to join")
		if !strings.HasSuffix(c.Op.Name(), "stack") {
			err = ops.As(ops.ValueError, err)
		}
		return ops.Result{}, err
	}
}

// JoinedShape checks that the parts match in all but one dim, and returns that dim and the result's shape.
func JoinedShape(k *kernel.Call, parts []kernel.Operand, along int) (int, []dim.Dim, error) {
	shape := parts[0].Shape()
	d, err := ops.WrapAxis(along, len(shape))
	if err != nil {
		return 0, nil, err
	}
	for _, part := range parts[1:] {
		own := part.Shape()
		if len(own) != len(shape) || !slices.EqualFunc(own[:d], shape[:d], k.Env.NeedEq) || !slices.EqualFunc(own[d+1:], shape[d+1:], k.Env.NeedEq) {
			return 0, nil, ops.Reject(ops.ShapeMismatch, "shapes %v and %v must agree in all but dim %d", ops.Shape(parts[0].Shape()), ops.Shape(own), d)
		}
		shape[d] = shape[d].Add(own[d])
	}
	return d, shape, nil
}

// Concatenated is the result of copying the parts into a layout, one after another along dim d.
func Concatenated(k *kernel.Call, parts []kernel.Operand, d int, to layout.Layout) ops.Result {
	result := ops.Result{Tensor: k.NewTensor(to), Effect: ops.Copy, Why: ops.Because(ops.AskedToCopy, "joining tensors always copies each of them")}
	start := dim.Of(0)
	for _, part := range parts {
		size := part.Size(d)
		result.Moves = append(result.Moves, ops.Move{Source: part.Tensor, From: part.Layout, To: to.Slice(d, start, size, dim.Of(1))})
		start = start.Add(size)
	}
	return result
}

// CheckStack checks that the parts have the same shape, and returns the position of the new dim.
func CheckStack(k *kernel.Call, parts []kernel.Operand, along int) (int, error) {
	d, err := ops.WrapAxis(along, parts[0].Rank()+1)
	if err != nil && k.Op.Framework == ops.Torch { // NumPy looks at the shapes first
		return 0, err
	}
	for _, part := range parts[1:] {
		if !slices.EqualFunc(part.Shape(), parts[0].Shape(), k.Env.NeedEq) {
			return 0, ops.Reject(ops.ShapeMismatch, "stack takes tensors of one shape, not %v and %v", ops.Shape(parts[0].Shape()), ops.Shape(part.Shape()))
		}
	}
	return d, err
}

// UnsqueezeAll inserts a dim of size 1 at d in each part.
func UnsqueezeAll(parts []kernel.Operand, d int) []kernel.Operand {
	for i, part := range parts {
		parts[i].Layout = Unsqueeze(part.Layout, d)
	}
	return parts
}

// StackOps returns the rows of hstack, vstack and dstack. cat is torch.cat or np.concatenate, and noun is "dim" or "axis".
func StackOps(signature, noun string, cat func(k *kernel.Call, parts []kernel.Operand, along int) (ops.Result, error)) []ops.Op {
	row := func(name string, leastRank, along int, help string) ops.Op {
		join := func(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
			for i := range parts {
				parts[i].Layout = atLeastND(k.Call, parts[i].Layout, leastRank)
			}
			return cat(k, parts, min(along, parts[0].Rank()-1))
		}
		return ops.Op{Names: name, Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: Join(join), Help: help}
	}
	return []ops.Op{
		row("hstack", 1, 1, "Join along the second "+noun+", or the only one."),
		row("vstack", 2, 0, "Join along the first "+noun+"; vectors become rows."),
		row("dstack", 3, 2, "Join along the third "+noun+", after atleast_3d."),
	}
}
