package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
)

// This file has the dtypes that only NumPy has, and that no table could list: text, times, records, and numbers in the other
// byte order. Each gets a number when it is first described, so that a DType stays a small value that == compares.

// MaxItemSize is the most bytes that an element of a described dtype may take.
const MaxItemSize = 1 << 20

// maxSpelling bounds the text of a dtype, which can double with each level of nesting.
const maxSpelling = 1 << 16

// Description is what a dtype is made of.
type Description struct {
	Letter    byte // NumPy's kind: b, u, i, f or c for a number, S or U for text, M or m for a time, and V for the rest
	Size      int64
	BigEndian bool
	Unit      string  // of a time, such as "10ms"
	Fields    []Field // of a record
	Aligned   bool    // the record is padded as a C struct is
	Selected  bool    // the record is some fields of an aligned one: it is padded still, but may be at any address
	Base      DType   // of a sub-array, which has so many of these
	Shape     []int64

	spelling string
}

// Field is a part of a record.
type Field struct {
	Name   string
	DType  DType
	Offset int64
}

const classLetters = "buifc" // in the order of Class

var described struct {
	sync.RWMutex
	all   []Description
	byKey map[string]DType
}

// Described reports whether the dtype is anything but a number in the native byte order.
func (t DType) Described() bool { return t >= dtypeCount }

// Description returns the parts of any dtype. Its slices must not be changed.
func (t DType) Description() Description {
	if !t.Described() {
		return Description{Letter: classLetters[t.Class()], Size: dtypes[t].size, spelling: dtypes[t].name}
	}
	described.RLock()
	defer described.RUnlock()
	return described.all[t-dtypeCount]
}

// DType returns the dtype with this description. It reports false if there is none, or if it is empty or past the limits.
func (d Description) DType() (DType, bool) {
	class := strings.IndexByte(classLetters, d.Letter)
	d.BigEndian = d.BigEndian && d.HasByteOrder()
	if class >= 0 {
		if number, ok := DTypeOf(Class(class), d.Size); !ok || !d.BigEndian {
			return number, ok
		}
	}
	length := 0
	for _, field := range d.Fields {
		if length += len(field.Name) + len(field.DType.String()); length > maxSpelling {
			return NoDType, false
		}
	}
	if d.spelling = d.spell(); d.Size < 1 || d.Size > MaxItemSize || len(d.spelling) > maxSpelling {
		return NoDType, false
	}
	key := fmt.Sprint(d.spelling, d.Selected, uint32(d.Base)) // the spelling does not show what is selected
	for _, field := range d.Fields {
		key += fmt.Sprint(" ", uint32(field.DType))
	}
	described.Lock()
	defer described.Unlock()
	t, known := described.byKey[key]
	if !known {
		if described.byKey == nil {
			described.byKey = map[string]DType{}
		}
		t = dtypeCount + DType(len(described.all))
		described.all, described.byKey[key] = append(described.all, d), t
	}
	return t, true
}

// HasByteOrder reports whether the dtype is read in units of more than a byte.
func (d Description) HasByteOrder() bool { return d.Letter != 'S' && d.Letter != 'V' && d.Size > 1 }

// IsTime reports whether the dtype is a datetime64 or a timedelta64.
func (d Description) IsTime() bool { return d.Letter == 'M' || d.Letter == 'm' }

// IsText reports whether the dtype is a string of bytes or of characters.
func (d Description) IsText() bool { return d.Letter == 'S' || d.Letter == 'U' }

// CharacterSize is the bytes that a character of the dtype U takes.
const CharacterSize = 4

// Code is NumPy's dtype.str, such as "<f4", "|S3" or ">M8[ns]".
func (d Description) Code() string {
	order, count := "|", d.Size
	if d.BigEndian {
		order = ">"
	} else if d.HasByteOrder() {
		order = "<"
	}
	if d.Letter == 'U' {
		count /= CharacterSize
	}
	code := order + string(d.Letter) + strconv.FormatInt(count, 10)
	if d.IsTime() {
		code += "[" + d.Unit + "]"
	}
	return code
}

// Name is NumPy's dtype.name, which leaves out the byte order and the fields.
func (d Description) Name() string {
	switch family := map[byte]string{'S': "bytes", 'U': "str", 'V': "void", 'M': "datetime64", 'm': "timedelta64"}[d.Letter]; {
	case d.IsTime():
		return family + "[" + d.Unit + "]"
	case family != "":
		return family + strconv.FormatInt(8*d.Size, 10)
	}
	number, _ := DTypeOf(Class(strings.IndexByte(classLetters, d.Letter)), d.Size)
	return number.String()
}

// spell is NumPy's str of a dtype, without the bar that starts "|S3".
func (d Description) spell() string {
	switch {
	case d.Fields != nil || d.Shape != nil:
		return d.Literal(true)
	case d.IsTime() && !d.BigEndian:
		return d.Name()
	}
	return strings.TrimPrefix(d.Code(), "|")
}

// Literal is the Python that np.dtype reads as this dtype. Unless withAligned is set, it does not say that a record is aligned.
func (d Description) Literal(withAligned bool) string {
	inner := func(t DType) string { return t.Description().Literal(withAligned && !d.Aligned) }
	switch {
	case d.Shape != nil:
		return "(" + inner(d.Base) + ", " + spellShape(d.Shape) + ")"
	case d.Fields == nil && d.Letter == 'b':
		return "'?'"
	case d.Fields == nil:
		return "'" + strings.TrimPrefix(d.Code(), "|") + "'"
	}
	var names, formats, offsets, entries []string
	for _, field := range d.Fields {
		name, format := diag.Quote(field.Name), inner(field.DType)
		names, formats, offsets = append(names, name), append(formats, format), append(offsets, strconv.FormatInt(field.Offset, 10))
		if field.DType.Description().Shape != nil {
			format = format[1 : len(format)-1]
		}
		entries = append(entries, "("+name+", "+format+")")
	}
	aligned := ""
	if d.Aligned && withAligned {
		aligned = ", 'aligned': True"
	} else if usual := Record(d.Fields, d.Aligned); usual.Size == d.Size && slices.Equal(usual.Fields, d.Fields) {
		return "[" + strings.Join(entries, ", ") + "]"
	}
	return fmt.Sprintf("{'names': [%s], 'formats': [%s], 'offsets': [%s], 'itemsize': %d%s}",
		strings.Join(names, ", "), strings.Join(formats, ", "), strings.Join(offsets, ", "), d.Size, aligned)
}

func spellShape(shape []int64) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	return strings.NewReplacer("[", "(", "]", ")", " ", ", ").Replace(fmt.Sprint(shape))
}

// Record places fields one after another. If aligned is set, it pads them as a C compiler would.
func Record(fields []Field, aligned bool) Description {
	d := Description{Letter: 'V', Fields: slices.Clone(fields), Aligned: aligned}
	padTo := func(multiple int64) {
		if aligned {
			d.Size = (d.Size + multiple - 1) / multiple * multiple
		}
	}
	for i, field := range fields {
		padTo(field.DType.Description().Alignment())
		d.Fields[i].Offset, d.Size = d.Size, d.Size+field.DType.Size()
	}
	padTo(d.Alignment())
	return d
}

// SubArray returns the dtype whose element is an array of a shape, or base itself if the shape has no dims.
func SubArray(base DType, shape []int64) (DType, bool) {
	d := Description{Letter: 'V', Size: base.Size(), Base: base, Shape: shape}
	for _, size := range shape {
		if size < 1 || size > MaxItemSize/max(d.Size, 1) {
			return NoDType, false
		}
		d.Size *= size
	}
	if len(shape) == 0 {
		return base, true
	}
	if len(shape) > MaxRank || base.Description().Shape != nil {
		return NoDType, false
	}
	return d.DType()
}

// Alignment returns the number that an element's address should be a multiple of.
func (d Description) Alignment() int64 {
	switch {
	case d.Shape != nil:
		return d.Base.Description().Alignment()
	case d.Aligned && !d.Selected:
		largest := int64(1)
		for _, field := range d.Fields {
			largest = max(largest, field.DType.Description().Alignment())
		}
		return largest
	case d.Letter == 'U':
		return CharacterSize
	case d.Letter == 'c':
		return d.Size / 2
	case d.HasByteOrder():
		return d.Size
	}
	return 1
}

// Rebuilt returns the dtype with a change made to it and to every dtype inside it. The change must keep the sizes.
func (t DType) Rebuilt(change func(*Description)) DType {
	d := t.Description()
	if d.Fields = slices.Clone(d.Fields); d.Shape != nil {
		d.Base = d.Base.Rebuilt(change)
	}
	for i := range d.Fields {
		d.Fields[i].DType = d.Fields[i].DType.Rebuilt(change)
	}
	change(&d)
	if rebuilt, ok := d.DType(); ok {
		return rebuilt
	}
	return t
}

// Native returns the dtype in the machine's byte order, which is taken to be little-endian.
func (t DType) Native() DType {
	if !t.Described() {
		return t
	}
	return t.Rebuilt(func(d *Description) { d.BigEndian = false })
}

// Equivalent is NumPy's == on dtypes, which ignores whether a record was made with align=True.
func Equivalent(a, b DType) bool {
	unmark := func(d *Description) { d.Aligned, d.Selected = false, false }
	return a == b || a.Described() && b.Described() && a.Rebuilt(unmark) == b.Rebuilt(unmark)
}
