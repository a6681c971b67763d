package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchJoinOps() []Op {
	const signature = "tensors: tensors, dim|axis: int = 0"
	return []Op{
		{Names: "cat concat concatenate", Signature: signature, Forms: Function, Copies: Always, Run: joining(torchCat),
			Counterpart: "concatenate", Help: "Join along a dim: channels-last if every input is, else row-major."},
		{Names: "stack", Signature: signature, Forms: Function, Copies: Always, Run: joining(torchStack), Help: "Join along a new dim."},
		{Names: "hstack", Signature: "tensors: tensors", Forms: Function, Copies: Always, Run: joining(hstack((*kernel).cat)),
			Help: "Join along the second dim, or the only one."},
		{Names: "vstack", Signature: "tensors: tensors", Forms: Function, Copies: Always, Run: joining(vstack((*kernel).cat)),
			Help: "Join along the first dim; vectors become rows."},
		{Names: "dstack", Signature: "tensors: tensors", Forms: Function, Copies: Always, Run: joining(dstack((*kernel).cat)),
			Help: "Join along the third dim, after atleast_3d."},
	}
}

func numpyJoinOps() []Op {
	return []Op{
		{Names: "concatenate concat", Signature: "(tensors): tensors, axis: any = 0", Forms: Function, Copies: Always,
			Run: joining(numpyConcatenate), Help: "Join along an axis, in the order of strides that the inputs agree on."},
		{Names: "stack", Signature: "(tensors)|arrays: tensors, axis: int = 0", Forms: Function, Copies: Always, Run: joining(numpyStack),
			Help: "Join along a new axis."},
		{Names: "hstack", Signature: "(tensors)|tup: tensors", Forms: Function, Copies: Always, Run: joining(hstack((*kernel).concatenate)),
			Help: "Join along the second axis, or the only one."},
		{Names: "vstack", Signature: "(tensors)|tup: tensors", Forms: Function, Copies: Always, Run: joining(vstack((*kernel).concatenate)),
			Help: "Join along the first axis; vectors become rows."},
		{Names: "dstack", Signature: "(tensors)|tup: tensors", Forms: Function, Copies: Always, Run: joining(dstack((*kernel).concatenate)),
			Help: "Join along the third axis, after atleast_3d."},
	}
}

// joining makes the Run of an op that joins its tensors.
func joining(join func(k *kernel, parts []operand) (Result, error)) func(*Call) (Result, error) {
	return running(func(k *kernel) (Result, error) {
		var parts []operand
		for _, t := range tensorsIn(k.values[:1]) {
			parts = append(parts, operand{Layout: t.Placed(), role: "a tensor", tensor: t})
		}
		if len(parts) == 0 {
			return Result{}, reject(badArgument, "there is nothing to join")
		}
		return join(k, parts)
	})
}

// joinedShape checks that the parts agree in all but one dim, and returns that dim and the shape of the whole.
func (k *kernel) joinedShape(parts []operand, along int) (int, []dim.Dim, error) {
	shape := parts[0].Shape()
	d, err := axis(along, len(shape))
	if err != nil {
		return 0, nil, err
	}
	for _, part := range parts[1:] {
		own := part.Shape()
		if len(own) != len(shape) || !slices.EqualFunc(own[:d], shape[:d], k.Env.NeedEq) || !slices.EqualFunc(own[d+1:], shape[d+1:], k.Env.NeedEq) {
			return 0, nil, reject(shapeMismatch, "shapes %v and %v must agree in all but dim %d", Shape(parts[0].Shape()), Shape(own), d)
		}
		shape[d] = shape[d].Add(own[d])
	}
	return d, shape, nil
}

// joined is the copy of the parts, one after another along dim d, into a layout.
func (k *kernel) joined(parts []operand, d int, to layout.Layout) Result {
	result := Result{Tensor: k.fresh(to), Effect: Copy, Why: Because(AskedToCopy, "joining tensors always copies each of them")}
	start := dim.Of(0)
	for _, part := range parts {
		size := part.size(d)
		result.Moves = append(result.Moves, Move{part.tensor, part.Layout, to.Slice(d, start, size, dim.Of(1))})
		start = start.Add(size)
	}
	return result
}

// checkStack checks that the parts have one shape, and returns the place of the new dim.
func (k *kernel) checkStack(parts []operand, along int) (int, error) {
	for _, part := range parts[1:] {
		if !slices.EqualFunc(part.Shape(), parts[0].Shape(), k.Env.NeedEq) {
			return 0, reject(shapeMismatch, "stack takes tensors of one shape, not %v and %v", Shape(parts[0].Shape()), Shape(part.Shape()))
		}
	}
	return axis(along, parts[0].Rank()+1)
}

// catFormat is channels-last only if all parts look so.
func (k *kernel) catFormat(parts []operand) MemoryFormat {
	if slices.ContainsFunc(parts, func(o operand) bool { return !o.LooksChannelsLast(k.Env) }) {
		return ContiguousFormat
	}
	return channelsLastAt(parts[0].Rank())
}

func torchCat(k *kernel, parts []operand) (Result, error) { return k.cat(parts, k.integer("dim")) }

func (k *kernel) cat(parts []operand, along int) (Result, error) {
	dtype, err := torchResultType(parts...)
	if err != nil {
		return Result{}, err
	}
	if slices.ContainsFunc(parts, func(o operand) bool { return o.Rank() == 0 }) {
		return Result{}, reject(wrongRank, "a 0-d tensor has no dim to join along; stack adds one")
	}
	// A tensor of shape (0,) stands for nothing, whatever the others' shapes.
	filled := slices.DeleteFunc(slices.Clone(parts), func(o operand) bool { return o.Rank() == 1 && o.Empty(k.Env) })
	if len(filled) == 0 {
		filled, along = parts, 0
	}
	d, shape, err := k.joinedShape(filled, along)
	if err != nil {
		return Result{}, err
	}
	return k.joined(filled, d, following(k.newIn(k.catFormat(parts), shape, dtype), filled)), nil
}

// torchStack concatenates along the dim that the new one displaces, and then splits that dim.
func torchStack(k *kernel, parts []operand) (Result, error) {
	d, err := k.checkStack(parts, k.integer("dim"))
	if err != nil {
		return Result{}, err
	}
	shape := slices.Insert(parts[0].Shape(), d, dim.Of(int64(len(parts))))
	if d == parts[0].Rank() {
		for i, part := range parts {
			parts[i].Layout = unsqueezed(part.Layout, d)
		}
		return k.cat(parts, d)
	}
	result, err := k.cat(parts, d)
	if err == nil {
		result.Tensor.Layout, _ = result.Tensor.ViewTorch(k.Env, shape)
	}
	return result, err
}

func numpyConcatenate(k *kernel, parts []operand) (Result, error) {
	if k.Has("axis") && !isPlainInt(k.Value("axis")) {
		return Result{}, reject(badArgument, "axis must be an integer or None")
	}
	if k.Has("axis") {
		return k.concatenate(parts, k.integer("axis"))
	}
	flat := slices.Clone(parts)
	for i, part := range parts {
		flat[i].Layout = k.newArray([]dim.Dim{part.Count()}, part.DType)
	}
	result, err := k.concatenate(flat, 0)
	for i := range result.Moves {
		result.Moves[i].From = parts[i].Layout
	}
	return result, err
}

func (k *kernel) concatenate(parts []operand, along int) (Result, error) {
	d, shape, err := k.joinedShape(parts, along)
	if err != nil {
		return Result{}, err
	}
	order := layout.ConcatenateOrder(k.Env, layoutsOf(parts)...)
	return k.joined(parts, d, following(layout.Packed(k.Env, shape, numpyResultType(parts...), order), parts)), nil
}

// withUnitAxis gives the parts that have fewer than rank axes more of size 1, at axis d.
func withUnitAxis(parts []operand, d, rank int) []operand {
	for i := range parts {
		for parts[i].Rank() < rank {
			parts[i].Layout = parts[i].Insert(d, dim.Of(1), dim.Of(0))
		}
	}
	return parts
}

func numpyStack(k *kernel, parts []operand) (Result, error) {
	d, err := k.checkStack(parts, k.integer("axis"))
	if err != nil {
		return Result{}, err
	}
	return k.concatenate(withUnitAxis(parts, d, parts[0].Rank()+1), d)
}

// concatenation is either framework's join along an existing dim.
type concatenation func(k *kernel, parts []operand, along int) (Result, error)

func hstack(join concatenation) func(*kernel, []operand) (Result, error) {
	return func(k *kernel, parts []operand) (Result, error) {
		parts = withUnitAxis(parts, 0, 1)
		return join(k, parts, min(parts[0].Rank()-1, 1))
	}
}

func vstack(join concatenation) func(*kernel, []operand) (Result, error) {
	return func(k *kernel, parts []operand) (Result, error) { return join(k, withUnitAxis(parts, 0, 2), 0) }
}

func dstack(join concatenation) func(*kernel, []operand) (Result, error) {
	return func(k *kernel, parts []operand) (Result, error) {
		for i := range parts {
			parts[i].Layout = k.raised(parts[i].Layout, 3)
		}
		return join(k, parts, 2)
	}
}
