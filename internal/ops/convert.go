package ops

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// convert type-checks an argument, and turns words into dtypes, formats and orders. In Python it accepts only what the
// framework does; a chain is more lenient.
func (b *binder) convert(p *param, v Value) (Value, bool) {
	inChain := b.Spelling == AsChain
	switch code, isText := v.(Str); {
	case v == nil && p.takesNone:
		return nil, true
	case p.kind.isFlag() && (v != nil || !inChain):
		return b.convertFlag(p.kind, v)
	case v == nil:
		return p.defaultValue, p.optional && (inChain || p.kind == orderKind)
	case p.needsSequence && Is[dim.Dim](v):
		return Tuple{v}, inChain && p.kind.accepts(v)
	case isText && p.kind == dtypeKind && !inChain:
		dtype, known := ParseTypeCode(string(code))
		return dtype, known && b.Op.Framework == NumPy // PyTorch takes no dtype as a string
	case p.kind == dtypeKind && IsSequence(v) && b.Op.Framework == NumPy:
		return DTypeFromSpec(v, false)
	case p.itemsTakeNone && IsSequence(v):
		items, _ := Items(v)
		return v, Every(items, func(item Value) bool { return item == nil || p.kind.hasItem(item) })
	case p.kind == deviceKind && isText && code == Meta:
		return v, b.Op.TakesMeta
	case p.kind.isWord():
		return convertWord(p.kind, v, b.Op.Framework)
	}
	return v, p.kind.accepts(v)
}

// accepts reports whether a value is of the kind, for the kinds that need no conversion.
func (k kind) accepts(v Value) bool {
	items, several := Items(v)
	switch k {
	case tensorKind:
		return Is[*Tensor](v)
	case tensorsKind:
		return several && Every(items, Is[*Tensor])
	case operandKind:
		return Is[*Tensor](v) || IsNumber(v)
	case intKind:
		return IsConstantInt(v)
	case intsKind:
		return IsConstantInt(v) || several && Every(items, IsConstantInt)
	case sizeKind:
		return Is[dim.Dim](v)
	case sizesKind:
		return Is[dim.Dim](v) || several && Every(items, Is[dim.Dim])
	case numberKind:
		return IsNumber(v)
	}
	return k == anyKind
}

func (b *binder) convertFlag(k kind, v Value) (Value, bool) {
	switch v := v.(type) {
	case Bool:
		return v, true
	case nil:
		return Bool(false), k == truthKind
	case dim.Dim:
		n, known := v.Int()
		return Bool(n == 1), known && (n == 0 || n == 1) && (k == truthKind || b.Spelling == AsChain)
	case Str:
		word := strings.ToLower(string(v))
		return Bool(word == "true"), (word == "true" || word == "false") && b.Spelling == AsChain
	}
	return nil, false
}

func convertWord(k kind, v Value, framework Framework) (Value, bool) {
	text, isWord := v.(Str)
	word := string(text)
	switch {
	case k == deviceKind && IsConstantInt(v): // a GPU's index
		return Str("cuda:" + Repr(v)), v.(dim.Dim).Number() >= 0
	case !isWord:
		return v, k == dtypeKind && Is[layout.DType](v) || k == formatKind && Is[MemoryFormat](v)
	case k == dtypeKind:
		return ParseDType(framework, word)
	case k == formatKind:
		return ParseMemoryFormat(strings.ToLower(word))
	case k == orderKind:
		return Str(strings.ToUpper(word)), len(word) == 1 && strings.ContainsAny(word, "CFAKcfak")
	case k == deviceKind:
		family, _, _ := strings.Cut(word, ":")
		return text, IsDevice(family)
	}
	return text, k == strKind
}

// Meta is the device whose tensors have layouts but no data.
const Meta = "meta"

// IsDevice reports whether a word names a kind of device.
func IsDevice(word string) bool { return slices.Contains(deviceNames(), word) }

func deviceNames() []string { return []string{"cpu", "cuda", "mps", "xpu"} }

// mayConvert reports whether NumPy may take a value that the parameter does not. It makes an array of anything, numbers of
// an array, and a dtype of any class.
func (b *binder) mayConvert(p *param, v Value) bool {
	switch {
	case b.Op.Framework != NumPy || b.Spelling == AsChain:
		return false
	case p.kind == dtypeKind:
		return !IsNumber(v) && !IsSequence(v) && !Is[*Tensor](v) && (!Is[Str](v) || HasWord("O object U S str bytes F D G g", string(v.(Str))))
	case p.kind == sizesKind && Is[Float](v):
		return b.Op.Outputs != nil // split takes 2.0 sections
	}
	return p.kind <= operandKind || !p.kind.isWord() && tensorsIn([]Value{v}) != nil
}

// mismatch is the error for an argument of the wrong type.
func (b *binder) mismatch(p *param, v Value) *diag.Error {
	op := b.Op
	if b.mayConvert(p, v) {
		return noRule(op.Called() + " with " + diag.Clip(Repr(v)) + " as its " + p.keyword())
	}
	sizes, areSizes := Sizes(v)
	if p.needsSequence && p.kind.accepts(v) {
		return diag.Errorf(diag.Syntax, "%s takes a tuple or a list for %s here", op.Called(), p.name).WithHint("write %s", Shape(sizes))
	}
	if areSizes && (p.kind == intsKind || p.kind == intKind && !IsSequence(v)) {
		name := dim.Product(sizes).Names()
		return diag.Errorf(diag.Unsupported, "%s needs a number for %s, not %s", op.Called(), p.name, Repr(v)).
			With(diag.Bind("bind " + strings.Join(name, " and ")))
	}
	text, isWord := v.(Str)
	word := string(text)
	if family, _, _ := strings.Cut(word, ":"); HasWord("meta xla hpu npu mtia", family) {
		return noRule("the device " + family).WithHint("leave it out; tlayout allocates no memory for tensors")
	}
	if isWord && p.kind == dtypeKind {
		if err := ambiguousDType(op.Framework, word); err != nil {
			return err
		}
	}
	if dtype, known := ParseDType(Torch, word); known && op.Framework == Torch {
		return diag.Errorf(diag.Syntax, "%s does not accept a string as the dtype here", op.Called()).WithHint("write torch.%s", dtype)
	}
	if isWord && p.kind.isWord() && p.kind != orderKind {
		return diag.Errorf(diag.Syntax, "%s is not a dtype, memory format or other word that %s takes", diag.Clip(word), op.Called()).
			WithHint("usage: %s", op.Usage()).Suggesting(word, op.Words())
	}
	callee := op.Called()
	if op.Signature == sourceSignature {
		callee = "an input tensor" // the user never types this op's name
	}
	return diag.Errorf(diag.Syntax, "the %s argument of %s must be %s, not %s", p.name, callee, kinds[p.kind].description, diag.Clip(Repr(v))).
		WithHint("usage: %s", op.Usage())
}
