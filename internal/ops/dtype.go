package ops

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func checkDType(framework Framework, dtype layout.DType) *diag.Error {
	if framework.Has(dtype) {
		return nil
	}
	return diag.Errorf(diag.Unsupported, "%s has no dtype %s", framework.Title(), dtype).With(SwitchTo(framework.Other(), ""))
}

// aliasRow has a dtype's other names: those that both frameworks accept, and those of only one.
type aliasRow struct {
	dtype              layout.DType
	both, torch, numpy string
}

func (r *aliasRow) only(f Framework) string { return ByFramework(f, r.torch, r.numpy) }

var dtypeAliases = [...]aliasRow{
	{layout.Bool, "bool_ boolean", "", "? b1"},
	{layout.Uint8, "ubyte", "u8 byte", "u1"},
	{layout.Uint16, "u16 ushort", "", "u2"},
	{layout.Uint32, "u32 uintc", "", "u4"},
	{layout.Uint64, "u64 ulong ulonglong uintp", "", "uint"},
	{layout.Int8, "", "i8 char", "i1 byte"},
	{layout.Int16, "i16 short", "", "i2"},
	{layout.Int32, "i32 intc", "int", "i4"},
	{layout.Int64, "i64 long longlong intp int_", "", "int"},
	{layout.Float16, "f16 fp16 half", "", "f2"},
	{layout.BFloat16, "bf16", "", ""},
	{layout.Float32, "f32 fp32 single", "float", "f4"},
	{layout.Float64, "f64 fp64 double", "", "float f8"},
	{layout.Float128, "f128 longdouble", "", ""},
	{layout.Float8E4M3FN, "fp8 float8 e4m3 e4m3fn fp8_e4m3 f8_e4m3 f8e4m3 fp8_e4m3fn f8e4m3fn float8_e4m3", "f8", ""},
	{layout.Float8E4M3FNUZ, "e4m3fnuz fp8_e4m3fnuz", "", ""},
	{layout.Float8E5M2, "e5m2 fp8_e5m2 f8_e5m2 f8e5m2", "", ""},
	{layout.Float8E5M2FNUZ, "e5m2fnuz fp8_e5m2fnuz", "", ""},
	{layout.Float8E8M0FNU, "e8m0 e8m0fnu fp8_e8m0", "", ""},
	{layout.Complex32, "c32 chalf", "", ""},
	{layout.Complex64, "c64 cfloat csingle", "", "c8"},
	{layout.Complex128, "c128 cdouble complex", "", "c16"},
	{layout.Complex256, "clongdouble", "", ""},
}

// ParseDType reads a dtype's full or short name, in any case, as the framework means it.
func ParseDType(framework Framework, name string) (layout.DType, bool) {
	if dtype, ok := layout.DTypeNamed(name); ok || slices.Contains(memoryFormatNames(), name) {
		return dtype, ok // skip the search through the aliases for the commonest words
	}
	// A bare U4 is not read as text, since it is also a short name of uint32.
	if framework == NumPy && (strings.IndexAny(name, "<>=|SV") == 0 || strings.HasSuffix(name, "]")) {
		if dtype, ok := layout.DTypeCoded(name); ok {
			return dtype, true
		}
	}
	name = strings.ToLower(name)
	for _, prefix := range [...]string{"torch.", "np.", "numpy."} {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, alias := range &dtypeAliases {
		if HasWord(alias.both, name) || HasWord(alias.only(framework), name) {
			return alias.dtype, true
		}
	}
	return layout.DTypeNamed(name)
}

// ParseTypeCode reads a dtype as NumPy reads a string: a name, or a code such as "<f4", whose digits count bytes.
// Case matters, since "U4" is text.
func ParseTypeCode(code string) (layout.DType, bool) {
	if sized, isLetter := letterCode(code); isLetter {
		code = sized
	}
	if dtype, ok := layout.DTypeCoded(code); ok {
		return dtype, true
	}
	if strings.Contains(code, ",") {
		return DTypeFromSpec(Str(code), false)
	}
	if len(code) == 2 { // a name such as float32 takes no byte order
		code = strings.TrimLeft(code, "<=|")
	}
	if _, err := strconv.Atoi(code[min(len(code), 1):]); err == nil || code != strings.ToLower(code) {
		return layout.NoDType, false
	}
	return ParseDType(NumPy, code)
}

// ambiguousDType rejects i8 and u8 for NumPy, which reads the 8 as bytes where most people mean bits.
func ambiguousDType(framework Framework, name string) *diag.Error {
	if framework != NumPy || name != "i8" && name != "u8" {
		return nil
	}
	bits, _ := ParseDType(Torch, name)
	bytes, _ := ParseTypeCode(name)
	return diag.Errorf(diag.Syntax, "%s may mean %s, or %s as NumPy reads it", name, bits, bytes).WithHint("write the full name")
}

// HasWord reports whether a space-separated list contains a word.
func HasWord(words, word string) bool {
	for from := 0; word != "" && !strings.Contains(word, " "); {
		at := strings.Index(words[from:], word)
		if at < 0 {
			break
		}
		start := from + at
		if from = start + len(word); (start == 0 || words[start-1] == ' ') && (from == len(words) || words[from] == ' ') {
			return true
		}
	}
	return false
}

// DTypeNames lists the names of the framework's dtypes, the full ones first.
func DTypeNames(framework Framework) []string {
	var names, aliases []string
	for _, dtype := range layout.DTypes() {
		if framework.Has(dtype) {
			names, aliases = append(names, dtype.String()), append(aliases, DTypeAliases(framework, dtype)...)
		}
	}
	return slices.Concat(names, aliases)
}

// DTypeAliases lists the short names of a dtype in the framework.
func DTypeAliases(framework Framework, dtype layout.DType) []string {
	for _, alias := range &dtypeAliases {
		if alias.dtype == dtype {
			return strings.Fields(alias.both + " " + alias.only(framework))
		}
	}
	return nil
}

// DTypeOfNumbers returns the dtype that the framework infers for Python numbers. It ignores None.
func (c *Call) DTypeOfNumbers(values ...Value) layout.DType {
	switch {
	case slices.ContainsFunc(values, Is[Float]), !slices.ContainsFunc(values, IsNumber):
		return c.Op.Framework.DefaultDType()
	case slices.ContainsFunc(values, Is[dim.Dim]):
		return layout.Int64
	}
	return layout.Bool
}
