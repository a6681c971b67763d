package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchPadOps() []Op {
	return []Op{{Names: "pad", Signature: "x, pad: [sizes], mode: str = constant, value: number = None", Forms: Functional, Copies: Computes,
		Run: computing(torchPad), Help: "Add elements before and after dims, from the last dim back; negative amounts crop."}}
}

func numpyPadOps() []Op {
	return []Op{{Names: "pad", Signature: "x, pad_width: any, mode: str = constant, *, constant_values: any = 0", Forms: Function,
		Copies: Computes, Run: running(numpyPad), Help: "Add elements before and after each axis; Fortran order stays, and all else is C."}}
}

// padding is what is added before and after one dim.
type padding struct {
	dim           int
	before, after dim.Dim
}

func torchPad(k *kernel) (layout.Layout, error) {
	amounts, shape := k.sizes("pad"), k.X.Shape()
	if len(amounts)%2 != 0 || len(amounts) > 2*len(shape) {
		return layout.Layout{}, reject(badArgument, "pad takes two amounts for each of at most %s, and has %d", diag.Count(len(shape), "dim"), len(amounts))
	}
	pads := make([]padding, len(amounts)/2)
	for i := range pads {
		p := padding{len(shape) - 1 - i, amounts[2*i], amounts[2*i+1]}
		pads[i], shape[p.dim] = p, shape[p.dim].Add(p.before).Add(p.after)
	}
	mode := k.text("mode")
	if mode == "constant" {
		return k.padWithConstant(pads, shape)
	}
	if err := k.checkPadFromEdges(mode, pads); err != nil {
		return layout.Layout{}, err
	}
	format := suggestedFormat(k.Env, k.X.Layout)
	if mode == "circular" {
		format = ContiguousFormat
	}
	if format != ContiguousFormat {
		k.note(otherDevice, "the CPU keeps channels-last here; CUDA may give a row-major result")
	}
	return k.newIn(format, shape, k.X.DType).Continuing(k.X.Layout), nil
}

// padWithConstant crops first. If nothing is left to add, the result is a clone of that view.
func (k *kernel) padWithConstant(pads []padding, shape []dim.Dim) (layout.Layout, error) {
	cropped, grows := k.X.Layout, false
	for _, p := range pads {
		a := cropped.Axes[p.dim]
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.atLeast(amount, 0) {
				a.Size = a.Size.Add(amount)
			} else if !grows {
				grows = !k.isZero(amount)
			}
		}
		if !k.atLeast(a.Size, 0) {
			return cropped, reject(outOfRange, "dim %d has size %v, which is less than is cropped from it", p.dim, k.X.Axes[p.dim].Size)
		}
		cropped = cropped.WithAxis(p.dim, a.Size, a.Stride)
	}
	if !grows {
		return cropped.Preserved(k.Env, k.X.DType), nil
	}
	padded := k.newIn(suggestedFormat(k.Env, k.X.Layout), shape, k.X.DType)
	value, _ := AsFloat(k.Value("value"))
	return padded.Continuing(k.X.Layout), checkTorchHolds(Float(value), k.X.DType)
}

// checkPadFromEdges checks the modes that fill with the tensor's own elements.
func (k *kernel) checkPadFromEdges(mode string, pads []padding) error {
	switch leading := k.X.Rank() - len(pads); {
	case !hasWord("reflect replicate circular", mode):
		return reject(badArgument, "the modes are constant, reflect, replicate and circular, not %q", diag.Clip(mode))
	case len(pads) < 1 || len(pads) > 3 || leading < 1 || leading > 2:
		return reject(wrongRank, "mode %s pads the last 1 to 3 dims, and needs 1 or 2 more before them", mode)
	case k.X.Empty(k.Env):
		return unsupportedForm("mode "+mode+" on an empty tensor", "bind the result with --let")
	}
	for _, p := range pads {
		size := k.X.Axes[p.dim].Size
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.atLeast(amount, 0) {
				return unsupportedForm("cropping in mode "+mode, "crop with a slice")
			}
			if mode == "reflect" && !k.isBelow(amount, size) || mode == "circular" && !k.Env.NeedLessEq(amount, size) {
				return reject(outOfRange, "dim %d has size %v, too small for mode %s to add %v", p.dim, size, mode, amount)
			}
		}
	}
	if mode == "circular" {
		return nil
	}
	return k.checkDomain(k.X.DType, numeric)
}

func numpyPad(k *kernel) (Result, error) {
	mode := k.text("mode")
	if !hasWord("constant edge linear_ramp maximum mean median minimum reflect symmetric wrap empty", mode) {
		return Result{}, reject(badArgument, "NumPy has no padding mode %q", diag.Clip(mode))
	}
	pads, err := k.padWidths()
	if err = cmp.Or(err, k.checkPadValues()); err != nil {
		return Result{}, err
	}
	shape := k.X.Shape()
	for _, p := range pads {
		added := p.before.Add(p.after)
		if mode != "constant" && mode != "empty" && k.isZero(shape[p.dim]) && !k.isZero(added) {
			return Result{}, reject(shapeMismatch, "axis %d is empty, so mode %s has nothing to extend it with", p.dim, mode)
		}
		shape[p.dim] = shape[p.dim].Add(added)
	}
	return k.computed(layout.FreshNumPy(k.Env, shape, k.X.DType, nesting(k.isFortran("A"), len(shape))).Continuing(k.X.Layout))
}

func (k *kernel) checkPadValues() error {
	items, several := Items(k.Value("constant_values"))
	switch {
	case k.isGiven("constant_values") && k.text("mode") != "constant":
		return reject(badArgument, "constant_values does not apply to mode %q", k.text("mode"))
	case several && k.X.Rank() > 0 && (len(items) == 0 || len(items) > 2 && !isSequence(items[0])):
		return reject(badArgument, "constant_values is a number, a pair of numbers, or a pair for each axis")
	}
	return nil
}

// padWidths broadcasts pad_width to a pair for each axis.
func (k *kernel) padWidths() ([]padding, error) {
	rows, _ := Items(k.Value("pad_width"))
	if len(rows) == 0 || !isSequence(rows[0]) {
		rows = []Value{k.Value("pad_width")}
	}
	misfit := reject(badArgument, "pad_width is a count, a pair of counts, or a pair for each of the %d axes", k.X.Rank())
	if len(rows) != 1 && len(rows) != k.X.Rank() {
		return nil, misfit
	}
	var pads []padding
	for _, row := range rows {
		pair, ok := Sizes(row)
		if !ok || len(pair) == 0 || len(pair) > 2 || slices.ContainsFunc(pair, func(n dim.Dim) bool { return !k.atLeast(n, 0) }) {
			return nil, misfit
		}
		pads = append(pads, padding{before: pair[0], after: pair[len(pair)-1]})
	}
	pads = slices.Repeat(pads, k.X.Rank()/len(pads))
	for d := range pads {
		pads[d].dim = d
	}
	return pads, nil
}
