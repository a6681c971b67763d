package torch

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const sliceBounds = "dim: int = 0, start: size = None, end: size = None, step: size = 1"

// viewCopyOps returns the rows of the ops such as permute_copy, each of which is a view and then a row-major copy of it.
func viewCopyOps() []ops.Op {
	const names = "alias as_strided detach diagonal expand narrow permute select slice split split_with_sizes squeeze t transpose unbind unfold unsqueeze " +
		"view view_as_complex view_as_real"
	views := slices.Concat([]ops.Op{
		{Names: "alias", Signature: "x", Run: (*ops.Call).Same},
		{Names: "slice", Signature: "x, " + sliceBounds, Run: sliceView},
		{Names: "view", Signature: "x, *(shape)|size: [sizes] = ..., dtype: dtype = ...", Run: viewOrReshape},
	}, orderOps(), shapeOps(), sliceOps(), splitOps(), copyOps(), dtypeOps())
	var rows []ops.Op
	for name := range strings.FieldsSeq(names) {
		view := views[slices.IndexFunc(views, func(op ops.Op) bool { return op.Name() == name })]
		row := ops.Op{Names: name + "_copy", Signature: view.Signature, Forms: ops.Function, Copies: ops.Always, Run: kernel.Run(copyOfView(view.Run)),
			Outputs: view.Outputs, ReadsStorage: view.ReadsStorage, Help: "A row-major copy of what " + name + " gives."}
		switch name {
		case "narrow":
			row.Forms, row.Run = methodAndFunction, kernel.Run(narrowCopy)
		case "split": // unlike split, it takes no list of sizes
			row.Signature = "x, split_size: size, dim: int = 0, *, pick: int = 0"
		}
		rows = append(rows, row)
	}
	return rows
}

func copyOfView(view ops.Rule) kernel.Rule {
	return func(k *kernel.Call) (ops.Result, error) {
		viewed := kernel.Must(view(k.Call))
		from := viewed.Tensor.Layout
		to := k.RowMajorLike(kernel.Operand{Layout: from})
		if viewed.Effect == ops.Copy {
			from = k.X.Layout
		}
		result, err := k.CopiedFrom(from, to, ops.Because(ops.AskedToCopy, "%s always copies", k.Op.Name()))
		result.Detaches = viewed.Detaches
		return result, err
	}
}

// narrowCopy is the only one of these ops that has a kernel of its own.
func narrowCopy(k *kernel.Call) (ops.Result, error) {
	if _, err := k.Axis("dim", k.X.Rank()); err != nil && k.Int("dim") >= 0 {
		return ops.Result{}, ops.As(ops.RuntimeError, err)
	}
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	return copyOfView(rules.AlongDim(narrow))(k)
}

// viewOrReshape lets view_copy take a shape that no view can have.
func viewOrReshape(c *ops.Call) (ops.Result, error) {
	if c.Has("shape") && !c.Has("dtype") {
		return reshape(c)
	}
	return view(c)
}

func sliceView(c *ops.Call) (ops.Result, error) {
	d, err := c.Axis("dim", c.X.Rank())
	if err != nil {
		return ops.Result{}, err
	}
	l, _, err := indexItem(c, c.X.Layout, d, ops.Slice{Start: c.Value("start"), Stop: c.Value("end"), Step: c.Value("step")})
	if err != nil {
		return ops.Result{}, ops.As(ops.RuntimeError, err)
	}
	return c.View(l)
}

// viewScatterOps returns the rows of the ops such as select_scatter, each of which is a copy and then a write to a view of it.
func viewScatterOps() []ops.Op {
	row := func(name, arguments string, view ops.Rule) ops.Op {
		return ops.Op{Names: name + "_scatter", Signature: "x, src: tensor, " + arguments, Forms: methodAndFunction, Copies: ops.Computes, ReadsStorage: true,
			Run: kernel.Run(scatterToView(view)), Help: "The input with what " + name + " gives replaced. It copies the whole storage, and keeps the strides and the offset."}
	}
	return []ops.Op{
		row("select", "dim: int, index: size", rules.AlongDim(selectIndex)),
		row("slice", sliceBounds, sliceView),
		row("diagonal", "offset: size = 0, dim1: int = 0, dim2: int = 1", diagonal),
		row("as_strided", "size: [sizes], stride: [sizes], storage_offset: size = None", asStrided),
	}
}

func scatterToView(view ops.Rule) kernel.Rule {
	return func(k *kernel.Call) (ops.Result, error) {
		copied := k.NewTensor(k.X.Preserved(k.Env, k.X.DType))
		if !slices.ContainsFunc(k.X.Axes, func(a layout.Axis) bool { return k.Env.IsZero(a.Stride) && k.Env.Less(dim.Of(1), a.Size) }) || k.X.Empty(k.Env) {
			if copied.Layout, copied.Storage.Bytes = k.X.Layout, k.X.Storage.Bytes; k.X.Borrowed != nil {
				copied.Storage.Bytes = k.X.Borrowed.Bytes
			}
		}
		if whole := copied.Storage.Bytes; !k.X.Empty(k.Env) && !k.Env.Eq(whole, k.X.Bytes()) {
			k.Hidden = append(k.Hidden, ops.HiddenCopy{Operand: k.X, Bytes: whole,
				Why: ops.Because(ops.AskedToCopy, "%s keeps the input's strides, so it copies the whole storage", k.Op.Name())})
		}
		target, err := view(k.With("x", copied))
		if err == nil {
			err = k.CheckShape(k.Operand(k.Value("src"), "the source"), target.Tensor.Shape()...)
		}
		if err == nil {
			err = checkWrite(k, target.Tensor)
		}
		return ops.Result{Tensor: copied, Effect: ops.Compute}, err
	}
}
