package ops

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/syntax"
)

// kind is a parameter's type.
type kind uint8

const (
	tensorKind  kind = iota
	tensorsKind      // a tuple or list of tensors
	operandKind      // a tensor or a number
	intKind          // an integer that may not be a named size, such as a dim's index
	intsKind         // one or several
	sizeKind         // an integer that may be a named size
	sizesKind        // one or several
	numberKind       // an integer, a float or a bool
	boolKind         // in Python, only True or False
	truthKind        // a flag that also accepts 0, 1 and None
	dtypeKind
	formatKind
	orderKind
	deviceKind
	strKind
	lengthsKind // einops' **axes_lengths: any other keyword, with a size
	anyKind
	defaultKind // a keyword of the framework's, for which there is a rule only at its default
)

// kinds holds each kind's spelling in a signature, and its description in an error.
var kinds = [...]struct{ name, description string }{
	tensorKind: {"tensor", "a tensor"}, tensorsKind: {"tensors", "a list of tensors"}, operandKind: {"operand", "a tensor or a number"},
	intKind: {"int", "an integer"}, intsKind: {"ints", "integers"}, sizeKind: {"size", "an integer"}, sizesKind: {"sizes", "integers"},
	numberKind: {"number", "a number"}, boolKind: {"bool", "True or False"}, truthKind: {"truth", "True or False"},
	dtypeKind: {"dtype", "a dtype"}, formatKind: {"format", "a memory format"}, orderKind: {"order", "C, F, A or K"},
	deviceKind: {"device", `a name such as "cuda"`}, strKind: {"str", "a string"}, lengthsKind: {"lengths", "sizes of axes"}, anyKind: {"any", "a value"},
	defaultKind: {"default", "its default"},
}

func kindNamed(name string) kind {
	for k := range kinds {
		if kinds[k].name == name {
			return kind(k)
		}
	}
	panic("a signature has the unknown type " + name) // a test parses every signature
}

func (k kind) isList() bool { return k == intsKind || k == sizesKind }

// hasItem reports whether a value can be one item of a list of this kind.
func (k kind) hasItem(v Value) bool {
	return k.isList() && Is[dim.Dim](v) || k == tensorsKind && Is[*Tensor](v)
}

func (k kind) isFlag() bool { return k == boolKind || k == truthKind }

// isWord reports whether a chain writes values of this kind as bare words.
func (k kind) isWord() bool { return dtypeKind <= k && k <= strKind }

type param struct {
	name          string
	keywords      []string // those that Python takes
	chainOnly     []string // those that only a chain takes
	kind          kind
	variadic      bool // Python may give its items as separate arguments
	needsSequence bool // Python takes a tuple or a list here, and not a single integer
	onlyVarargs   bool // Python takes its items only as separate arguments
	takesRest     bool // it is a list, and no later parameter could claim one of its items
	keywordOnly   bool
	optional      bool
	takesNone     bool
	itemsTakeNone bool
	defaultValue  Value
	defaultText   string // the default, as the signature writes it
}

func (p *param) isHidden() bool { return strings.HasPrefix(p.name, "_") || p.kind == defaultKind }

func (p *param) separateItems() string {
	if p.kind == tensorsKind {
		return "its tensors as separate arguments"
	}
	return "its sizes as separate integers"
}

func (p *param) hasKeyword(keyword string) bool {
	return slices.Contains(p.keywords, keyword) || slices.Contains(p.chainOnly, keyword)
}

// keyword returns the keyword to write: Python's, if it has one.
func (p *param) keyword() string {
	if len(p.keywords) > 0 {
		return p.keywords[0]
	}
	return p.name
}

// parseSignature reads a row's signature. Beyond Python's own syntax:
//
//	x                         the input tensor
//	dim|axis: int             either keyword; the op's function reads the argument by the first
//	(shape)|size: sizes       Python has no keyword shape, though a chain has
//	*dims: ints               a list, whose items may be separate arguments
//	*sizes: size              separate arguments, and no list; likewise *tensors: tensor
//	dims: [ints]              a tuple or a list, and no lone integer
//	size: sizes?              any item may be None
//	dim: int = ...            may be left out, but may not be None
//	nan: number | None = 0    may be None, though that is not its default
//	_layout: any = None       accepted, but left out of the usage
//	mode: default = raise     any other value has no rule; with = ..., no value has one
func parseSignature(signature string) []param {
	var params []param
	keywordOnly := false
	for text := range strings.SplitSeq(signature, ", ") {
		switch text {
		case "":
		case "*":
			keywordOnly = true
		case "x":
			params = append(params, param{name: "x", keywords: []string{"x", "input", "a", "tensor", "array", "m"}, kind: tensorKind})
		default:
			params = append(params, parseParam(text, keywordOnly))
		}
	}
	claimed := false
	for i := len(params) - 1; i >= 0; i-- {
		p := &params[i]
		if i > 0 && params[0].name == "x" { // in x.to(tensor=y), the keyword is not the input's
			params[0].keywords = slices.DeleteFunc(params[0].keywords, p.hasKeyword)
		}
		p.takesRest = p.kind.isList() && !claimed
		claimed = claimed || !p.keywordOnly && (p.kind.isList() || p.kind == intKind || p.kind == sizeKind)
	}
	return params
}

func parseParam(text string, keywordOnly bool) param {
	p := param{keywordOnly: keywordOnly}
	text, p.defaultText, p.optional = strings.Cut(text, " = ")
	text, p.takesNone = strings.CutSuffix(text, " | None")
	text, p.itemsTakeNone = strings.CutSuffix(text, "?")
	text, p.variadic = strings.CutPrefix(text, "*")
	names, kindName, _ := strings.Cut(text, ": ")
	for written := range strings.SplitSeq(strings.TrimPrefix(names, "*"), "|") {
		keyword := strings.Trim(written, "()")
		if p.name = cmp.Or(p.name, keyword); keyword == written {
			p.keywords = append(p.keywords, keyword)
		} else {
			p.chainOnly = append(p.chainOnly, keyword)
		}
	}
	p.kind, p.needsSequence = kindNamed(strings.Trim(kindName, "[]")), strings.HasPrefix(kindName, "[")
	if p.variadic && p.kind == sizeKind {
		p.kind, p.needsSequence, p.onlyVarargs = sizesKind, true, true
	}
	if p.variadic && p.kind == tensorKind {
		p.kind, p.onlyVarargs = tensorsKind, true
	}
	p.defaultValue, p.takesNone = parseDefault(p.defaultText), p.takesNone || p.defaultText == "None" || p.kind == anyKind
	return p
}

// parseDefault reads None, True, False, a number, a tuple without spaces, or a bare word.
func parseDefault(text string) Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return dim.Of(n)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return Float(f)
	}
	switch {
	case text == "" || text == "None" || text == "...":
		return nil
	case text == "True" || text == "False":
		return Bool(text == "True")
	case text[0] == '(':
		tuple := Tuple{}
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("(,)", r) }) {
			tuple = append(tuple, parseDefault(item))
		}
		return tuple
	}
	return Str(text)
}

// Usage writes the op as a chain does, such as "flatten [start_dim=0] [end_dim=-1]".
func (op *Op) Usage() string {
	params := op.params()
	if op.isTensorToTensor() || len(params) > 0 && params[0].name == "x" {
		params = params[1:]
	}
	words := []string{op.Called()}
	for _, p := range params {
		word := strings.ToUpper(p.name)
		if p.kind.isList() {
			word += "..."
		}
		switch {
		case p.isHidden():
			continue
		case p.kind == lengthsKind:
			word = "[NAME=SIZE]..."
		case p.optional && p.defaultValue != nil:
			word = "[" + p.keyword() + "=" + p.defaultText + "]"
		case p.keywordOnly:
			word = "[" + p.keyword() + "=]"
		case p.optional:
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Words lists the bare words that the op takes, such as dtypes and memory formats.
func (op *Op) Words() []string {
	var words []string
	for _, p := range op.params() {
		switch p.kind {
		case dtypeKind:
			words = append(words, DTypeNames(op.Framework)...)
		case formatKind:
			words = append(words, memoryFormatNames()...)
		case deviceKind:
			words = append(words, deviceNames()...)
		}
	}
	return words
}

// TakesWord reports whether a bare word among a chain's arguments is a string, rather than the name of a size.
func (op *Op) TakesWord(keyword, word string) bool {
	if keyword == "" && op.Copies == Creates {
		return true
	}
	params := op.params()
	for i := range params {
		p := &params[i]
		if keyword != "" && p.hasKeyword(keyword) {
			return p.kind.isWord() || p.kind.isFlag()
		}
		if keyword == "" && p.kind == strKind && len(word) > 2 && word == strings.ToLower(word) {
			return true // a mode such as reflect, or a reduction such as sum
		}
		if keyword == "" && (p.kind == dtypeKind || p.kind == formatKind) {
			if _, ok := convertWord(p.kind, Str(word), op.Framework); ok || ambiguousDType(op.Framework, word) != nil {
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
func (op *Op) takes(wanted ...kind) bool {
	params := op.params()
	for i := 1; i < len(params); i++ {
		if slices.Contains(wanted, params[i].kind) && !params[i].isHidden() {
			return true
		}
	}
	return false
}

// OutputNames returns the fields of the named tuple that the op returns, if its signature lists them, as in
// "_fields: any = (Q,R)".
func (op *Op) OutputNames() []string {
	for _, p := range op.params() {
		if fields, ok := p.defaultValue.(Tuple); ok && p.name == "_fields" {
			return each.Map(fields, func(field Value) string { return string(field.(Str)) })
		}
	}
	return nil
}
