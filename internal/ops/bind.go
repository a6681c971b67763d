package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Arg is an argument with its value. A chain's tensor and a method's receiver come first, like any other.
type Arg struct {
	Keyword string
	Value   Value
	Span    diag.Span
}

// Spelling is how a call was written, which decides where a list may be given as separate integers.
type Spelling uint8

const (
	AsMethod   Spelling = iota // x.permute(0, 2, 1), and operators
	AsFunction                 // torch.permute(x, (0, 2, 1))
	AsChain                    // permute 0 2 1; the freest
)

// Bind matches arguments to the op's parameters and checks their types.
func (op *Op) Bind(env *dim.Env, args []Arg, spelling Spelling) (*Call, *diag.Error) {
	c := &Call{Env: env, Op: op, params: op.params()}
	if c.values = c.room[:0]; len(c.params) > len(c.room) {
		c.values = make([]Value, 0, len(c.params))
	}
	c.values = c.values[:len(c.params)]
	b := binder{Call: c, spelling: spelling}
	if spelling == AsChain {
		args = b.withoutOuterParentheses(args)
	}
	for len(args) > 0 {
		taken, err := 1, (*diag.Error)(nil)
		if args[0].Keyword == "" {
			taken, err = b.positional(args)
		} else {
			err = b.keyword(args[0])
		}
		if err != nil {
			return nil, err.At(args[0].Span)
		}
		args = args[taken:]
	}
	if err := b.fillDefaults(); err != nil {
		return nil, err
	}
	if len(c.values) > 0 {
		c.X, _ = c.values[0].(*Tensor)
	}
	return c, nil
}

type binder struct {
	*Call
	spelling Spelling
	next     int    // the first parameter that no positional argument has passed
	given    uint64 // a bit for each parameter
}

// withoutOuterParentheses reads "transpose (0, 1)" as "transpose 0 1" where the op takes no list first.
func (b *binder) withoutOuterParentheses(args []Arg) []Arg {
	if len(args) != 2 || args[1].Keyword != "" || b.Op.Forms == Builtin {
		return args
	}
	items, ok := args[1].Value.(Tuple)
	if !ok || len(b.params) > 1 && b.takesListFirst(items) {
		return args
	}
	spread := args[:1:1]
	for _, item := range items {
		spread = append(spread, Arg{Value: item, Span: args[1].Span})
	}
	return spread
}

func (b *binder) takesListFirst(items Tuple) bool {
	first := b.params[1]
	needsSecond := len(b.params) > 2 && !b.params[2].optional
	return (first.kind.isList() || first.kind == anyKind) && !needsSecond && (all(items, is[dim.Dim]) || first.kind == anyKind && all(items, isSequence))
}

// positional binds the next argument, or a run of integers that make one list, and returns how many it took.
func (b *binder) positional(args []Arg) (int, *diag.Error) {
	value, taken := args[0].Value, 1
	var first *param
	for i := b.next; i < len(b.params); i++ {
		p := &b.params[i]
		needsKeyword := p.keywordOnly || p.kind == formatKind
		if needsKeyword && !(b.spelling == AsChain && p.kind.isWord()) || b.given&(1<<i) != 0 {
			continue
		}
		if first == nil || is[string](value) && !first.kind.isWord() && p.kind.isWord() {
			first = p
		}
		if p.kind.isList() && is[dim.Dim](value) && b.spreads(i) {
			value, taken = gather(args)
		}
		// A number in a flag's place is more likely a second dim, as in sum(0, 1), than a truth.
		if converted, ok := b.convert(p, value); ok && !(p.kind == boolKind && isNumber(value) && !is[bool](value)) {
			if !p.kind.isWord() || i == b.next {
				b.next = i + 1
			}
			return taken, b.set(i, converted)
		}
		// Words are told apart by what they say, so they may pass over an optional parameter.
		if !p.optional || !p.kind.isWord() && (isNumber(value) || isSequence(value)) {
			break
		}
	}
	switch {
	case is[MemoryFormat](value) && b.spelling != AsChain:
		return 0, diag.Errorf(diag.Syntax, "PyTorch takes a memory format only by keyword").WithHint("write memory_format=torch.%v", value)
	case is[float64](value) && first != nil && (first.kind.isWord() || first.kind.isList() || first.kind == sizeKind):
		return 0, diag.Errorf(diag.Syntax, "%s takes integers, and this is a float", b.Op.Called()).WithHint("divide with //")
	case first == nil || first.kind.isWord() && isNumber(value) && b.next > 1 || first.kind.isWord() && isSequence(value):
		return 0, diag.Errorf(diag.Syntax, "too many arguments for %s", b.Op.Called()).WithHint("usage: %s", b.Op.Usage())
	}
	return 0, first.mismatch(b.Op, value)
}

// spreads reports whether a list parameter takes separate integers: where Python allows it, and in a chain
// wherever no later parameter could claim them.
func (b *binder) spreads(i int) bool {
	if b.params[i].starred || b.spelling != AsChain {
		return b.params[i].starred && (b.spelling != AsFunction || i == 0)
	}
	return !slices.ContainsFunc(b.params[i+1:], func(p param) bool {
		return !p.keywordOnly && (p.kind.isList() || p.kind == intKind || p.kind == sizeKind)
	})
}

func gather(args []Arg) (Value, int) {
	count := 1
	for count < len(args) && args[count].Keyword == "" && is[dim.Dim](args[count].Value) {
		count++
	}
	if count == 1 {
		return args[0].Value, 1
	}
	items := make(Tuple, count)
	for i := range items {
		items[i] = args[i].Value
	}
	return items, count
}

func (b *binder) keyword(arg Arg) *diag.Error {
	if n := len(b.params); n > 0 && b.params[n-1].kind == lengthsKind && is[dim.Dim](arg.Value) {
		b.lengths = append(b.lengths, arg)
		return nil
	}
	for i := range b.params {
		p := &b.params[i]
		if !p.answersTo(arg.Keyword) {
			continue
		}
		converted, ok := b.convert(p, arg.Value)
		if !ok {
			return p.mismatch(b.Op, arg.Value)
		}
		return b.set(i, converted)
	}
	return b.unknownKeyword(arg.Keyword)
}

func (b *binder) unknownKeyword(keyword string) *diag.Error {
	err := diag.Errorf(diag.Syntax, "%s has no argument %s", b.Op.Called(), diag.Clip(keyword))
	if other := b.Op.Framework.Other(); b.Op.table != nil {
		twin := b.Op.table.find(other, b.Op.Name(), AnyForm)
		if twin != nil && slices.ContainsFunc(twin.params(), func(p param) bool { return p.name == keyword }) {
			return err.WithHint("%s's has, with --framework %s; here the usage is: %s", other.Title(), other, b.Op.Usage())
		}
	}
	var keywords []string
	for _, p := range b.params {
		keywords = append(keywords, p.name)
	}
	return err.WithHint("usage: %s", b.Op.Usage()).Suggesting(keyword, keywords)
}

func (b *binder) convert(p *param, v Value) (Value, bool) {
	if code, ok := v.(string); ok && p.kind == dtypeKind && b.spelling != AsChain {
		dtype, known := ParseTypeCode(code)
		return dtype, known && b.Op.Framework == NumPy // PyTorch takes no dtype as a string
	}
	return p.convert(v, b.Op.Framework)
}

func (b *binder) set(i int, value Value) *diag.Error {
	if b.given&(1<<i) != 0 {
		return diag.Errorf(diag.Syntax, "%s got %s twice", b.Op.Called(), b.params[i].name)
	}
	if items, _ := Items(value); b.params[i].kind.isList() && len(items) > layout.MaxRank && b.Op.Outputs == nil {
		return TooManyDims(len(items))
	}
	b.given |= 1 << i
	b.values[i] = value
	if dtype, ok := value.(layout.DType); ok {
		return checkDType(b.Op.Framework, dtype)
	}
	return nil
}

func (b *binder) fillDefaults() *diag.Error {
	for i := range b.params {
		switch p := &b.params[i]; {
		case b.given&(1<<i) != 0:
		case p.optional || p.kind == lengthsKind:
			b.values[i] = p.fallback
		default:
			return b.missing(p.name)
		}
	}
	return nil
}

// TooManyDims is the error for a rank past the limit.
func TooManyDims(rank int) *diag.Error {
	return diag.Errorf(diag.Limit, "%d dims are more than the limit of %d", rank, layout.MaxRank)
}
