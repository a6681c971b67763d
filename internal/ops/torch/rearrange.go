package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func rearrangeOps() []ops.Op {
	return slices.Concat([]ops.Op{
		{Names: "H", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: matrixAdjoint, Help: "As mH, for one matrix."},
		compositeOp("flipud", "x", methodAndFunction, ops.Always, flipAlong(0), "flip along dim 0."),
		compositeOp("fliplr", "x", methodAndFunction, ops.Always, flipAlong(1), "flip along dim 1."),
		compositeOp("rot90", "x, k: int = 1, dims: [ints] = (0,1)", methodAndFunction, ops.Always, rot90,
			"Turn by quarters: a flip, and for odd k a transposed view of it."),
		compositeOp("diag", "x, diagonal: size = 0", methodAndFunction, ops.Always, vectorOrDiagonal,
			"A matrix with a vector as its diagonal, or a copy of a matrix's diagonal.").
			WithOut(ops.StrictOut),
		compositeOp("diagflat", "x, offset: size = 0", methodAndFunction, ops.Computes, diagFlat, "A matrix with all the elements as its diagonal."),
		methodOp("diag_embed", "x, offset: size = 0, dim1: int = -2, dim2: int = -1", diagEmbed, "Matrices with the last dim as their diagonals; row-major."),
		computeOp(ops.Function, "block_diag", "*(tensors): tensor", blockDiag,
			"A matrix with some others along its diagonal; row-major."),
		computeOp(ops.Function, "vander", "x, N: size = None, increasing: bool = False", powersOfEach, "A row of powers for each element of a vector; row-major."),
		{Names: "column_stack", Signature: "tensors: tensors", Forms: ops.Function, Copies: ops.Always, Run: rules.Join(columnStack), Out: ops.PlainOut,
			Help: "As hstack; vectors become columns."},
		{Names: "row_stack", Signature: "tensors: tensors", Forms: ops.Function, Copies: ops.Always, Out: ops.PlainOut, Help: "As vstack.",
			Run: func(c *ops.Call) (ops.Result, error) {
				return c.DelegateArgs("vstack", ops.Arg{Value: c.Value("tensors")})
			}},
		{Names: "cartesian_prod", Signature: "*(tensors): tensor", Forms: ops.Function, Copies: ops.May, Run: kernel.Run(cartesianProd),
			Help: "A row for each way to take one element of each vector; row-major."},
		{Names: "combinations", Signature: "x, r: int = 2, with_replacement: bool = False", Forms: ops.Function, Copies: ops.Always, Run: kernel.Run(combinations),
			Help: "A row for each way to choose r of a vector's elements; row-major."},
		{Names: "broadcast_tensors", Signature: "*(tensors): tensor, *, pick: int = 0", Forms: ops.Function, Copies: ops.Never, Run: ofPickedTensor(broadcastPicked),
			Outputs: onePerTensor, Help: "Expand each tensor to the shape that they broadcast to."},
		refusingConjugates(rules.SplitOp("unsafe_split", "x, split_size: size, dim: int = 0", methodAndFunction, split,
			"As split, without autograd's checks on writes.")),
		refusingConjugates(rules.SplitOp("unsafe_chunk", "x, chunks: size, dim: int = 0", methodAndFunction, chunk,
			"As chunk, without autograd's checks on writes.")),
	}, viewCopyOps(), rareScatterOps(), contractionOps())
}

func matrixAdjoint(c *ops.Call) (ops.Result, error) {
	if rank := c.X.Rank(); rank != 0 && rank != 2 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "H needs 2 dims, and this tensor has %d; mH swaps the last two", rank)
	}
	return c.Delegate("mH", c.X)
}

func flipAlong(d int) func(*kernel.Call) *ops.Tensor {
	return func(k *kernel.Call) *ops.Tensor {
		kernel.Check(kernel.CheckRank(k.Input(), d+1, layout.MaxRank))
		return k.Apply("flip", k.X, d)
	}
}

func rot90(k *kernel.Call) *ops.Tensor {
	k.RejectIf(len(k.Ints("dims")) != 2, ops.BadArgument, "a rotation needs two dims, and got %d", len(k.Ints("dims")))
	dims, err := k.Axes("dims", k.X.Rank())
	kernel.Check(ops.As(ops.RuntimeError, err))
	switch turns := k.Int("k") & 3; turns {
	case 0:
		return k.Apply("alias_copy", k.X)
	case 2:
		return k.Apply("flip", k.X, dims)
	default:
		return k.Apply("transpose", k.Apply("flip", k.X, dims[1-turns/2]), dims[0], dims[1])
	}
}

func vectorOrDiagonal(k *kernel.Call) *ops.Tensor {
	kernel.Check(kernel.CheckRank(k.Input(), 1, 2))
	if k.X.Rank() == 1 {
		return k.Apply("diag_embed", k.X, k.Value("diagonal"))
	}
	return k.Apply("diagonal_copy", k.X, k.Value("diagonal"))
}

func diagFlat(k *kernel.Call) *ops.Tensor {
	return k.Apply("diag_embed", k.Apply("ravel", k.X), k.Value("offset"))
}

func diagEmbed(k *kernel.Call) layout.Layout {
	rank := k.X.Rank()
	first, second, err := k.AxisPair("dim1", "dim2", rank+1)
	kernel.Check(err)
	k.RejectIf(first == second, ops.BadArgument, "a diagonal needs two different dims, and both are dim %d", first)
	side := k.X.Axes[rank-1].Size.Add(layout.Abs(k.Env, k.Size("offset")))
	return k.RowMajor(slices.Insert(slices.Insert(k.X.Shape()[:rank-1], min(first, second), side), max(first, second), side), k.X.DType)
}

func blockDiag(k *kernel.Call) layout.Layout {
	blocks, shape := k.TensorOperands("tensor"), make([]dim.Dim, 2)
	for _, block := range blocks {
		kernel.Check(kernel.CheckRank(block, 0, 2))
		sides := ops.WithLeadingOnes(block.Shape(), 2)
		shape[0], shape[1] = shape[0].Add(sides[0]), shape[1].Add(sides[1])
	}
	return k.RowMajor(shape, kernel.Must(resultType(blocks...)))
}

func powersOfEach(k *kernel.Call) layout.Layout {
	shape := []dim.Dim{k.X.Count(), sizeOr(k, "N", k.X.Count())}
	kernel.Check(kernel.CheckRank(k.Input(), 1, 1), k.CheckSizes(shape), k.CheckDType(k.X.DType, kernel.AnyDType))
	k.MayCopyInside()
	return k.RowMajor(shape, summedDType(k.X.DType))
}

func columnStack(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	for i, part := range parts {
		if part.Rank() < 2 {
			parts[i] = asColumn(k, part)
		}
	}
	return catAlong(k, parts, 1)
}

// gridOf checks that the call's tensors are vectors of one dtype, and returns them and their lengths.
func gridOf(k *kernel.Call, leastRank int) (vectors []kernel.Operand, lengths []dim.Dim) {
	vectors = k.TensorOperands("tensor")
	return vectors, each.Map(vectors, func(vector kernel.Operand) dim.Dim {
		kernel.Check(kernel.CheckRank(vector, leastRank, 1), checkSameDType(vectors[0], vector))
		return vector.Count()
	})
}

func cartesianProd(k *kernel.Call) (ops.Result, error) {
	vectors, grid := gridOf(k, 1)
	if len(vectors) == 1 {
		return ops.Result{Tensor: vectors[0].Tensor.WithLayout(vectors[0].Layout), Effect: ops.Same}, nil
	}
	rows, columns := dim.Product(grid), dim.Of(int64(len(vectors)))
	result := gathered(k, []dim.Dim{rows, columns}, vectors[0].DType)
	for i, t := range k.Tensors() {
		from := t.Placed()
		for d, size := range grid {
			if d != i {
				from = from.Insert(d, size, dim.Of(0))
			}
		}
		k.Reshape(vectors[i].With(from), []dim.Dim{rows}, "each vector is expanded to the grid and flattened")
		result.Moves = append(result.Moves, ops.Move{Source: t, From: from, To: result.Tensor.Select(1, dim.Of(int64(i)))})
	}
	return result, nil
}

func combinations(k *kernel.Call) (ops.Result, error) {
	const mostChosen = 16
	r := int64(k.Int("r"))
	kernel.Check(kernel.CheckRank(k.Input(), 1, 1), k.CheckSizes(k.Sizes("r")))
	if r == 0 {
		return gathered(k, []dim.Dim{dim.Of(0)}, k.X.DType), nil
	}
	k.NeedsBindingIf(r > mostChosen, "combinations of more than 16 elements")
	kernel.Check(checkNotWideUnsigned(k.X.DType))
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
	shape := kernel.Must(k.Broadcast(kernel.Layouts(k.TensorOperands("tensor"))...))
	if picked.HasShape(k.Env, shape) {
		return ops.Result{Tensor: picked.WithLayout(picked.Layout), Effect: ops.Same}, nil
	}
	return k.Delegate("expand", picked, ops.TupleOf(shape))
}
