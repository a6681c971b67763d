package layout

// DType is the type of a tensor's elements. The zero value is no dtype, and those past the constants are in described.go.
type DType uint32

const (
	NoDType DType = iota
	Bool
	Uint8
	Uint16
	Uint32
	Uint64
	Int8
	Int16
	Int32
	Int64
	Float16
	BFloat16
	Float32
	Float64
	Float128
	Float8E4M3FN
	Float8E4M3FNUZ
	Float8E5M2
	Float8E5M2FNUZ
	Float8E8M0FNU
	Float4E2M1FNX2
	Complex32
	Complex64
	Complex128
	Complex256
	dtypeCount
)

// Class is a family of dtypes, in the order of type promotion.
type Class uint8

const (
	Boolean Class = iota
	Unsigned
	Signed
	Floating
	Complex
	Opaque // a described dtype, on which the rules for numbers do not hold
)

var dtypes = [dtypeCount]struct {
	name  string
	size  int64
	class Class
}{
	Bool:           {"bool", 1, Boolean},
	Uint8:          {"uint8", 1, Unsigned},
	Uint16:         {"uint16", 2, Unsigned},
	Uint32:         {"uint32", 4, Unsigned},
	Uint64:         {"uint64", 8, Unsigned},
	Int8:           {"int8", 1, Signed},
	Int16:          {"int16", 2, Signed},
	Int32:          {"int32", 4, Signed},
	Int64:          {"int64", 8, Signed},
	Float16:        {"float16", 2, Floating},
	BFloat16:       {"bfloat16", 2, Floating},
	Float32:        {"float32", 4, Floating},
	Float64:        {"float64", 8, Floating},
	Float128:       {"float128", 16, Floating},
	Float8E4M3FN:   {"float8_e4m3fn", 1, Floating},
	Float8E4M3FNUZ: {"float8_e4m3fnuz", 1, Floating},
	Float8E5M2:     {"float8_e5m2", 1, Floating},
	Float8E5M2FNUZ: {"float8_e5m2fnuz", 1, Floating},
	Float8E8M0FNU:  {"float8_e8m0fnu", 1, Floating},
	Float4E2M1FNX2: {"float4_e2m1fn_x2", 1, Floating},
	Complex32:      {"complex32", 4, Complex},
	Complex64:      {"complex64", 8, Complex},
	Complex128:     {"complex128", 16, Complex},
	Complex256:     {"complex256", 32, Complex},
}

// String returns the dtype's full name, such as "float32".
func (t DType) String() string {
	if t.Described() {
		return t.Description().spelling
	}
	return dtypes[t].name
}

// TypeName returns "dtype", Python's name for the type.
func (DType) TypeName() string { return "dtype" }

// Size returns the bytes that one element takes.
func (t DType) Size() int64 {
	if t < dtypeCount {
		return dtypes[t].size
	}
	return t.describedSize()
}

// describedSize is a call of its own so that Size is small enough to inline.
//
//go:noinline
func (t DType) describedSize() int64 { return t.Description().Size }

// Class returns the dtype's family.
func (t DType) Class() Class {
	if t.Described() {
		return Opaque
	}
	return dtypes[t].class
}

// Inexact reports whether the dtype is floating or complex, or opaque: anything but a bool or an integer.
func (t DType) Inexact() bool { return t.Class() >= Floating }

// Integer reports whether the dtype is a signed or an unsigned integer.
func (t DType) Integer() bool { return t.Class() == Unsigned || t.Class() == Signed }

// Kind ranks dtypes as Python ranks its numbers: bool, int, float, complex. It ignores signedness.
func (t DType) Kind() Class {
	if t.Class() == Unsigned {
		return Signed
	}
	return t.Class()
}

// RealPart returns the dtype of a complex number's parts, and any other dtype unchanged.
func (t DType) RealPart() DType {
	if t.Class() != Complex {
		return t
	}
	part, _ := DTypeOf(Floating, t.Size()/2)
	return part
}

// DTypes lists every dtype that is not described.
func DTypes() []DType {
	all := make([]DType, 0, dtypeCount)
	for t := Bool; t < dtypeCount; t++ {
		all = append(all, t)
	}
	return all
}

// DTypeNamed returns the dtype with this full name.
func DTypeNamed(name string) (DType, bool) {
	for t := Bool; t < dtypeCount; t++ {
		if dtypes[t].name == name {
			return t, true
		}
	}
	return NoDType, false
}

// DTypeOf returns the usual dtype of a class and size, such as float16 for two-byte floats.
func DTypeOf(class Class, size int64) (DType, bool) {
	for t := Bool; t < dtypeCount; t++ {
		if t.Class() == class && t.Size() == size {
			return t, true
		}
	}
	return NoDType, false
}
