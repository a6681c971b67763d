package numpy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// This file decides what each op does with text, times, records and big-endian numbers, which layout.DType calls described.
// The other rules know only native numbers, so an op that is not named here is refused.

// guardDescribed sends the calls that have a described dtype to runDescribed.
func guardDescribed(families []ops.Family) []ops.Family {
	for _, family := range families {
		for i := range family.Ops {
			run := family.Ops[i].Run
			family.Ops[i].Run = func(c *ops.Call) (ops.Result, error) {
				if dtype := describedIn(c); dtype != layout.NoDType {
					return runDescribed(c, run, dtype)
				}
				return run(c)
			}
		}
	}
	return families
}

// describedIn returns the first described dtype that a call reads or asks for, if there is one.
func describedIn(c *ops.Call) layout.DType {
	for _, t := range c.Tensors() {
		if t.DType.Described() {
			return t.DType
		}
	}
	if dtype := c.DType(layout.NoDType); dtype.Described() {
		return dtype
	}
	return textDTypeOf(c.Value("object"))
}

const (
	// movesBytes names the ops that never look at an element, beside those of the first families.
	movesBytes = "copy ascontiguousarray asfortranarray tile repeat roll byteswap require frombuffer " + ops.FromNumPy
	// allocates names the constructors that can fill any dtype.
	allocates = "empty zeros empty_like memmap fromfile"
)

func runDescribed(c *ops.Call, run ops.Rule, dtype layout.DType) (result ops.Result, err error) {
	name, asked, tensors := c.Op.Name(), c.DType(layout.NoDType), c.Tensors()
	refusal := ops.NoRule(c.Op.Called()+" with the dtype "+diag.Clip(dtype.String()), "select a field, or convert to a native number with astype")
	switch {
	case name == "view" && !c.X.Scalar:
		return viewDescribed(c, run)
	case asked.Description().Shape != nil:
		return result, ops.NoRule("a new array of a sub-array dtype", "put the sub-array's sizes at the end of the shape")
	case c.Op.Forms == ops.Tricks && strings.Contains(dtype.String(), "'offsets'"): // NumPy makes fields of the padding, or fails to
		return result, refusal
	case name == "[]=" && c.X.DType.Described() && isFieldName(c.Value("index")):
		return setField(c)
	case ops.HasWord(allocates, name), name == "frombuffer":
		return run(c)
	case ops.HasWord("concatenate stack hstack vstack", name) && asked == layout.NoDType:
		if d := dtype.Description(); d.Letter == 'V' || d.BigEndian || slices.ContainsFunc(tensors, func(t *ops.Tensor) bool { return t.DType != dtype }) {
			return result, refusal
		}
		return run(c)
	case len(tensors) == 0 && ops.HasWord("array asarray arange full eye identity", name) && asked.Described() && !asked.Native().Described():
		if result, err = run(c.With("dtype", asked.Native())); err == nil {
			result.Tensor.DType = asked
		}
		return result, err
	case len(tensors) == 0 && ops.HasWord("array asarray", name):
		return arrayOfLiterals(c, dtype, refusal)
	case asked == layout.NoDType && !c.Has("where") &&
		(c.Op.Family == operatorFamily && c.Op.Elementwise || c.Op.Signature == oneOperand || c.Op.Signature == twoOperands):
		if !slices.ContainsFunc(tensors, func(t *ops.Tensor) bool { return t.DType.Native().Described() }) && c.Op.Outputs == nil {
			return run(c)
		}
		return kernel.Elementwise(combineTimes(refusal))(c)
	case c.Op.Family == reductionFamily && c.X != nil && !c.X.DType.Native().Described() && len(tensors) == 1 && !asked.Described():
		native := c.X.Layout
		native.DType = native.DType.Native()
		return kernel.Run(func(k *kernel.Call) (ops.Result, error) {
			k.MayCopyInside()
			result, err := run(c.With("x", c.X.WithLayout(native)))
			result.Hidden = nil
			return result, err
		})(c)
	case c.X == nil || c.X.Scalar || slices.ContainsFunc(tensors[1:], func(t *ops.Tensor) bool { return t.DType.Described() }):
		return result, refusal
	case ops.HasWord(movesBytes+" astype array asarray", name):
		if asked != layout.NoDType {
			err = checkConversion(c.X.DType, asked)
		}
	case !slices.Contains([]string{orderFamily, shapeFamily, partsFamily, queryFamily}, c.Op.Family) && name != "rearrange":
		return result, refusal
	}
	if err == nil {
		result, err = run(c)
	}
	if t := result.Tensor; err == nil && t != nil && t.Scalar {
		if t.DType = t.DType.Native(); t.DType.Described() {
			return ops.Result{}, ops.NoRule("a scalar of the dtype "+diag.Clip(t.DType.String()), "select a field first, or index with ... for a 0-d view")
		}
	}
	return result, err
}

// combineTimes is the rule of a sum, a difference, a ratio or a comparison of two arrays of times, which meet in the finer unit.
func combineTimes(refusal error) kernel.Pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		a, b, name := operands[0].DType.Description(), operands[len(operands)-1].DType.Description(), k.Op.Called()
		units := strings.Fields("W D h m s ms us ns") // months and years have no fixed length
		first, second := slices.Index(units, a.Unit), slices.Index(units, b.Unit)
		if len(operands) != 2 || !a.IsTime() || !b.IsTime() || a.Unit != b.Unit && min(first, second) < 0 || max(operands[0].Rank(), operands[1].Rank()) == 0 {
			return layout.Layout{}, refusal
		}
		unit := a.Unit
		if second > first {
			unit = b.Unit
		}
		inUnit := func(letter byte) layout.DType {
			dtype, _ := layout.Description{Letter: letter, Size: a.Size, Unit: unit}.DType()
			return dtype
		}
		var writes layout.DType
		switch kinds := string([]byte{a.Letter, b.Letter}); {
		case a.Letter == b.Letter && ops.HasWord("== != < <= > >= equal not_equal less less_equal greater greater_equal", name):
			writes = layout.Bool
		case kinds == "mm" && ops.HasWord("/ divide true_divide", name):
			writes = layout.Float64
		case kinds == "mm" && ops.HasWord("+ add", name), a.Letter == b.Letter && ops.HasWord("- subtract", name):
			writes = inUnit('m')
		case kinds == "Mm" && ops.HasWord("+ add - subtract", name), kinds == "mM" && ops.HasWord("+ add", name):
			writes = inUnit('M')
		default:
			return layout.Layout{}, refusal
		}
		layouts := kernel.Layouts(operands)
		shape := kernel.Must(k.Broadcast(layouts...))
		order := layout.UfuncOrder
		if slices.ContainsFunc(layouts, func(l layout.Layout) bool { return l.Rank() > 0 && l.DType != inUnit(l.DType.Description().Letter) }) {
			order = layout.IteratorOrder
		}
		if k.Str("order") == "A" {
			return layout.Layout{}, refusal
		}
		return layout.FreshNumPy(k.Env, shape, writes, askedOrder(k, len(shape), order(k.Env, shape, layouts...))), nil
	}
}

// viewDescribed adds to view what only dtypes of any size need.
func viewDescribed(c *ops.Call, run ops.Rule) (ops.Result, error) {
	from, to := c.X.DType, c.DType(c.X.DType)
	if to.Description().Shape != nil {
		if to.Size() != from.Size() {
			return ops.Result{}, ops.Reject(ops.ShapeMismatch, "a sub-array dtype must fill one element exactly: it has %d bytes, and the element %d%s",
				to.Size(), from.Size(), paddingOf(from))
		}
		return viewAtOffset(c, to, 0)
	}
	if c.Given("dtype") && !c.Has("dtype") {
		to = ops.NumPy.DefaultDType()
	}
	if to.Size() < from.Size() && from.Size()%to.Size() != 0 {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "a smaller dtype must divide an element, and %d bytes do not divide %d%s",
			to.Size(), from.Size(), paddingOf(from))
	}
	return run(c)
}

// paddingOf explains an item size that is more than its fields take.
func paddingOf(dtype layout.DType) string {
	d := dtype.Description()
	if unused := d.Size - layout.Record(d.Fields, false).Size; d.Fields != nil && unused > 0 {
		return fmt.Sprintf(", of which %d are padding or fields that were not selected", unused)
	}
	return ""
}

// checkConversion rejects a conversion that NumPy lacks, and refuses one that fails on ordinary values, such as text to a number.
func checkConversion(from, to layout.DType) error {
	a, b := from.Description(), to.Description()
	refusal := ops.NoRule("converting "+diag.Clip(from.String())+" to "+diag.Clip(to.String()), "convert each field on its own, or bind the result")
	switch {
	case from == to:
		return nil
	case layout.Equivalent(from, to): // NumPy may return the array itself, with its old dtype
		return refusal
	case a.Shape != nil && slices.Equal(a.Shape, b.Shape):
		return checkConversion(a.Base, b.Base)
	case a.Fields != nil && b.Fields != nil && len(a.Fields) == len(b.Fields):
		for i := range a.Fields {
			if err := checkConversion(a.Fields[i].DType, b.Fields[i].DType); err != nil {
				return err
			}
		}
		return nil
	case len(a.Fields) > 1 && (b.Fields != nil || b.Letter != 'V'), a.Fields != nil && b.Fields != nil:
		return ops.Reject(ops.WrongDType, "records convert field by field, and this one has %s for %d", diag.Count(len(a.Fields), "field"), max(len(b.Fields), 1))
	case from.Native() == to.Native(), a.IsText() && b.IsText():
		return nil
	case a.Letter == 'V' || b.Letter == 'V' || a.IsText() || a.IsTime() && b.IsText():
		return refusal
	case a.IsTime() && b.IsTime(): // the ratio of other units can overflow
		const usualUnits = "Y M W D h m s ms us ns"
		if a.Letter != b.Letter || !ops.HasWord(usualUnits, a.Unit) || !ops.HasWord(usualUnits, b.Unit) {
			return refusal
		}
	}
	return nil
}
