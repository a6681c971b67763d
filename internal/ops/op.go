// Package ops defines what an op is: a table row with a signature and a [Rule]. It binds a call's arguments to the
// signature, and has the values, tensors, results and reasons that rules work with.
//
// The rows are in the packages torch, numpy and einops, and package catalog finds them by name. Package rules has
// the rules that PyTorch and NumPy share, and package kernel records the copies that an op makes of its operands.
//
// A rule is given a [Call]. It reads arguments by name, with [Call.Int], [Call.Sizes], [Call.Axis] and the like, and
// returns one of these:
//
//	c.Same()                       the input itself
//	c.View(l)                      another layout in the input's storage
//	c.Copied(to, why)              a copy of the input's elements, in the same row-major order
//	c.CopiedFrom(from, to, why)    a copy of the elements of a view of the input
//	c.Computed(l)                  new values
//	Created(t)                     a new tensor that has no input
//	Answer(v)                      a value that is not a tensor
//
// Its error is from [Reject] where the framework would raise, and from [NoRule] or [DependsOnData] where tlayout
// cannot tell.
package ops

import (
	"cmp"
	"math/bits"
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
	Linalg                      // torch.linalg.norm(x), np.linalg.norm(x)
	FFT                         // torch.fft.rfft(x), np.fft.rfft(x)
	Special                     // torch.special.ndtr(x)
	Signal                      // torch.signal.windows.hann(8)
	NN                          // nn.Linear(4, 8)
	Tricks                      // np.lib.stride_tricks.as_strided(x, …)
	Random                      // np.random.rand(3, 4)
	Einops                      // einops.rearrange(x, …)
	Builtin                     // has syntax of its own, as x[0] does

	AnyForm = Builtin<<1 - 1
)

// Copies says whether an op can copy, as `tlayout ops` lists it.
type Copies string

const (
	Never    Copies = "never"
	May      Copies = "may"
	Always   Copies = "always"
	Computes Copies = "computes"
	Creates  Copies = "creates"
	Asks     Copies = "asks"
)

// Meaning explains the value in a few words.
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
	return "asks: it does not return a tensor, but a value such as a size or a layer"
}

// Rule returns what a call does to memory, or a *Reason as the error where the framework would raise.
type Rule func(*Call) (Result, error)

// Op is one row of a table.
type Op struct {
	// Names holds the name, then any aliases, separated by spaces. Each exists in all of the row's forms.
	// The name may be an operator: "+", "+=", "-x" (unary), or "[]=" for an assignment to a subscript, which gets the
	// tensor, the index and the value.
	Names string
	// Signature lists the parameters as Python does: "x, dim: int, *sizes: sizes = None, *, copy: bool = False". A bare x is
	// the tensor that a chain passes in. signature.go describes the types and the rest of the syntax.
	Signature string
	Forms     Form
	Copies    Copies
	Help      string
	// Counterpart is what to use in the other framework, if that has no op of this name.
	Counterpart string
	// Syntax shows how Python writes an op of the form Builtin.
	Syntax string
	Run    Rule
	// InPython rejects combinations of arguments that match none of the framework's overloads. Chains skip it.
	InPython func(*Call) *diag.Error
	// Overload rewrites Python's arguments where they fit one of the framework's overloads that the signature cannot express.
	Overload func([]Arg) []Arg
	// ReadsStorage is set if the op addresses the storage directly, and so can reach elements outside its input.
	ReadsStorage bool
	// ReadsLayout is set on a question whose answer depends on the strides, the offset or the flags.
	ReadsLayout bool
	// Elementwise is set if a single loop reads all of the op's tensors together, after broadcasting.
	Elementwise bool
	// Random is set if the op draws a random number for each element, in an order that may depend on the layout.
	Random bool
	// FixesValues is set on a constructor whose arguments determine its values, such as zeros but not rand.
	FixesValues bool
	// Resizes is set if the op gives its input another layout, which every variable that holds the tensor then sees.
	Resizes bool
	// TakesMeta is set if Run knows the meta device, so that an argument may name it.
	TakesMeta bool
	// GivesNone is set if the call returns None in Python. Its step still has the tensor that it wrote to.
	GivesNone bool
	// Out is how the op writes to out=, if not as is usual.
	Out OutRule
	// CPUAutocast and CUDAAutocast are what autocast does to the operands. AutocastFor replaces them where the arguments decide.
	CPUAutocast, CUDAAutocast Cast
	AutocastFor               func(*Call) (cpu, cuda Cast)
	// Outputs is set if the op can return several tensors, and counts them. several is false if these arguments give a single
	// tensor. Run returns the output that the pick parameter chooses.
	Outputs func(*Call) (count dim.Dim, several bool, err error)
	// StandsFor is set if the op reads only the shape or the dtype of a second tensor. It returns an equivalent method and
	// argument that a chain can write without that tensor: view and a shape, for view_as.
	StandsFor func(*Call) (method string, argument Value)

	Framework Framework // set by AddTo
	Family    string    // set by AddTo

	alias   string // the name that it was found by, if not its main one
	catalog *Catalog
	parsed  *parsedSignature
}

// Family is a group of related ops, which `tlayout ops` lists under one heading.
type Family struct {
	Title string
	Ops   []Op
}

// Catalog finds ops by name, so that one op can call another. The functions are those of package catalog.
type Catalog struct {
	Find     func(framework Framework, name string, forms Form) *Op
	ForChain func(framework Framework, name string, pattern bool) (*Op, *diag.Error)
}

// AddTo completes a row as a catalog indexes it. The signature is parsed only when it is first needed.
func (op *Op) AddTo(catalog *Catalog, framework Framework, family string) {
	op.Framework, op.Family, op.catalog, op.parsed = framework, family, catalog, new(parsedSignature)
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

// CalledAs returns the op under one of its names.
func (op *Op) CalledAs(name string) *Op {
	if rest, found := strings.CutPrefix(op.Names, name); found && (rest == "" || rest[0] == ' ') {
		return op
	}
	aliased := *op
	aliased.alias = name
	return &aliased
}

// InChains reports whether the op can be a step of a chain. Operators cannot.
func (op *Op) InChains() bool { return op.isTensorToTensor() && unicode.IsLetter(rune(op.Names[0])) }

// isTensorToTensor reports whether the op takes a tensor first, and returns one.
func (op *Op) isTensorToTensor() bool {
	if op.Copies == Asks || op.Copies == Creates {
		return false
	}
	params := op.params()
	return len(params) > 0 && (params[0].kind == tensorKind || params[0].kind == operandKind)
}

// prefix returns what is written before an op's name in one form, such as "x." or "np.".
func (f Form) prefix(framework Framework) string {
	prefix := formPrefixes[bits.TrailingZeros16(uint16(f))]
	if module, shared := strings.CutPrefix(prefix, "torch."); shared && framework == NumPy {
		return "np." + module
	}
	return prefix
}

// formPrefixes is in the order of the forms.
var formPrefixes = [...]string{"x.", "x.", "torch.", "F.", "torch.linalg.", "torch.fft.", "torch.special.", "torch.signal.windows.",
	"nn.", "np.lib.stride_tricks.", "np.random.", "einops.", ""}

// Python shows the ways to write the op in Python, such as "x.flip(…) or torch.flip(…)".
func (op *Op) Python() string {
	var ways []string
	for form := Method; form < Builtin; form <<= 1 {
		switch way := form.prefix(op.Framework) + op.Called(); op.Forms & form {
		case Attribute:
			ways = append(ways, way)
		case form:
			ways = append(ways, way+"(…)")
		}
	}
	return cmp.Or(op.Syntax, strings.Join(ways, " or "))
}

// FromNumPy is the name of torch.from_numpy. It is in NumPy's table, because its input is an array.
const FromNumPy = "from_numpy"
