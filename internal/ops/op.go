// Package ops holds the op tables of PyTorch, NumPy and einops, a file to a family.
//
// An op is one table row and one small function. The evaluator, `tlayout ops`, completion, "did you mean" and the
// reference page all read the rows.
package ops

import (
	"cmp"
	"strings"
	"sync"
	"unicode"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
)

// Form is a way to write an op in Python. An op has one or several.
type Form uint16

const (
	Method     Form = 1 << iota // x.view(12)
	Attribute                   // x.T
	Function                    // torch.flip(x, (0,)), np.flip(x, 0)
	Functional                  // F.softmax(x, -1)
	Linalg                      // torch.linalg.norm(x)
	NN                          // nn.Linear(4, 8)
	Tricks                      // np.lib.stride_tricks.as_strided(x, …)
	Random                      // np.random.rand(3, 4)
	Einops                      // einops.rearrange(x, …)
	Builtin                     // has syntax of its own, as x[0] does

	AnyForm = Builtin<<1 - 1
)

// Copies says whether an op can copy, for the reference.
type Copies string

const (
	Never    Copies = "never"
	May      Copies = "may"
	Always   Copies = "always"
	Computes Copies = "computes"
	Creates  Copies = "creates"
	Asks     Copies = "asks"
)

// Meaning spells the word out.
func (c Copies) Meaning() string {
	switch c {
	case Never:
		return "never: the result is a view"
	case May:
		return "may: it depends on the input's layout or the arguments"
	case Always:
		return "always"
	case Computes:
		return "computes: it makes new values, and may copy an operand first"
	case Creates:
		return "creates: it makes a new tensor"
	}
	return "asks: it gives no tensor, but a value such as a size or a layer"
}

// Op is one row of a table.
type Op struct {
	// Names holds the name, then any aliases, separated by spaces. Each exists in all of the row's forms.
	// The name may be an operator: "+", "+=", "-x" (unary), or "[]=" for an assignment to a subscript, which gets the
	// tensor, the index and the value.
	Names string
	// Signature lists the parameters as Python does: "x, dim: int, *sizes: sizes = None, *, copy: bool = False".
	// A bare x is the tensor that a chain passes in. The types and the other marks are in signature.go.
	Signature string
	Forms     Form
	Copies    Copies
	Help      string
	// Counterpart is the other framework's way to say it, if that has no op of this name.
	Counterpart string
	// Syntax shows how Python writes an op of the form Builtin.
	Syntax string
	Run    func(*Call) (Result, error)
	// InPython checks what Python demands of the arguments together, beyond the signature. A chain is not held to it.
	InPython func(*Call) *diag.Error
	// ReadsStorage is set if the op addresses its input's storage, and so may reach what the input does not hold.
	ReadsStorage bool
	// Elementwise is set if one loop walks all of the op's tensors in step, after broadcasting.
	Elementwise bool
	// FixesValues is set on a constructor whose arguments decide its values, as those of zeros do and of rand do not.
	FixesValues bool
	// GivesNone is set if the call's value in Python is None. Its step, and a chain, still hold the tensor written to.
	GivesNone bool
	// Outputs counts the results of an op that has several. Run returns the one that its pick parameter names.
	// It reports false if these arguments give one bare tensor.
	Outputs func(*Call) (count dim.Dim, several bool, err error)
	// StandsFor is set if the op reads only the shape or the dtype of a second tensor. It gives the method and the
	// argument that say the same without that tensor, as a chain must.
	StandsFor func(*Call) (method string, argument Value)

	Framework Framework // set from the family
	Family    string    // likewise

	alias  string // the name that it was found by, if not its main one
	table  *table
	parsed *parsedSignature
}

type parsedSignature struct {
	once   sync.Once
	params []param
}

func (op *Op) params() []param {
	op.parsed.once.Do(func() { op.parsed.params = parseSignature(op.Signature) })
	return op.parsed.params
}

// Name returns the op's main name.
func (op *Op) Name() string {
	name, _, _ := strings.Cut(op.Names, " ")
	return name
}

// Called returns the name that the op was found by, for messages.
func (op *Op) Called() string { return cmp.Or(op.alias, op.Name()) }

func (op *Op) calledBy(name string) *Op {
	if name == op.Name() {
		return op
	}
	aliased := *op
	aliased.alias = name
	return &aliased
}

// InChains reports whether the op can be a step of a chain.
func (op *Op) InChains() bool { return op.transforms() && !op.isOperator() }

// transforms reports whether the op takes a tensor first, and gives one.
func (op *Op) transforms() bool {
	if op.Copies == Asks || op.Copies == Creates {
		return false
	}
	params := op.params()
	return len(params) > 0 && (params[0].kind == tensorKind || params[0].kind == operandKind)
}

func (op *Op) isOperator() bool { return !unicode.IsLetter(rune(op.Names[0])) }
