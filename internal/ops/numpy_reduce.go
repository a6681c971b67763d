package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func numpyReduceOps() []Op {
	const (
		plain     = "x, axis: ints = None, *, keepdims: truth = False"
		withDType = "x, axis: ints = None, dtype: dtype = None, *, keepdims: truth = False"
	)
	row := func(names, signature string, follow func(*kernel) (layout.Layout, error), help string) Op {
		return Op{Names: names, Signature: signature, Forms: Method | Function, Copies: Computes, Run: computing(follow), Help: help}
	}
	return []Op{
		row("sum prod", withDType, numpySum, "Reduce axes. The other axes keep their order in memory."),
		row("mean", withDType, numpyMean, "As sum; integers give float64."),
		row("var std", withDType+", ddof: number = 0", numpyVariance, "As mean."),
		row("max min", plain, numpyExtreme, "As sum; an empty axis has no answer."),
		{Names: "amax amin", Signature: plain, Forms: Function, Copies: Computes, Run: computing(numpyExtreme), Help: "As max and min."},
		row("any all", plain, numpyAnyAll, "As sum, giving bool."),
		row("argmax argmin", "x, axis: int = None, *, keepdims: truth = False", numpyArgExtreme, "The place of the extreme, in C order."),
		row("cumsum cumprod", "x, axis: int = None, dtype: dtype = None", numpyCumulative, "Running totals along an axis."),
	}
}

// reducedAxes returns the axes that the call names, or all. A 0-d array lets most reductions name axis 0 or -1.
func (k *kernel) reducedAxes(lenient bool) ([]int, error) {
	if !k.Has("axis") {
		return layout.RowMajor(k.X.Rank()), nil
	}
	if is[List](k.Value("axis")) {
		return nil, errListOfAxes()
	}
	if lenient && k.X.Rank() == 0 && !isSequence(k.Value("axis")) {
		_, err := axis(k.integer("axis"), 1)
		return nil, err
	}
	return axes(k.integers("axis"), k.X.Rank())
}

// reducedArray returns a reduction of l, whose axes nest as the iterator visits l's.
func (k *kernel) reducedArray(l layout.Layout, reduced []int, dtype layout.DType, keep bool) layout.Layout {
	order := layout.IteratorOrder(k.Env, l.Shape(), l)
	result := layout.FreshNumPy(k.Env, reducedShape(l.Shape(), reduced, true), dtype, order).Continuing(l)
	for d := l.Rank() - 1; d >= 0 && !keep; d-- {
		if slices.Contains(reduced, d) {
			result = result.Select(d, dim.Of(0))
		}
	}
	return result
}

// numpySumDType widens integers to 64 bits, unless the call names a dtype.
func (k *kernel) numpySumDType() layout.DType {
	switch k.X.DType.Class() {
	case layout.Boolean, layout.Signed:
		return k.dtype(layout.Int64)
	case layout.Unsigned:
		return k.dtype(layout.Uint64)
	}
	return k.dtype(k.X.DType)
}

func numpySum(k *kernel) (layout.Layout, error) {
	reduced, err := k.reducedAxes(true)
	return k.reducedArray(k.X.Layout, reduced, k.numpySumDType(), k.flag("keepdims")), err
}

func numpyAnyAll(k *kernel) (layout.Layout, error) {
	reduced, err := k.reducedAxes(true)
	return k.reducedArray(k.X.Layout, reduced, layout.Bool, k.flag("keepdims")), err
}

func numpyExtreme(k *kernel) (layout.Layout, error) {
	reduced, err := k.reducedAxes(true)
	if err != nil {
		return layout.Layout{}, err
	}
	return k.reducedArray(k.X.Layout, reduced, k.X.DType, k.flag("keepdims")), k.checkNotEmptyAlong(reduced)
}

func numpyMean(k *kernel) (layout.Layout, error) {
	reduced, err := k.reducedAxes(false)
	mean := k.reducedArray(k.X.Layout, reduced, k.dtype(numpyFloat(k.X.DType)), k.flag("keepdims"))
	if k.X.DType == layout.Float16 && !k.Has("dtype") { // summed in float32, then converted as astype would
		mean = k.arrayLike(mean)
	}
	return mean, err
}

// arrayLike is np.empty_like.
func (k *kernel) arrayLike(l layout.Layout) layout.Layout {
	inner := Call{Env: k.Env, X: &Tensor{Layout: l}}
	return inner.numpyLike("K", l.DType)
}

// numpyVariance reduces x - mean(x), so it follows the order of that difference.
func numpyVariance(k *kernel) (layout.Layout, error) {
	reduced, err := k.reducedAxes(false)
	if err != nil {
		return layout.Layout{}, err
	}
	x := k.input()
	mean := k.reducedArray(x.Layout, reduced, k.dtype(numpyFloat(x.DType)), true)
	deviation, err := ufunc{takes: anyDType}.apply(k, x, x.with(mean))
	return k.reducedArray(deviation, reduced, k.dtype(deviation.DType.RealPart()), k.flag("keepdims")), err
}

func numpyArgExtreme(k *kernel) (layout.Layout, error) {
	reduced, err := k.reducedAxes(true)
	if err != nil {
		return layout.Layout{}, err
	}
	return k.newArray(reducedShape(k.X.Shape(), reduced, k.flag("keepdims")), layout.Int64), k.checkNotEmptyAlong(reduced)
}

// newArray returns a new array in C order.
func (k *kernel) newArray(shape []dim.Dim, dtype layout.DType) layout.Layout {
	return layout.FreshNumPy(k.Env, shape, dtype, layout.RowMajor(len(shape)))
}

func numpyCumulative(k *kernel) (layout.Layout, error) {
	if _, err := k.reducedAxes(true); err != nil {
		return layout.Layout{}, err
	}
	if !k.Has("axis") || k.X.Rank() == 0 {
		return k.newArray([]dim.Dim{k.X.Count()}, k.numpySumDType()), nil
	}
	return k.reducedArray(k.X.Layout, nil, k.numpySumDType(), true), nil
}
