package ops

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// convert returns the value as the parameter holds it: words become dtypes, formats and orders.
func (p *param) convert(v Value, framework Framework) (Value, bool) {
	if v == nil {
		if p.kind == anyKind {
			return nil, true
		}
		return p.fallback, p.optional
	}
	switch p.kind {
	case tensorKind:
		return v, is[*Tensor](v)
	case tensorsKind:
		items, ok := Items(v)
		return v, ok && all(items, is[*Tensor])
	case operandKind:
		return v, is[*Tensor](v) || isNumber(v)
	case intKind:
		return v, isPlainInt(v)
	case intsKind:
		items, _ := Items(v)
		return v, isPlainInt(v) || isSequence(v) && all(items, isPlainInt)
	case sizeKind:
		return v, is[dim.Dim](v)
	case sizesKind:
		items, _ := Items(v)
		return v, is[dim.Dim](v) || isSequence(v) && all(items, is[dim.Dim])
	case numberKind:
		return v, isNumber(v)
	case boolKind:
		if text := strings.ToLower(Repr(v)); !is[bool](v) {
			return text == "1" || text == `"true"`, slices.Contains([]string{"0", "1", `"true"`, `"false"`}, text)
		}
		return v, true
	case anyKind:
		return v, true
	}
	return convertWord(p.kind, v, framework)
}

func convertWord(k kind, v Value, framework Framework) (Value, bool) {
	word, isWord := v.(string)
	switch {
	case !isWord:
		return v, k == dtypeKind && is[layout.DType](v) || k == formatKind && is[MemoryFormat](v)
	case k == dtypeKind:
		return ParseDType(framework, word)
	case k == formatKind:
		return ParseMemoryFormat(strings.ToLower(word))
	case k == orderKind:
		return strings.ToUpper(word), len(word) == 1 && strings.ContainsAny(word, "CFAKcfak")
	case k == deviceKind:
		family, _, _ := strings.Cut(word, ":")
		return word, slices.Contains(deviceNames(), family)
	}
	return word, k == strKind
}

func deviceNames() []string { return []string{"cpu", "cuda", "mps", "xpu"} }

// words lists the bare words that a parameter of this kind takes, for suggestions.
func (k kind) words(framework Framework) []string {
	switch k {
	case dtypeKind:
		return DTypeNames(framework)
	case formatKind:
		return memoryFormatNames()
	case deviceKind:
		return deviceNames()
	}
	return nil
}

// mismatch describes a value that does not suit the parameter.
func (p *param) mismatch(op *Op, v Value) *diag.Error {
	if sizes, ok := Sizes(v); ok && (p.kind == intsKind || p.kind == intKind && !isSequence(v)) {
		name := dim.Product(sizes).Names()
		return diag.Errorf(diag.Unsupported, "%s needs a number for %s, not %s", op.Called(), p.name, Repr(v)).
			WithHint("bind %s with --let", strings.Join(name, " and "))
	}
	word, isWord := v.(string)
	if isWord && p.kind == dtypeKind {
		if err := ambiguousDType(op.Framework, word); err != nil {
			return err
		}
	}
	if dtype, known := ParseDType(Torch, word); known && op.Framework == Torch {
		return diag.Errorf(diag.Syntax, "%s takes no dtype as a string here", op.Called()).WithHint("write torch.%s", dtype)
	}
	if isWord && p.kind.isWord() && p.kind != orderKind {
		return diag.Errorf(diag.Syntax, "%s is no dtype, memory format or other word that %s takes", diag.Clip(word), op.Called()).
			WithHint("usage: %s", op.Usage()).Suggesting(word, op.Words())
	}
	return diag.Errorf(diag.Syntax, "%s takes %s for %s, not %s", op.Called(), p.kind.describe(), p.name, diag.Clip(Repr(v))).
		WithHint("usage: %s", op.Usage())
}

func (k kind) describe() string {
	switch k {
	case tensorsKind:
		return "a list of tensors"
	case operandKind:
		return "a tensor or a number"
	case intKind, sizeKind:
		return "an integer"
	case intsKind, sizesKind:
		return "integers"
	case boolKind:
		return "True or False"
	case formatKind:
		return "a memory format"
	case orderKind:
		return "C, F, A or K"
	case strKind:
		return "a string"
	}
	return "a " + string(k)
}
