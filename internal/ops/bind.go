package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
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
	AsChain                    // permute 0 2 1; the most lenient
)

// Bind matches arguments to the op's parameters and checks their types.
func (op *Op) Bind(env *dim.Env, args []Arg, spelling Spelling) (*Call, *diag.Error) {
	return op.BindIn(nil, env, args, spelling)
}

// BindIn is Bind for a call that allocates in an arena, which may be nil.
func (op *Op) BindIn(arena *Arena, env *dim.Env, args []Arg, spelling Spelling) (*Call, *diag.Error) {
	arena = cmp.Or(arena, &heap)
	c := arena.calls.New()
	c.Env, c.Op, c.params, c.Spelling, c.arena = env, op, op.params(), spelling, arena
	c.values = arena.Values.Make(len(c.params))
	b := binder{Call: c}
	if spelling == AsChain {
		args = b.withoutOuterParentheses(args)
	} else if op.Overload != nil {
		args = op.Overload(args)
	}
	for i := 0; i < len(args); {
		taken, err := 1, (*diag.Error)(nil)
		switch arg := &args[i]; {
		case arg.Keyword != "":
			err = b.keyword(*arg)
		case !b.bindsDirectly(arg.Value):
			taken, err = b.positional(args[i:])
		}
		if err != nil {
			return nil, err.At(args[i].Span)
		}
		i += taken
	}
	if err := b.fillDefaults(); err != nil {
		return nil, err
	}
	if len(c.values) > 0 {
		c.X, _ = c.values[0].(*Tensor)
	}
	if op.InPython != nil && spelling != AsChain {
		return c, op.InPython(c)
	}
	return c, nil
}

// paramSet has a bit for each of an op's parameters.
type paramSet uint64

// has is false for -1, which shifts the bit out.
func (s paramSet) has(i int) bool { return s&(1<<uint(i)) != 0 }

type binder struct {
	*Call
	next         int  // the first parameter that no positional argument has passed
	afterVarargs bool // a variadic parameter has been passed, so the rest need keywords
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
	first := &b.params[1]
	needsSecond := len(b.params) > 2 && !b.params[2].optional
	return (first.kind.isList() || first.kind == anyKind) && !needsSecond && (Every(items, Is[dim.Dim]) || first.kind == anyKind && Every(items, IsSequence))
}

// bindsDirectly binds a tensor or an integer that is just what the next parameter takes, as most arguments are.
func (b *binder) bindsDirectly(v Value) bool {
	if b.next >= len(b.params) || b.given.has(b.next) || b.afterVarargs {
		return false
	}
	p := &b.params[b.next]
	if p.keywordOnly || p.variadic || !(p.kind == tensorKind && Is[*Tensor](v) || (p.kind == intKind || p.kind == sizeKind) && IsConstantInt(v)) {
		return false
	}
	b.values[b.next], b.given, b.next = v, b.given|1<<uint(b.next), b.next+1
	return true
}

// positional binds the next argument, or several that form one list, and returns how many it used.
func (b *binder) positional(args []Arg) (int, *diag.Error) {
	var expected *param // the parameter that the error names if none fits
	for i := b.next; i < len(b.params); i++ {
		p := &b.params[i]
		if b.given.has(i) || b.needsKeyword(p) {
			continue
		}
		value, taken := args[0].Value, 1
		if b.takesVarargs(i) && p.kind.hasItem(value) {
			value, taken = b.collectVarargs(p, args)
		} else if p.onlyVarargs {
			return 0, diag.Errorf(diag.Syntax, "%s takes %s, not %s", b.Op.Called(), p.separateItems(), diag.Clip(Repr(value))).
				WithHint("unpack a tuple or a list with *")
		}
		skipped := expected != nil
		if !skipped || Is[Str](value) && !expected.kind.isWord() && p.kind.isWord() {
			expected = p
		}
		if converted, ok := b.convert(p, value); ok && b.fitsByPosition(p, value, skipped) {
			if b.Spelling != AsChain || !p.kind.isWord() || i == b.next { // a chain's words come in any order
				b.next = i + 1
			}
			b.afterVarargs = b.afterVarargs || p.variadic && b.takesVarargs(i)
			return taken, b.set(i, converted)
		}
		if !b.maySkip(i, value) {
			break
		}
	}
	value := args[0].Value
	if expected == nil && b.next == b.Op.OutPosition() && (value == nil || Is[*Tensor](value)) && b.Spelling != AsChain {
		return 1, b.bindOut(value)
	}
	if b.Spelling == AsFunction && expected != nil && expected.variadic && expected.needsSequence && expected.kind.hasItem(value) {
		value, _ = b.collectVarargs(expected, args) // the error is about all that the method would take as its list
	}
	return 0, b.unexpected(expected, value)
}

func (b *binder) needsKeyword(p *param) bool {
	return (p.keywordOnly || b.afterVarargs || p.kind == formatKind) && (b.Spelling != AsChain || !p.kind.isWord())
}

// fitsByPosition reports whether a value of the right type may be given to the parameter by position.
func (b *binder) fitsByPosition(p *param, value Value, skipped bool) bool {
	const inputAlone paramSet = 1
	switch isInteger := Is[dim.Dim](value); {
	case p.kind == deviceKind && isInteger:
		return b.given == inputAlone
	case p.kind.isFlag() && isInteger: // in sum(0, 1), the 1 is more likely a second dim than keepdim
		return false
	case p.kind.isFlag():
		return b.Spelling == AsChain || !skipped
	}
	return true
}

// maySkip reports whether an argument that does not fit parameter i may go to a later one. A chain's words may come in
// any order. In Python only the argument after the input may skip, because that is where PyTorch's overloads differ.
func (b *binder) maySkip(i int, value Value) bool {
	p := &b.params[i]
	if !p.optional || !p.kind.isWord() && (IsNumber(value) || IsSequence(value)) {
		return false
	}
	explainsMistake := i+1 < len(b.params) && b.params[i+1].isHidden()
	return b.Spelling == AsChain || b.next == 1 && (b.Op.Framework == Torch || explainsMistake)
}

// unexpected is the error for a positional argument that no parameter takes. expected may be nil.
func (b *binder) unexpected(expected *param, value Value) *diag.Error {
	tooMany := diag.Errorf(diag.Syntax, "too many arguments for %s", b.Op.Called()).WithHint("usage: %s", b.Op.Usage())
	switch {
	case Is[MemoryFormat](value) && b.Spelling != AsChain:
		return diag.Errorf(diag.Syntax, "PyTorch takes a memory format only by keyword").WithHint("write memory_format=torch.%v", value)
	case expected == nil && b.mayTakeMoreByPosition():
		return noRule("this argument of " + b.Op.Called() + " by position").WithHint("give it by keyword")
	case expected == nil:
		return tooMany
	case b.mayConvert(expected, value):
	case Is[Float](value) && (expected.kind.isWord() || expected.kind.isList() || expected.kind == sizeKind):
		return diag.Errorf(diag.Syntax, "%s takes integers, and this is a float", b.Op.Called()).WithHint("divide with //")
	case expected.kind.isWord() && (IsSequence(value) || IsNumber(value) && b.next > 1):
		return tooMany
	}
	return b.mismatch(expected, value)
}

// mayTakeMoreByPosition reports whether NumPy may take by position what the signature has only as a keyword.
func (b *binder) mayTakeMoreByPosition() bool {
	return b.Op.Framework == NumPy && b.Spelling != AsChain && !b.Op.Elementwise &&
		(b.Op.outRule() != UnknownOut || slices.ContainsFunc(b.params, func(p param) bool { return p.keywordOnly && p.isHidden() }))
}

// takesVarargs reports whether a list parameter takes its items as separate arguments: where Python allows it, and in a
// chain wherever no later parameter could claim them.
func (b *binder) takesVarargs(i int) bool {
	if p := &b.params[i]; p.variadic {
		return b.Spelling != AsFunction || i == 0 || p.onlyVarargs || p.kind == tensorsKind
	}
	return b.Spelling == AsChain && b.params[i].takesRest
}

// collectVarargs takes the leading arguments that are items of the parameter's list, and returns how many they are.
func (b *binder) collectVarargs(p *param, args []Arg) (Value, int) {
	count := 1
	for count < len(args) && args[count].Keyword == "" && p.kind.hasItem(args[count].Value) {
		count++
	}
	if count == 1 && !p.needsSequence && p.kind.isList() {
		return args[0].Value, 1
	}
	items := b.arena.Values.Make(count)
	for i := range items {
		items[i] = args[i].Value
	}
	return Tuple(items), count
}

func (b *binder) keyword(arg Arg) *diag.Error {
	if n := len(b.params); n > 0 && b.params[n-1].kind == lengthsKind && Is[dim.Dim](arg.Value) {
		b.Lengths = append(b.Lengths, arg)
		return nil
	}
	for i := range b.params {
		p := &b.params[i]
		if !p.hasKeyword(arg.Keyword) {
			continue
		}
		if err := b.checkKeyword(p, arg.Keyword); err != nil {
			return err
		}
		if p.kind == defaultKind {
			return b.checkDefault(p, arg.Value)
		}
		converted, ok := b.convert(p, arg.Value)
		if !ok {
			return b.mismatch(p, arg.Value)
		}
		b.keywords |= 1 << i
		return b.set(i, converted)
	}
	if arg.Keyword == "out" && b.mayTakeOut() {
		return b.bindOut(arg.Value)
	}
	return b.unknownKeyword(arg.Keyword)
}

// checkKeyword rejects, in Python, a keyword that only a chain has. NumPy's methods take *args only by position.
func (b *binder) checkKeyword(p *param, keyword string) *diag.Error {
	hasNone := len(p.keywords) == 0 || p.variadic && b.Spelling == AsMethod && b.Op.Framework == NumPy
	if b.Spelling == AsChain || !hasNone && slices.Contains(p.keywords, keyword) {
		return nil
	}
	err := diag.Errorf(diag.Syntax, "%s has no keyword %s here", b.Op.Called(), keyword)
	if hasNone {
		return err.WithHint("give the argument by position")
	}
	return err.WithHint("write %s=", p.keyword())
}

func (b *binder) checkDefault(p *param, v Value) *diag.Error {
	if v == nil && p.takesNone || p.defaultText != "..." && Repr(v) == Repr(p.defaultValue) {
		return nil
	}
	return noRule(b.Op.Called() + " with this " + p.keyword() + "=")
}

func (b *binder) unknownKeyword(keyword string) *diag.Error {
	err := diag.Errorf(diag.Syntax, "%s has no argument %s", b.Op.Called(), diag.Clip(keyword))
	if other := b.Op.Framework.Other(); b.Op.catalog != nil {
		same := b.Op.catalog.Find(other, b.Op.Name(), AnyForm)
		if same != nil && slices.ContainsFunc(same.params(), func(p param) bool { return p.keyword() == keyword }) {
			return err.With(SwitchTo(other, "only "+other.Title()+" has it, and here the usage is "+b.Op.Usage()))
		}
	}
	return err.WithHint("usage: %s", b.Op.Usage()).Suggesting(keyword, each.Map(b.params, func(p param) string { return p.keyword() }))
}

func (b *binder) set(i int, value Value) *diag.Error {
	if b.given.has(i) {
		return diag.Errorf(diag.Syntax, "%s got %s twice", b.Op.Called(), b.params[i].name)
	}
	if b.params[i].kind.isList() {
		if items, _ := Items(value); len(items) > layout.MaxRank && b.Op.Outputs == nil {
			return TooManyDims(len(items))
		}
	}
	b.given |= 1 << uint(i)
	b.values[i] = value
	if dtype, ok := value.(layout.DType); ok {
		return checkDType(b.Op.Framework, dtype)
	}
	return nil
}

func (b *binder) fillDefaults() *diag.Error {
	for i := range b.params {
		switch p := &b.params[i]; {
		case b.given.has(i) || p.kind == defaultKind:
		case !p.optional && p.kind != lengthsKind:
			return b.Missing(p.name)
		case p.defaultValue != nil:
			b.values[i] = p.defaultValue
		}
	}
	return nil
}

// TooManyDims is the error for a rank past the limit.
func TooManyDims(rank int) *diag.Error {
	return diag.Errorf(diag.Limit, "%d dims are more than the limit of %d", rank, layout.MaxRank)
}
