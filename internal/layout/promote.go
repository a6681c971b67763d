package layout

// PromoteTorch returns the dtype in which PyTorch combines two tensors of ordinary dtypes: neither is a float8,
// nor an unsigned integer above 8 bits. An integer never widens a float.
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
	if size == 2 && a.RealPart() != b.RealPart() { // float16 and bfloat16: neither holds the other
		size = 4
	}
	return inexactWithParts(b.Class(), size)
}

// PromoteNumPy returns the dtype in which NumPy combines two arrays: the smallest that holds the values of both,
// or float64 where 64-bit integers leave none.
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
		return inexactWithParts(b.Class(), max(min(2*a.Size(), 8), b.RealPart().Size()))
	}
	return inexactWithParts(b.Class(), max(a.RealPart().Size(), b.RealPart().Size()))
}

// promoteIntegers expects the unsigned one, if there is one, first.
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

func inexactWithParts(class Class, partSize int64) DType {
	if class == Complex {
		partSize *= 2
	}
	dtype, _ := DTypeOf(class, partSize)
	return dtype
}
