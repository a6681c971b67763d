package numpy

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// isFieldName reports whether an index selects a field of a record, or a list of them.
func isFieldName(index ops.Value) bool {
	names, isList := index.(ops.List)
	return ops.Is[ops.Str](index) || isList && len(names) > 0 && ops.Every(names, ops.Is[ops.Str])
}

// getItemOrField is x[index] on any array.
func getItemOrField(c *ops.Call) (ops.Result, error) {
	if !c.X.DType.Described() || !isFieldName(c.Value("index")) {
		return getItem(c)
	}
	record := c.X.DType.Description()
	if record.Fields == nil {
		return ops.Result{}, ops.Raise(ops.IndexError, ops.BadArgument, "a string selects a field, and %s has none", c.X.DType)
	}
	find := func(name ops.Value, exception ops.Exception) (layout.Field, error) {
		for _, field := range record.Fields {
			if name == ops.Str(field.Name) {
				return field, nil
			}
		}
		return layout.Field{}, ops.Raise(exception, ops.BadArgument, "the record has no field %s", diag.Clip(name.String()))
	}
	names, several := c.Value("index").(ops.List)
	if !several {
		field, err := find(c.Value("index"), ops.ValueError)
		if err != nil {
			return ops.Result{}, err
		}
		return viewAtOffset(c, field.DType, field.Offset)
	}
	selected := record // the fields stay where they are, so the item size does too
	selected.Fields, selected.Selected = nil, record.Aligned
	for _, name := range names {
		field, err := find(name, "KeyError")
		if err != nil {
			return ops.Result{}, err
		}
		if slices.Contains(selected.Fields, field) {
			return ops.Result{}, ops.Reject(ops.BadArgument, "the field %s is named twice", diag.Clip(name.String()))
		}
		selected.Fields = append(selected.Fields, field)
	}
	dtype, ok := selected.DType()
	if !ok {
		return ops.Result{}, ops.NoRule("a selection of so many fields", "select fewer")
	}
	return viewAtOffset(c, dtype, 0)
}

// viewAtOffset views the bytes at an offset in each element as a dtype. The axes of a sub-array go last, in C order.
func viewAtOffset(c *ops.Call, dtype layout.DType, offset int64) (ops.Result, error) {
	l := c.X.Layout
	l.DType, l.Offset = dtype, l.Offset.Add(dim.Of(offset))
	if d := dtype.Description(); d.Shape != nil {
		l.DType, l.Axes = d.Base, slices.Concat(l.Axes, layout.PackedRowMajor(c.Env, each.Map(d.Shape, dim.Of), d.Base).Axes)
	}
	return c.View(l)
}

// setField is x[name] = value, which assigns to all of the field's view.
func setField(c *ops.Call) (ops.Result, error) {
	field, err := getItemOrField(c)
	if err != nil {
		return ops.Result{}, err
	}
	result, err := c.Delegate("[]=", field.Tensor, ops.Ellipsis{}, c.Value("value"))
	result.Tensor = c.X.WithLayout(c.X.Layout)
	return result, err
}

// textDTypeOf returns the dtype that NumPy infers for a string or for nested lists of strings, and no dtype for other data.
func textDTypeOf(data ops.Value) layout.DType {
	if data == nil {
		return layout.NoDType
	}
	_, items, _ := ops.Flatten(data)
	if len(items) == 0 || !ops.Every(items, ops.Is[ops.Str]) {
		return layout.NoDType
	}
	longest := 1
	for _, item := range items {
		longest = max(longest, utf8.RuneCountInString(string(item.(ops.Str))))
	}
	dtype, _ := layout.Description{Letter: 'U', Size: int64(longest) * layout.CharacterSize}.DType()
	return dtype
}

// arrayOfLiterals is np.array of text, times or records. It gives the refusal unless every item is sure to convert.
func arrayOfLiterals(c *ops.Call, inferred layout.DType, refusal error) (ops.Result, error) {
	dtype := c.DType(inferred)
	var shape []dim.Dim
	for level := c.Value("object"); ops.Is[ops.List](level) || ops.Is[ops.Tuple](level) && dtype.Description().Fields == nil; {
		items, _ := ops.Items(level)
		if shape, level = append(shape, dim.Of(int64(len(items)))), nil; len(items) > 0 {
			level = items[0]
		}
	}
	if c.Has("copy") && !c.Bool("copy") || !literalFits(c, c.Value("object"), shape, dtype) {
		return ops.Result{}, refusal
	}
	return rules.Create(c, shape, dtype)
}

func literalFits(c *ops.Call, v ops.Value, shape []dim.Dim, dtype layout.DType) bool {
	d := dtype.Description()
	items, isSequence := ops.Items(v)
	text, isText := v.(ops.Str)
	switch {
	case len(shape) > 0:
		return isSequence && (ops.Is[ops.List](v) || d.Fields == nil) && int64(len(items)) == shape[0].Number() &&
			ops.Every(items, func(item ops.Value) bool { return literalFits(c, item, shape[1:], dtype) })
	case d.Shape != nil:
		return literalFits(c, v, each.Map(d.Shape, dim.Of), d.Base)
	case d.Fields != nil:
		return ops.Is[ops.Tuple](v) && slices.EqualFunc(items, d.Fields, func(item ops.Value, f layout.Field) bool { return literalFits(c, item, nil, f.DType) })
	case d.IsText():
		return isText && (d.Letter == 'U' || len(text) == utf8.RuneCountInString(string(text)))
	case d.IsTime():
		return ops.Is[dim.Dim](v) || d.Letter == 'M' && ops.HasWord("D h m s ms us ns", d.Unit) && isTimestamp(string(text))
	}
	return d.Letter != 'V' && ops.IsNumber(v) && rules.CheckOverflow(c, rules.Truncate(v), dtype.Native()) == nil
}

// isTimestamp reports whether text is a date in ISO's form, with as much of the time of day as it likes.
func isTimestamp(text string) bool {
	const full = "2006-01-02T15:04:05"
	if !slices.Contains([]int{4, 7, 10, 13, 16, 19}, len(text)) {
		return false
	}
	_, err := time.Parse(full[:len(text)], text)
	return err == nil
}
