// Package syntax reads the user's text. One lexer serves chains and Python, and both parse to one tree with spans.
package syntax

import "github.com/tlayout/tlayout/internal/diag"

// The documented limits on input.
const (
	MaxText      = 1 << 20 // bytes in one chain or program
	maxNesting   = 200
	MaxDepth     = 3 * MaxSteps // of a Python tree, where a+b+…, x.t().t()… and elif add levels without nesting the text
	MaxSteps     = 10_000       // ops after a chain's source
	MaxNameParts = 8            // of a name such as self.a.b, so that a long x.T.T.T… is not walked again at every level
)

// Program is a parsed input: a chain, or Python statements.
type Program struct {
	Chain      *Chain
	Statements []Statement
	// Framework is "torch" or "numpy" if Python names one (torch, if it names both), else empty.
	Framework string
	// Calls holds the expressions of the "# tlayout: call" comments, wherever they stand.
	Calls []Expr
	// Then holds the stages that follow the last statement, as in x[0] | T.
	Then []Stage
	// AsChain is the other reading of valid Python such as x[0] | T. It applies if T is an op and has no value.
	AsChain *Program

	nodes *nodes // may be nil
}

// Chain is a source and the stages that it flows through.
type Chain struct {
	Source Stage // its first argument is the shape, a bound tensor's name, or a Stored
	Stages []Stage
}

// Stage is one op of a chain, or one assert.
type Stage struct {
	Node
	Name  string // IndexOp for a subscript
	Args  []Arg
	Rules []Rule // only for an assert
	// Attached is set for a subscript that follows the previous stage without a space, as in chunk(2)[1].
	Attached bool
}

// IndexOp is the name of a stage that is a subscript, such as [:, ::2].
const IndexOp = "index"

// Rule is one assertion, such as no-copy or last-stride=1.
type Rule struct {
	Node
	Name  string // in lower case, with hyphens
	Text  string // what follows the "=", as typed; empty if nothing does
	Value Expr   // Text as an expression; nil if it is not one, like 4MiB
}

// Arg is a positional or keyword argument. *values has a Star for its Value, and **options has the Keyword Unpacked.
type Arg struct {
	Keyword string
	Value   Expr
}

// Unpacked is the Keyword of **options.
const Unpacked = "**"

// Field is a pair of braces in an f-string, and the text that comes before its value.
type Field struct {
	Before     string // with the echoed text of {value=}
	Value      Expr
	Conversion byte    // 'r', 's', 'a' or 0; {value=} has 'r' unless it has a Spec
	Spec       *Format // what follows the colon, or nil
}

// Node is embedded in every tree node, and records its span.
type Node struct{ Span diag.Span }

// Where returns the node's span.
func (n Node) Where() diag.Span { return n.Span }

// Expr is any expression.
type Expr interface{ Where() diag.Span }

// Is reports whether a node has this type.
func Is[T Expr](node Expr) bool {
	_, ok := node.(T)
	return ok
}

type (
	// Name is an identifier, True, False and None included.
	Name struct {
		Node
		Text string
	}
	// Int is a whole number without a sign.
	Int struct {
		Node
		Value int64
	}
	// Huge is a whole number in Python that does not fit in 64 bits. It is an error only if evaluation reaches it.
	Huge struct {
		Node
		Text string // without underscores; it may start with 0x, 0o or 0b
	}
	// Imaginary is a number such as 2j.
	Imaginary struct {
		Node
		Value float64
	}
	// Float is a number with a point or an exponent.
	Float struct {
		Node
		Value float64
	}
	// String is quoted text.
	String struct {
		Node
		Value string
		Bytes bool // written b"…"
	}
	// Format is an f-string: its Fields, and then the Tail.
	Format struct {
		Node
		Fields []Field
		Tail   string
	}
	// Ellipsis is "...".
	Ellipsis struct{ Node }
	// Tuple is a tuple, a list, or a shape such as 3x4.
	Tuple struct {
		Node
		Items  []Expr
		List   bool
		Parens bool // written (a, b)
	}
	// Paren is (Value).
	Paren struct {
		Node
		Value Expr
	}
	// Star is *Value, in a call, a tuple or an assignment's target.
	Star struct {
		Node
		Value Expr
	}
	// Unary is Op Operand.
	Unary struct {
		Node
		Op      string
		Operand Expr
	}
	// Binary is Left Op Right.
	Binary struct {
		Node
		Op          string
		Left, Right Expr
	}
	// Comparisons is a < b <= c. Each link's Left is the Right of the one before.
	Comparisons struct {
		Node
		Links []*Binary
	}
	// Attribute is Of.Name.
	Attribute struct {
		Node
		Of   Expr
		Name Name
	}
	// Call is Callee(Args).
	Call struct {
		Node
		Callee Expr
		Args   []Arg
	}
	// Subscript is Of[Index].
	Subscript struct {
		Node
		Of, Index Expr
		Brackets  diag.Span
	}
	// Slice is Start:Stop:Step; parts left out are nil.
	Slice struct {
		Node
		Start, Stop, Step Expr
	}
	// Stored is a tensor in a checkpoint file: Path:Name.
	Stored struct {
		Node
		Path, Name string
	}
	// Dict is {Keys[0]: Values[0], …}. The key of **mapping is nil.
	Dict struct {
		Node
		Keys, Values []Expr
	}
	// Set is {Items}.
	Set struct {
		Node
		Items []Expr
	}
	// Comprehension is a list, set or dict comprehension, or a generator expression.
	Comprehension struct {
		Node
		Bracket    byte // '[', '{', or '(' for a generator
		Key, Value Expr // only a dict has a Key
		Clauses    []Clause
		Scope      Scope // has only the clauses' targets
	}
	// Conditional is Then if Test else Else.
	Conditional struct {
		Node
		Test, Then, Else Expr
	}
	// Walrus is Name := Value.
	Walrus struct {
		Node
		Name  Name
		Value Expr
	}
	// Yield is yield Value, or yield from Value. Value may be nil.
	Yield struct {
		Node
		Value Expr
		From  bool
	}
	// Await is await Value.
	Await struct {
		Node
		Value Expr
	}
)

// Clause is "for Target in Over", and the conditions that follow it, in a comprehension.
type Clause struct {
	Target, Over Expr
	Ifs          []Expr
	Async        bool
}

// Dotted returns the text of a name such as self.a.b, or "" for any other expression.
func Dotted(e Expr) string {
	path := ""
	for range MaxNameParts {
		switch node := e.(type) {
		case *Name:
			return node.Text + path
		case *Attribute:
			path, e = "."+node.Name.Text+path, node.Of
		default:
			return ""
		}
	}
	return ""
}
