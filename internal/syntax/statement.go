package syntax

import "github.com/tlayout/tlayout/internal/diag"

// Statement is an Expr, or one of the types in this file. Pass makes none.
type Statement interface{ Where() diag.Span }

// ParamKind says how a parameter can be given.
type ParamKind uint8

// The kinds of parameters, in the order in which they are written.
const (
	PositionalOnly ParamKind = iota
	Ordinary
	VarArgs // *args
	KeywordOnly
	VarKeywords // **kwargs
)

// Param is a function's parameter. Annotation and Default may be nil.
type Param struct {
	Name                Name
	Kind                ParamKind
	Annotation, Default Expr
}

type (
	// Function is a def, or a lambda: an expression named "<lambda>" whose Body is one Return.
	Function struct {
		Node
		Name       Name
		Decorators []Expr
		TypeParams []Name
		Params     []Param
		Returns    Expr
		Body       []Statement
		Async      bool
		IsLambda   bool
		Scope      Scope
		// Whole is set if ParseLibrary has put off the parameters and the body. It returns the function with them.
		Whole func() *Function
	}
	// Class is a class definition.
	Class struct {
		Node
		Name       Name
		Decorators []Expr
		TypeParams []Name
		Bases      []Arg
		Body       []Statement
	}
	// Assign is Targets[0] = Targets[1] = Value. With an Annotation there is one target, and Value may be nil.
	Assign struct {
		Node
		Targets           []Expr
		Annotation, Value Expr
	}
	// Update is an augmented assignment, Target Op= Value.
	Update struct {
		Node
		Op            string
		Target, Value Expr
	}
	// TypeAlias is type Name = Value.
	TypeAlias struct {
		Node
		Name       Name
		TypeParams []Name
		Value      Expr
	}
	// Import is import Names, or with IsFrom, from Module import Names. Level counts the dots before Module.
	Import struct {
		Node
		IsFrom bool
		Level  int
		Module string
		Names  []Alias
	}
	// Return leaves a function, or ends pasted code; Value may be nil.
	Return struct {
		Node
		Value Expr
	}
	// Raise is raise Value from Cause; each may be nil.
	Raise struct {
		Node
		Value, Cause Expr
	}
	// Break leaves a loop.
	Break struct{ Node }
	// Continue starts a loop's next round.
	Continue struct{ Node }
	// Declare is global Names, or nonlocal Names.
	Declare struct {
		Node
		Names  []Name
		Global bool
	}
	// Delete is del Targets.
	Delete struct {
		Node
		Targets []Expr
	}
	// Assert is Python's assert. Its span ends with the Test; Message may be nil.
	Assert struct {
		Node
		Test, Message Expr
	}
	// If has an elif as the only statement of Else.
	If struct {
		Node
		Test       Expr
		Then, Else []Statement
	}
	// While is a while loop.
	While struct {
		Node
		Test       Expr
		Body, Else []Statement
	}
	// For is for Target in Over.
	For struct {
		Node
		Target, Over Expr
		Body, Else   []Statement
		Async        bool
	}
	// With is a with block.
	With struct {
		Node
		Items []WithItem
		Body  []Statement
		Async bool
	}
	// Try is a try block. Groups is set if its handlers are written except*.
	Try struct {
		Node
		Body, Else, Finally []Statement
		Handlers            []Handler
		Groups              bool
	}
	// Match is a match statement.
	Match struct {
		Node
		Subject Expr
		Cases   []Case
	}
	// Directive is a "# tlayout: assert RULES" comment, about the statement before it.
	Directive struct {
		Node
		Rules []Rule
	}
)

// Alias is Path as As, in an import. Path may be dotted, or "*"; As may be empty.
type Alias struct {
	Node
	Path, As string
}

// WithItem is Context as Target; Target may be nil.
type WithItem struct{ Context, Target Expr }

// Handler is except Type as Name. Type may be nil, and Name empty.
type Handler struct {
	Node
	Type Expr
	Name Name
	Body []Statement
}

// Case is case Pattern if Guard; Guard may be nil.
type Case struct {
	Pattern Pattern
	Guard   Expr
	Body    []Statement
}

// Pattern is one of the types below.
type Pattern interface{ Where() diag.Span }

type (
	// ValuePattern is a literal, None, True, False or a dotted name.
	ValuePattern struct {
		Node
		Value Expr
	}
	// CapturePattern is Pattern as Name. A bare name has no Pattern, and _ has no Name either. Starred is for *Name.
	CapturePattern struct {
		Node
		Pattern Pattern
		Name    Name
		Starred bool
	}
	// SequencePattern is [Items] or (Items).
	SequencePattern struct {
		Node
		Items []Pattern
	}
	// MappingPattern is {Keys[0]: Values[0], **Rest}; Rest may be empty.
	MappingPattern struct {
		Node
		Keys   []Expr
		Values []Pattern
		Rest   Name
	}
	// ClassPattern is Class(Items). Keywords has one entry for each item, which is empty if it is positional.
	ClassPattern struct {
		Node
		Class    Expr
		Keywords []string
		Items    []Pattern
	}
	// OrPattern is Options[0] | Options[1].
	OrPattern struct {
		Node
		Options []Pattern
	}
)
