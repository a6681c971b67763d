package layout

// PromoteTorch returns the dtype in which PyTorch combines two tensors. Neither may be a float8 or an unsigned
// integer above 8 bits. An integer never widens a float.
func PromoteTorch(a, b DType) DType {
	if a.Class() > b.Class() {
		a, b = b, a
	}
	switch {
	case a == b || a == Bool || b.Inexact() && !a.Inexact():
		return b
	case a.Integer():
		return promoteIntegers(a, b)
	}
	size := max(a.RealPart().Size(), b.RealPart().Size())
	if size == 2 && a.RealPart() != b.RealPart() { // float16 and bfloat16: neither can represent the other
		size = 4
	}
	return floatOrComplex(b.Class(), size)
}

// PromoteNumPy returns the dtype in which NumPy combines two arrays: the smallest that holds the values of both,
// or float64 if a 64-bit integer means that none does.
func PromoteNumPy(a, b DType) DType {
	if a.Class() > b.Class() {
		a, b = b, a
	}
	switch {
	case a == b || a == Bool:
		return b
	case b.Integer():
		return promoteIntegers(a, b)
	case a.Integer():
		return floatOrComplex(b.Class(), max(min(2*a.Size(), 8), b.RealPart().Size()))
	}
	return floatOrComplex(b.Class(), max(a.RealPart().Size(), b.RealPart().Size()))
}

// promoteIntegers promotes two integer dtypes. If only one is unsigned, it must be a.
func promoteIntegers(a, b DType) DType {
	size := a.Size()
	if a.Class() != b.Class() {
		size *= 2
	}
	if wide, ok := DTypeOf(b.Class(), max(size, b.Size())); ok {
		return wide
	}
	return Float64
}

// floatOrComplex returns the floating or complex dtype whose real part takes partSize bytes.
func floatOrComplex(class Class, partSize int64) DType {
	if class == Complex {
		partSize *= 2
	}
	dtype, _ := DTypeOf(class, partSize)
	return dtype
}
