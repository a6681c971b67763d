package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// This file has np.dtype, and what only NumPy's dtypes have: fields and a byte order.

// newDType is np.dtype.
func newDType(th *interp.Thread, args interp.Args) Value {
	return th.OrUnknown(func() Value {
		given := th.Unpack(args, "dtype", "align?")
		if d, ok := anyNumPyDType(th, given[0], given[1] != nil && th.Truth(given[1])); ok {
			return numpyDType(d)
		}
		return th.NewUnknown("tlayout does not know the dtype %s", th.Quote(given[0]))
	})
}

func numpyDType(d layout.DType) dtype { return dtype{DType: d, framework: ops.NumPy} }

// asNumPyDType reads the dtype of a scalar that has a class, which only numbers do.
func asNumPyDType(v Value) (d layout.DType, ok bool) {
	switch v := v.(type) {
	case dtype:
		d, ok = v.DType, v.framework == ops.NumPy
	case interp.Str:
		d, ok = ops.ParseTypeCode(string(v))
	case *interp.Class:
		d, ok = classAsArgument(v).(layout.DType)
	}
	return d.Native(), ok && !d.Native().Described()
}

// anyNumPyDType reads whatever can name a dtype.
func anyNumPyDType(th *interp.Thread, v Value, aligned bool) (layout.DType, bool) {
	switch v := v.(type) {
	case dtype:
		return v.DType, v.framework == ops.NumPy
	case nil:
		return ops.NumPy.DefaultDType(), true
	case *interp.Dict:
		return recordFromDict(th, v, aligned)
	}
	return ops.DTypeFromSpec((&converter{machine: hostOf(th)}).value(v), aligned)
}

// recordFromDict reads a dict of names and formats, and perhaps of offsets and an item size.
func recordFromDict(th *interp.Thread, spec *interp.Dict, aligned bool) (layout.DType, bool) {
	entries := map[string]Value{}
	for key, v := range spec.All() {
		name, _ := key.(ops.Str)
		if entries[string(name)] = (&converter{machine: hostOf(th)}).value(v); !ops.HasWord("names formats offsets itemsize aligned", string(name)) {
			return layout.NoDType, false
		}
	}
	aligned = aligned || entries["aligned"] == ops.Bool(true)
	names, _ := ops.Items(entries["names"])
	formats, _ := ops.Items(entries["formats"])
	var list ops.List
	for i := range min(len(names), len(formats)) {
		list = append(list, ops.Tuple{names[i], formats[i]})
	}
	fields, ok := ops.FieldsFromSpec(list, aligned)
	record := layout.Record(fields, aligned)
	read := func(v Value, least, multiple int64) int64 {
		n, _ := ops.AsFloat(v)
		if ok = ok && ops.IsConstantInt(v) && float64(least) <= n && n <= layout.MaxItemSize && (!aligned || int64(n)%multiple == 0); !ok {
			return 0
		}
		return int64(n)
	}
	if offsets, _ := ops.Items(entries["offsets"]); entries["offsets"] != nil {
		record.Size, ok = 0, ok && len(offsets) == len(fields)
		for i := 0; ok && i < len(fields); i++ {
			field := &record.Fields[i]
			field.Offset = read(offsets[i], 0, field.DType.Description().Alignment())
			record.Size = max(record.Size, field.Offset+field.DType.Size())
		}
		record.Size += -record.Size & (record.Alignment() - 1) // an alignment is a power of two
	}
	if entries["itemsize"] != nil {
		record.Size = read(entries["itemsize"], record.Size, record.Alignment())
	}
	if !ok || len(names) != len(formats) {
		return layout.NoDType, false
	}
	return record.DType()
}

// numpyRepr is the repr of a NumPy dtype.
func numpyRepr(t dtype) string {
	switch d := t.Description(); {
	case !t.Described() && !t.saysLittleEndian:
		return "dtype('" + t.DType.String() + "')"
	case d.Aligned:
		return "dtype(" + d.Literal(false) + ", align=True)"
	default:
		return "dtype(" + d.Literal(false) + ")"
	}
}

// maySayLittleEndian reports whether a dtype may have come from newbyteorder by way of an array, whose layout does not record that.
func (m *machine) maySayLittleEndian(t dtype) bool {
	return t.framework == ops.NumPy && !t.isClass && !t.saysLittleEndian && m.saidLittleEndian && t.Description().HasByteOrder() && isNative(t.DType)
}

// numpyStr is the str of a NumPy dtype.
func numpyStr(t layout.DType) string {
	if d := t.Description(); d.Letter == 'S' || d.Letter == 'V' && d.Fields == nil && d.Shape == nil {
		return d.Code()
	}
	return t.String()
}

func numpyAttr(th *interp.Thread, of dtype, name string) (Value, bool) {
	t, d := of.DType, of.Description()
	switch name {
	case "name", "__name__":
		return ops.Str(d.Name()), true
	case "kind":
		return ops.Str(d.Letter), true
	case "str":
		return ops.Str(d.Code()), true
	case "byteorder":
		if hostOf(th).maySayLittleEndian(of) {
			return th.NewData("how the byte order was written"), true
		} else if of.saysLittleEndian {
			return ops.Str("<"), true
		}
		return ops.Str(strings.Replace(d.Code()[:1], "<", "=", 1)), true
	case "isnative":
		return interp.Bool(isNative(t)), true
	case "alignment":
		return interp.IntOf(d.Alignment()), true
	case "shape":
		return interp.Tuple(each.Map(d.Shape, ops.Integer)), true
	case "type":
		return dtype{DType: t.Native(), framework: ops.NumPy, isClass: true}, !t.Native().Described()
	case "newbyteorder":
		return &interp.Builtin{Name: name, Run: func(th *interp.Thread, args interp.Args) Value { return withByteOrder(th, t, args) }}, true
	case "names", "fields":
		if d.Fields == nil {
			return nil, true
		}
		fields := th.NewDict()
		for _, field := range d.Fields {
			fields.SetNamed(th, field.Name, interp.Tuple{numpyDType(field.DType), interp.IntOf(field.Offset)})
		}
		if name == "names" {
			return interp.Tuple(fields.Keys(th)), true
		}
		return fields, true
	}
	return nil, false
}

// isNative is dtype.isnative, which does not look inside a sub-array.
func isNative(t layout.DType) bool {
	d := t.Description()
	return !d.BigEndian && !slices.ContainsFunc(d.Fields, func(field layout.Field) bool { return !isNative(field.DType) })
}

// withByteOrder is dtype.newbyteorder.
func withByteOrder(th *interp.Thread, t layout.DType, args interp.Args) Value {
	order := th.Unpack(args, "new_order?")[0]
	text, _ := order.(ops.Str)
	if order != nil && !ops.HasWord("S swap < little > big = native", string(text)) {
		return th.NewUnknown("tlayout does not know the byte order %s", th.Quote(order))
	}
	changed := numpyDType(t.Rebuilt(func(d *layout.Description) {
		d.BigEndian = text == ">" || text == "big" || !d.BigEndian && (order == nil || text == "S" || text == "swap")
	}))
	if text != "=" && text != "native" && isNative(changed.DType) {
		changed.saysLittleEndian, hostOf(th).saidLittleEndian = changed.Description().HasByteOrder(), true
	}
	return changed
}
