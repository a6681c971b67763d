package torch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// label names a dim in an equation: a letter, or for the dims that "..." stands for, -1 for the last and so on.
type label int

// equation is an einsum equation, with "..." expanded.
type equation struct {
	inputs [][]label
	labels []label // those of the result, then those that are summed
	kept   int     // the rank of the result
}

func einsum(k *kernel.Call) (ops.Result, error) {
	operands := k.TensorOperands("operand")
	e := parseEquation(k, operands)
	for i, o := range operands {
		operands[i].Layout = alignToLabels(k, o.Layout, e.inputs[i], e.labels)
	}
	if len(operands) > 2 {
		k.Note(ops.DeviceDependent, "PyTorch multiplies these operands from left to right; with opt_einsum installed it may choose another order, "+
			"with other strides and copies")
	}
	if len(operands) > 1 {
		return k.Computed(contractAll(k, operands, e.kept))
	}
	if x := operands[0]; x.Rank() == e.kept {
		return ops.Result{Tensor: x.Tensor.WithLayout(x.Layout), Effect: ops.View}, nil
	}
	sum := sumOver(k, operands[0], layout.RowMajor(len(e.labels))[e.kept:])
	return k.Computed(k.RowMajor(sum.Shape()[:e.kept], sum.DType))
}

func parseEquation(k *kernel.Call, operands []kernel.Operand) (e equation) {
	left, right, explicit := strings.Cut(strings.ReplaceAll(k.Str("equation"), " ", ""), "->")
	terms, ellipsisRank := strings.Split(left, ","), 0
	k.RejectIf(len(terms) != len(operands), ops.BadArgument, "the equation has %s for %s", diag.Count(len(terms), "term"), diag.Count(len(operands), "operand"))
	for i, term := range terms {
		ellipsisDims := max(operands[i].Rank()-len(strings.Replace(term, "...", "", 1)), 0)
		labels := parseTerm(term, ellipsisDims)
		k.RejectIf(len(labels) != operands[i].Rank(), ops.WrongRank,
			"%s names %s, and %s has %d", term, diag.Count(len(labels), "dim"), operands[i].Role, operands[i].Rank())
		e.inputs, ellipsisRank = append(e.inputs, labels), max(ellipsisRank, ellipsisDims)
	}
	used := slices.Sorted(slices.Values(slices.Concat(e.inputs...)))
	if !explicit {
		right = implicitOutput(left, used)
	}
	output := parseTerm(right, ellipsisRank)
	for i, l := range output {
		k.RejectIf(!slices.Contains(used, l) || slices.Contains(output[:i], l), ops.BadArgument,
			"%c must appear once in the result, and at least once before the arrow", l)
	}
	summed := slices.DeleteFunc(slices.Compact(used), func(l label) bool { return slices.Contains(output, l) })
	e.labels, e.kept = slices.Concat(output, summed), len(output)
	return e
}

// implicitOutput is "...", then the letters that occur once, in alphabetical order.
func implicitOutput(left string, sorted []label) string {
	output := "..."
	for _, l := range sorted {
		if l > 0 && strings.Count(left, string(rune(l))) == 1 {
			output += string(rune(l))
		}
	}
	return output
}

// parseTerm reads one operand's letters. Its "...", if it has one, stands for the given number of dims.
func parseTerm(term string, ellipsisDims int) (labels []label) {
	for _, r := range strings.Replace(term, "...", " ", 1) {
		switch {
		case r == ' ':
			for d := -ellipsisDims; d < 0; d++ {
				labels = append(labels, label(d))
			}
		case 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z':
			labels = append(labels, label(r))
		default:
			kernel.Check(ops.Reject(ops.BadArgument, "a term of the equation holds letters and at most one ..., and %q does not", diag.Clip(term)))
		}
	}
	return labels
}

// alignToLabels returns the view of an operand with a dim for each label: repeated ones as a diagonal, missing ones of size 1.
func alignToLabels(k *kernel.Call, l layout.Layout, own, labels []label) layout.Layout {
	own = slices.Clone(own)
	for d := len(own) - 1; d > 0; d-- {
		if first := slices.Index(own, own[d]); first < d {
			a, b := l.Axes[first], l.Axes[d]
			k.RejectIf(!k.Env.NeedEq(a.Size, b.Size), ops.ShapeMismatch, "%c names dims of sizes %v and %v in one operand", own[d], a.Size, b.Size)
			l, own = l.WithAxis(first, a.Size, a.Stride.Add(b.Stride)).Select(d, dim.Of(0)), slices.Delete(own, d, d+1)
		}
	}
	order := make([]int, len(labels))
	for i, name := range labels {
		if order[i] = slices.Index(own, name); order[i] < 0 {
			order[i], l = l.Rank(), rules.Unsqueeze(l, l.Rank())
		}
	}
	return l.Permute(order)
}

// sumOver is sum with keepdim, or the operand itself if there are no dims to sum.
func sumOver(k *kernel.Call, o kernel.Operand, dims []int) kernel.Operand {
	if len(dims) == 0 {
		return o
	}
	o = k.Cast(o, summedDType(o.DType))
	return o.With(k.RowMajor(rules.ReducedShape(o.Shape(), dims, true), o.DType))
}

// dimGroups groups the dims of two aligned operands by which operand has a size other than 1 there.
type dimGroups struct{ both, left, right []int }

func groupDims(k *kernel.Call, left, right kernel.Operand, from, to int) (roles dimGroups, neither []int) {
	for d := from; d < to; d++ {
		switch inLeft, inRight := !k.Env.IsOne(left.Size(d)), !k.Env.IsOne(right.Size(d)); {
		case inLeft && inRight:
			roles.both = append(roles.both, d)
		case inLeft:
			roles.left = append(roles.left, d)
		case inRight:
			roles.right = append(roles.right, d)
		default:
			neither = append(neither, d)
		}
	}
	return roles, neither
}

// contractAll multiplies aligned operands in turn, keeps the first kept dims, and sums over the rest.
func contractAll(k *kernel.Call, operands []kernel.Operand, kept int) layout.Layout {
	shape, product := kernel.Must(k.Broadcast(kernel.Layouts(operands)...)), operands[0]
	for i := 1; i < len(operands); i++ {
		isNeededLater := func(d int) bool {
			return slices.ContainsFunc(operands[i+1:], func(o kernel.Operand) bool { return !k.Env.IsOne(o.Size(d)) })
		}
		summed, _ := groupDims(k, product, operands[i], kept, len(shape))
		left, right := sumOver(k, product, slices.DeleteFunc(summed.left, isNeededLater)), sumOver(k, operands[i], slices.DeleteFunc(summed.right, isNeededLater))
		product = kernel.Operand{Role: "the product so far"}
		if shared := slices.DeleteFunc(summed.both, isNeededLater); len(shared) == 0 {
			product.Layout = promote(kernel.AnyDType)(k, left, right)
		} else {
			product.Layout = contractByBMM(k, left, right, shared)
		}
	}
	if kept < len(shape) {
		product.Layout, _ = product.ViewTorch(k.Env, shape[:kept])
	}
	return product.Layout
}

// contractByBMM reshapes the operands to batches of matrices, runs bmm, and views the result in the original dim order.
func contractByBMM(k *kernel.Call, left, right kernel.Operand, sum []int) layout.Layout {
	roles, neither := groupDims(k, left, right, 0, left.Rank())
	batch := slices.DeleteFunc(roles.both, func(d int) bool { return slices.Contains(sum, d) })
	rows, columns := roles.left, slices.Sorted(slices.Values(slices.Concat(roles.right, neither)))
	if len(rows) > 0 && len(columns) > 0 && columns[len(columns)-1] < rows[0] {
		left, right, rows, columns = right, left, columns, rows
	}
	merged := func(o kernel.Operand, first, second, absent []int) kernel.Operand {
		shape := []dim.Dim{o.Permute(batch).Count(), o.Permute(first).Count(), o.Permute(second).Count()}
		o.Layout = o.Permute(slices.Concat(batch, first, second, absent))
		return k.Reshape(o, shape, fmt.Sprintf("for bmm, %s is reordered to %v and reshaped to %v", o.Role, ops.Shape(o.Shape()), ops.Shape(shape)))
	}
	multiplyBatches(k, merged(left, rows, sum, columns), merged(right, sum, columns, rows))
	shape, _ := k.Broadcast(left.Layout, right.Layout)
	requireProductDTypes(k, left, right)
	return layout.Packed(k.Env, rules.ReducedShape(shape, sum, true), left.DType, slices.Concat(batch, rows, sum, columns))
}
