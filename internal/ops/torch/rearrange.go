package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func rearrangeOps() []ops.Op {
	return slices.Concat([]ops.Op{
		{Names: "H", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: matrixAdjoint, Help: "As mH, for one matrix."},
		assembledOp("flipud", "x", methodAndFunction, ops.Always, flipAlong(0), "flip along dim 0."),
		assembledOp("fliplr", "x", methodAndFunction, ops.Always, flipAlong(1), "flip along dim 1."),
		assembledOp("rot90", "x, k: int = 1, dims: [ints] = (0,1)", methodAndFunction, ops.Always, rot90, "Turn by quarters: a flip, and for odd k a transposed view of it."),
		assembledOp("diag", "x, diagonal: size = 0", methodAndFunction, ops.Always, vectorOrDiagonal, "A matrix with a vector as its diagonal, or a copy of a matrix's diagonal.").
			WithOut(ops.StrictOut),
		assembledOp("diagflat", "x, offset: size = 0", methodAndFunction, ops.Computes, diagFlat, "A matrix with all the elements as its diagonal."),
		rules.ComputeOp("diag_embed", "x, offset: size = 0, dim1: int = -2, dim2: int = -1", diagEmbed, "Matrices with the last dim as their diagonals; row-major."),
		withCheck(separateTensors, asFunction(rules.ComputeOp("block_diag", "*(tensors): tensors", blockDiag, "A matrix with some others along its diagonal; row-major."))),
		asFunction(rules.ComputeOp("vander", "x, N: size = None, increasing: bool = False", powersOfEach, "A row of powers for each element of a vector; row-major.")),
		{Names: "column_stack", Signature: "tensors: tensors", Forms: ops.Function, Copies: ops.Always, Run: rules.Join(columnStack), Out: ops.PlainOut, Help: "As hstack; vectors become columns."},
		{Names: "row_stack", Signature: "tensors: tensors", Forms: ops.Function, Copies: ops.Always, Out: ops.PlainOut, Help: "As vstack.",
			Run: func(c *ops.Call) (ops.Result, error) {
				return c.DelegateArgs("vstack", ops.Arg{Value: c.Value("tensors")})
			}},
		{Names: "cartesian_prod", Signature: "*(tensors): tensors", Forms: ops.Function, Copies: ops.May, Run: kernel.Run(cartesianProd),
			InPython: separateTensors, Help: "A row for each way to take one element of each vector; row-major."},
		{Names: "combinations", Signature: "x, r: int = 2, with_replacement: bool = False", Forms: ops.Function, Copies: ops.Always, Run: kernel.Run(combinations),
			Help: "A row for each way to choose r of a vector's elements; row-major."},
		{Names: "broadcast_tensors", Signature: "*(tensors): tensors, *, pick: int = 0", Forms: ops.Function, Copies: ops.Never, Run: ofPickedTensor(broadcastPicked),
			Outputs: onePerTensor, InPython: separateTensors, Help: "Expand each tensor to the shape that they broadcast to."},
		refusingConjugates(rules.SplitOp("unsafe_split", "x, split_size: size, dim: int = 0", methodAndFunction, split, "As split, without autograd's checks on writes.")),
		refusingConjugates(rules.SplitOp("unsafe_chunk", "x, chunks: size, dim: int = 0", methodAndFunction, chunk, "As chunk, without autograd's checks on writes.")),
	}, viewCopyOps(), rareScatterOps(), contractionOps())
}

// separateTensors rejects a list, for an op that takes each tensor as an argument.
func separateTensors(c *ops.Call) *diag.Error {
	if ops.Is[ops.List](c.Value("tensors")) {
		return diag.Errorf(diag.Syntax, "%s takes its tensors as separate arguments", c.Op.Called()).WithHint("unpack the list with *")
	}
	return nil
}

func matrixAdjoint(c *ops.Call) (ops.Result, error) {
	if rank := c.X.Rank(); rank != 0 && rank != 2 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "H needs 2 dims, and this tensor has %d; mH swaps the last two", rank)
	}
	return c.Delegate("mH", c.X)
}

func flipAlong(d int) func(*assembly) *ops.Tensor {
	return func(a *assembly) *ops.Tensor {
		a.check(kernel.CheckRank(a.Input(), d+1, layout.MaxRank))
		return a.run("flip", a.X, d)
	}
}

func rot90(a *assembly) *ops.Tensor {
	a.require(len(a.Ints("dims")) == 2, ops.BadArgument, "a rotation needs two dims, and got %d", len(a.Ints("dims")))
	dims, err := a.Axes("dims", a.X.Rank())
	a.check(ops.As(ops.RuntimeError, err))
	switch turns := a.Int("k") & 3; turns {
	case 0:
		return a.run("alias_copy", a.X)
	case 2:
		return a.run("flip", a.X, dims)
	default:
		return a.run("transpose", a.run("flip", a.X, dims[1-turns/2]), dims[0], dims[1])
	}
}

func vectorOrDiagonal(a *assembly) *ops.Tensor {
	a.check(kernel.CheckRank(a.Input(), 1, 2))
	if a.X.Rank() == 1 {
		return a.run("diag_embed", a.X, a.Value("diagonal"))
	}
	return a.run("diagonal_copy", a.X, a.Value("diagonal"))
}

func diagFlat(a *assembly) *ops.Tensor {
	return a.run("diag_embed", a.run("ravel", a.X), a.Value("offset"))
}

func diagEmbed(k *kernel.Call) (layout.Layout, error) {
	rank := k.X.Rank()
	first, second, err := k.AxisPair("dim1", "dim2", rank+1)
	switch {
	case err != nil:
		return layout.Layout{}, err
	case first == second:
		return layout.Layout{}, ops.Reject(ops.BadArgument, "a diagonal needs two different dims, and both are dim %d", first)
	}
	side := k.X.Axes[rank-1].Size.Add(layout.Abs(k.Env, k.Size("offset")))
	shape := slices.Insert(slices.Insert(k.X.Shape()[:rank-1], min(first, second), side), max(first, second), side)
	return layout.PackedRowMajor(k.Env, shape, k.X.DType), nil
}

func blockDiag(k *kernel.Call) (layout.Layout, error) {
	var blocks []kernel.Operand
	shape := make([]dim.Dim, 2)
	for i, t := range k.Tensors() {
		block := k.Operand(t, "the "+kernel.Ordinal(i)+" tensor")
		if err := kernel.CheckRank(block, 0, 2); err != nil {
			return layout.Layout{}, err
		}
		sides := ops.WithLeadingOnes(t.Shape(), 2)
		shape[0], shape[1] = shape[0].Add(sides[0]), shape[1].Add(sides[1])
		blocks = append(blocks, block)
	}
	dtype, err := resultType(blocks...)
	return layout.PackedRowMajor(k.Env, shape, dtype), err
}

func powersOfEach(k *kernel.Call) (layout.Layout, error) {
	shape, dtype := []dim.Dim{k.X.Count(), k.X.Count()}, k.X.DType
	if k.Has("N") {
		shape[1] = k.Size("N")
	}
	if !dtype.Inexact() {
		dtype = layout.Int64
	}
	k.MayCopyInside()
	return layout.PackedRowMajor(k.Env, shape, dtype), cmp.Or(kernel.CheckRank(k.Input(), 1, 1), k.CheckSizes(shape), k.CheckDType(k.X.DType, kernel.AnyDType))
}

func columnStack(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	for i, part := range parts {
		if part.Rank() < 2 {
			parts[i].Layout, _ = part.ViewTorch(k.Env, []dim.Dim{part.Count(), dim.Of(1)})
		}
	}
	return catAlong(k, parts, 1)
}

func cartesianProd(k *kernel.Call) (ops.Result, error) {
	vectors := k.Tensors()
	var grid []dim.Dim
	for i, t := range vectors {
		vector := k.Operand(t, "the "+kernel.Ordinal(i)+" tensor")
		if err := cmp.Or(kernel.CheckRank(vector, 1, 1), checkSameDType(k.Operand(vectors[0], "the first tensor"), vector)); err != nil {
			return ops.Result{}, err
		}
		grid = append(grid, t.Count())
	}
	if len(vectors) == 1 {
		return ops.Result{Tensor: vectors[0].WithLayout(vectors[0].Layout), Effect: ops.Same}, nil
	}
	rows, columns := dim.Product(grid), dim.Of(int64(len(vectors)))
	result := gathered(k, []dim.Dim{rows, columns}, vectors[0].DType)
	for i, t := range vectors {
		from := t.Placed()
		for d, size := range grid {
			if d != i {
				from = from.Insert(d, size, dim.Of(0))
			}
		}
		k.Reshape(k.Operand(t, "a vector").With(from), []dim.Dim{rows}, "each vector is expanded to the grid and flattened")
		result.Moves = append(result.Moves, ops.Move{Source: t, From: from, To: result.Tensor.Select(1, dim.Of(int64(i)))})
	}
	return result, nil
}

func combinations(k *kernel.Call) (ops.Result, error) {
	const mostChosen = 16
	r := int64(k.Int("r"))
	switch err := cmp.Or(kernel.CheckRank(k.Input(), 1, 1), k.CheckSizes(k.Sizes("r"))); {
	case err != nil:
		return ops.Result{}, err
	case r == 0:
		return gathered(k, []dim.Dim{dim.Of(0)}, k.X.DType), nil
	case r > mostChosen:
		return ops.Result{}, ops.NeedsBinding("combinations of so many elements")
	}
	choices, ways, orders := k.X.Count(), dim.Of(1), dim.Of(1)
	if k.Bool("with_replacement") {
		choices = choices.Plus(r - 1)
	}
	for i := range r {
		ways, orders = ways.Mul(choices.Plus(-i)), orders.Scale(i+1)
	}
	k.MayCopyInside()
	return gathered(k, []dim.Dim{ways.FloorDiv(orders), dim.Of(r)}, k.X.DType), nil
}

// atLeastOps returns the rows of atleast_1d and the like, which take several tensors too.
func atLeastOps() []ops.Op {
	rows := rules.AtLeastOps()
	for i, row := range rows {
		rows[i].Signature, rows[i].Overload = "(x): tensor, *(others): tensors = ..., *, pick: int = 0", firstAndOthers
		rows[i].Outputs = func(c *ops.Call) (dim.Dim, bool, error) { return dim.Of(int64(len(c.Tensors()))), c.Has("others"), nil }
		rows[i].Run = ofPickedTensor(func(k *kernel.Call, picked *ops.Tensor) (ops.Result, error) {
			if k.Has("others") && k.Spelling == ops.AsChain {
				return ops.Result{}, ops.NoRule(k.Op.Called()+" of several tensors in a chain", "give it no argument")
			}
			return row.Run(k.With("x", picked))
		})
	}
	return rows
}

// firstAndOthers turns a list of tensors into its first, and a list of the others.
func firstAndOthers(args []ops.Arg) []ops.Arg {
	if len(args) == 0 || len(args) > 1 && args[1].Keyword == "" {
		return args
	}
	items, _ := ops.Items(args[0].Value)
	if len(items) == 0 {
		return args
	}
	return append([]ops.Arg{{Value: items[0], Span: args[0].Span}, {Value: ops.Tuple(items[1:]), Span: args[0].Span}}, args[1:]...)
}

// ofPickedTensor is the rule of an op that gives a view of each of several tensors.
func ofPickedTensor(view func(k *kernel.Call, picked *ops.Tensor) (ops.Result, error)) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		pick, err := kernel.Pick(c, len(c.Tensors()))
		if err != nil {
			return ops.Result{}, err
		}
		picked := c.Tensors()[pick]
		result, err := kernel.Run(func(k *kernel.Call) (ops.Result, error) { return view(k, picked) })(c)
		if err == nil { // the other tensors have no part in it
			result.Tensor.Grad, result.Tensor.Device = picked.Grad, picked.Device
		}
		return result, err
	}
}

func broadcastPicked(k *kernel.Call, picked *ops.Tensor) (ops.Result, error) {
	var layouts []layout.Layout
	for _, t := range k.Tensors() {
		layouts = append(layouts, t.Layout)
	}
	shape, err := k.Broadcast(layouts...)
	if err != nil {
		return ops.Result{}, err
	}
	if picked.HasShape(k.Env, shape) {
		return ops.Result{Tensor: picked.WithLayout(picked.Layout), Effect: ops.Same}, nil
	}
	return k.Delegate("expand", picked, ops.TupleOf(shape))
}
