package ops

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/syntax"
)

// kind is a parameter's type, as a signature spells it.
type kind string

const (
	tensorKind  kind = "tensor"
	tensorsKind kind = "tensors" // a tuple or list of tensors
	operandKind kind = "operand" // a tensor or a number
	intKind     kind = "int"     // an integer that must be a number, such as a dim's index
	intsKind    kind = "ints"    // one or several
	sizeKind    kind = "size"    // an integer that may be a named size
	sizesKind   kind = "sizes"   // one or several
	numberKind  kind = "number"  // an integer, a float or a bool
	boolKind    kind = "bool"
	dtypeKind   kind = "dtype"
	formatKind  kind = "format" // a memory format
	orderKind   kind = "order"  // C, F, A or K
	deviceKind  kind = "device"
	strKind     kind = "str"
	lengthsKind kind = "lengths" // takes every keyword that no other parameter does, each with a size
	anyKind     kind = "any"
)

func (k kind) isList() bool { return k == intsKind || k == sizesKind }

// isWord reports whether a chain writes values of this kind as bare words.
func (k kind) isWord() bool {
	return k == dtypeKind || k == formatKind || k == orderKind || k == deviceKind || k == strKind
}

type param struct {
	name        string
	aliases     []string
	kind        kind
	starred     bool // Python may give its items as separate arguments
	keywordOnly bool
	optional    bool
	fallback    Value
	text        string // the default, as the signature writes it
}

func (p *param) answersTo(keyword string) bool {
	return p.name == keyword || slices.Contains(p.aliases, keyword)
}

func parseSignature(signature string) []param {
	var params []param
	keywordOnly := false
	for text := range strings.SplitSeq(signature, ", ") {
		switch text {
		case "":
		case "*":
			keywordOnly = true
		case "x":
			params = append(params, param{name: "x", aliases: []string{"input", "a", "tensor", "array", "m"}, kind: tensorKind})
		default:
			text, fallback, optional := strings.Cut(text, " = ")
			names, kindName, _ := strings.Cut(text, ": ")
			aliases := strings.Split(strings.TrimLeft(names, "*"), "|")
			params = append(params, param{
				name: aliases[0], aliases: aliases[1:], kind: kind(kindName), starred: strings.HasPrefix(names, "*"),
				keywordOnly: keywordOnly, optional: optional, fallback: parseDefault(fallback), text: fallback,
			})
		}
	}
	return params
}

// parseDefault reads None, True, False, a number, a tuple without spaces, or a bare word.
func parseDefault(text string) Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return dim.Of(n)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return f
	}
	switch {
	case text == "" || text == "None":
		return nil
	case text == "True" || text == "False":
		return text == "True"
	case text[0] == '(':
		tuple := Tuple{}
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("(,)", r) }) {
			tuple = append(tuple, parseDefault(item))
		}
		return tuple
	}
	return text
}

// Usage writes the op as a chain does, such as "flatten [start_dim=0] [end_dim=-1]".
func (op *Op) Usage() string {
	params := op.params()
	if op.InChains() || len(params) > 0 && params[0].name == "x" {
		params = params[1:]
	}
	words := []string{op.Called()}
	for _, p := range params {
		word := strings.ToUpper(p.name)
		if p.kind.isList() {
			word += "..."
		}
		switch {
		case strings.HasPrefix(p.name, "_"): // taken only to explain the mistake
			continue
		case p.kind == lengthsKind:
			word = "[NAME=SIZE]..."
		case p.optional && p.fallback != nil:
			word = "[" + p.name + "=" + p.text + "]"
		case p.keywordOnly:
			word = "[" + p.name + "=]"
		case p.optional:
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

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

func is[T any](v Value) bool {
	_, ok := v.(T)
	return ok
}

func all(items []Value, holds func(Value) bool) bool {
	return !slices.ContainsFunc(items, func(v Value) bool { return !holds(v) })
}

func isSequence(v Value) bool { return is[Tuple](v) || is[List](v) }
func isNumber(v Value) bool   { return is[dim.Dim](v) || is[float64](v) || is[bool](v) }

func isPlainInt(v Value) bool {
	size, ok := v.(dim.Dim)
	_, plain := size.Int()
	return ok && plain
}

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

// Words lists the bare words that the op takes, such as dtypes and memory formats.
func (op *Op) Words() []string {
	var words []string
	for _, p := range op.params() {
		words = append(words, p.kind.words(op.Framework)...)
	}
	return words
}

// TakesWord reports whether a bare word among a chain's arguments is meant as a word, and not as a name.
func (op *Op) TakesWord(keyword, word string) bool {
	if keyword == "" && op.Copies == Creates {
		return true
	}
	params := op.params()
	for i := range params {
		p := &params[i]
		if keyword != "" && p.answersTo(keyword) {
			return p.kind.isWord() || p.kind == boolKind
		}
		if keyword == "" && p.kind == strKind && len(word) > 2 && word == strings.ToLower(word) {
			return true // a mode such as reflect, or a reduction such as sum
		}
		if keyword == "" && (p.kind == dtypeKind || p.kind == formatKind) {
			if _, ok := convertWord(p.kind, word, op.Framework); ok || ambiguousDType(op.Framework, word) != nil {
				return true
			}
		}
	}
	if keyword != "" {
		return !op.takes(lengthsKind) // the keyword is unknown, and that is the error to report
	}
	return !op.takes(sizeKind, sizesKind, anyKind, intKind, intsKind, operandKind)
}

// TakesSizes reports whether the op's arguments may bring in new named sizes: it takes sizes, and no second tensor.
func (op *Op) TakesSizes() bool {
	return op.takes(sizeKind, sizesKind, lengthsKind) && !op.takes(tensorKind, operandKind) || op.Name() == syntax.IndexOp
}

// takes reports whether a parameter after the first has one of the kinds.
func (op *Op) takes(kinds ...kind) bool {
	params := op.params()
	return len(params) > 0 && slices.ContainsFunc(params[1:], func(p param) bool {
		return slices.Contains(kinds, p.kind) && !strings.HasPrefix(p.name, "_")
	})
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
