package eval_test

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

// failingProgram is a program, the kind of its failure, and the words of the message that name the cause.
type failingProgram struct {
	text  string
	kind  diag.Kind
	cause string
}

func expectFailures(t *testing.T, programs []failingProgram, lets ...string) {
	t.Helper()
	for _, p := range programs {
		g := explainWith(t, p.text, lets...)
		if f := g.Failure; f == nil || f.Kind != p.kind || !strings.Contains(f.Message(), p.cause) {
			t.Errorf("%s\n got %s\nwant %s, with %q", p.text, describe(g), p.kind, p.cause)
		}
	}
}

// Each comment is the exception that PyTorch 2.13 or NumPy 2.5 raises, for the same cause.
func TestInvalidFormsOfArguments(t *testing.T) {
	expectFailures(t, []failingProgram{
		{"torch.flip(torch.ones(2), 0)", diag.Syntax, "a tuple or a list for dims"},                                // TypeError
		{"torch.reshape(torch.ones(2), -1)", diag.Syntax, "a tuple or a list for shape"},                           // TypeError
		{"torch.ones(2).unflatten(0, 2)", diag.Syntax, "a tuple or a list for sizes"},                              // TypeError
		{"torch.ones(2).squeeze(None)", diag.Syntax, "the dim argument"},                                           // TypeError
		{"torch.ones(2).flatten(None)", diag.Syntax, "start_dim argument of flatten must be an integer, not None"}, // TypeError
		{"torch.ones(2).sum(0, keepdim=1)", diag.Syntax, "keepdim argument of sum must be True or False, not 1"},   // TypeError
		{"torch.ones(2).to('cpu', True)", diag.Syntax, "too many arguments"},                                       // TypeError
		{"torch.ones(2).to(torch.half, 'cpu')", diag.Syntax, "non_blocking argument of to must be True or False"},  // TypeError
		{"torch.expand(torch.ones(1), (2,))", diag.Unsupported, "expand in this form"},                             // AttributeError
		{"torch.avg_pool2d(torch.ones(1, 2, 2), 2)", diag.Unsupported, "avg_pool2d in this form"},                  // AttributeError
		{"torch.arange(start=5)", diag.Syntax, "needs its end"},                                                    // TypeError
		{"torch.randint(low=5, size=(2,))", diag.Syntax, "needs its high"},                                         // TypeError
		{"np.arange(start=5)", diag.Syntax, "arange needs its"},                                                    // TypeError
		{"np.ones(2).sum(np.float32)", diag.Syntax, "axis argument of sum must be integers, not float32"},          // TypeError
		{"np.ones(2, 'f32')", diag.Syntax, "f32 is not a dtype"},                                                   // TypeError
		{"np.mT(np.ones((2, 2)))", diag.Unsupported, "mT in this form"},                                            // AttributeError
		{"np.ones(2).amax()", diag.Unsupported, "amax in this form"},                                               // AttributeError
		{"torch.nelement(torch.ones(2))", diag.Unsupported, "nelement in this form"},                               // AttributeError
		{"torch.ones(2).softmax()", diag.Syntax, "needs its dim"},                                                  // TypeError
		{"torch.ones(2).sum(keepdim=True)", diag.Syntax, "needs its dim"},                                          // TypeError
		{"torch.ones(2).max(None)", diag.Syntax, "the dim argument"},                                               // TypeError
		{"torch.ones(2).var(unbiased=False, correction=0)", diag.Syntax, "unbiased or correction, not both"},       // TypeError
		{"torch.ones(2).sort(0, stable=True)", diag.Syntax, "only by keyword"},                                     // TypeError
		{"torch.ones(2).movedim((0,), 0)", diag.Syntax, "two integers or two tuples"},                              // TypeError
		{"torch.ones(2).view(shape=(2,))", diag.Syntax, "no keyword shape"},                                        // TypeError
		{"torch.ones(2).norm('inf')", diag.Rejected, "not 'inf'"},                                                  // RuntimeError
		{"torch.ones(2).bernoulli_(2)", diag.Rejected, "p is a probability"},                                       // RuntimeError
		{"torch.dropout(torch.ones(2))", diag.Syntax, "needs its p"},                                               // TypeError
		{"torch.arange(2) % 0", diag.Rejected, "divided by 0"},                                                     // RuntimeError
		{"torch.clamp(torch.ones(2), torch.ones(1), 1)", diag.Rejected, "the other bound"},                         // TypeError
		{"torch.Tensor(2, (3,))", diag.Syntax, "separate integers, not (3,)"},                                      // TypeError
		{"F.gelu(torch.ones(2), 'tanh')", diag.Syntax, "too many arguments"},                                       // TypeError
		{"F.adaptive_avg_pool2d(torch.ones(2, 3), (1, 1))", diag.Rejected, "at least 3 dims"},                      // ValueError
		{"np.random.rand((2, 3))", diag.Syntax, "separate integers, not (2, 3)"},                                   // TypeError
		{"np.ones(2).reshape(-1, 'F')", diag.Syntax, "too many arguments"},                                         // TypeError
		{"np.ones(2).transpose(axes=0)", diag.Syntax, "no keyword axes"},                                           // TypeError
		{"np.clip(np.ones(2), 0)", diag.Syntax, "needs its max"},                                                   // TypeError
		{"np.arange(end=2)", diag.Syntax, "no keyword end"},                                                        // TypeError
		{"np.identity(2, k=1)", diag.Syntax, "no argument k"},                                                      // TypeError
		{"torch.zeros(3, dtype=np.float32)", diag.Syntax, "takes a PyTorch dtype, and this one is NumPy's"},        // TypeError
		{"np.ones(3).astype(torch.float32)", diag.Syntax, "takes a NumPy dtype"},                                   // TypeError
		{"torch.chain_matmul((torch.eye(2), torch.eye(2)))", diag.Syntax, "tensors as separate arguments"},         // TypeError
	})
}

// The frameworks give the result in each comment. tlayout has no answer, and must not say that they would raise.
func TestFormsOfArgumentsWithoutARule(t *testing.T) {
	expectFailures(t, []failingProgram{
		{"torch.ones(2).to(True)", diag.Syntax, "device argument of to must be a name"},                                               // (2,):(1,)+0 bool
		{"np.linspace(torch.tensor(0.0), 1, 3)", diag.Unsupported, "a PyTorch operand"},                                               // a tensor, (3,):(1,)+0 float32
		{"torch.addmv(torch.ones(()), torch.ones(0, 3), torch.ones(3))", diag.Unsupported, "an empty matrix"},                         // ():()+0 float32
		{"m = nn.Linear(2, 3); nn.utils.prune.identity(m, 'bias'); len(m.state_dict())", diag.Unsupported, "has rebuilt"},             // 3
		{"torch.add(1, 2)", diag.Unsupported, "numbers alone"},                                                                        // ():()+0 int64
		{"torch.ones(3, 2, 2, 5)[..., [[True, False], [True, True]], :]", diag.Unsupported, "nested list"},                            // IndexError
		{"np.ones((2, 3), 'F')", diag.Unsupported, "'F' as its dtype"},                                                                // (2, 3):(3, 1)+0 complex64
		{"np.empty(3, dtype=object)", diag.Unsupported, "as its dtype"},                                                               // (3,):(1,)+0 object
		{"np.tile(np.ones(2), np.random.randint(1, 2, 2))", diag.Unsupported, "as its reps"},                                          // (1, 2):(2, 1)+0 float64
		{"torch.empty(3, 1, 2, 4, device='meta', memory_format=torch.channels_last).round()", diag.Unsupported, "on the meta device"}, // (3, 1, 2, 4):(8, 1, 4, 1)+0 float32
		{"torch.ones(2, device='meta').int().ldexp(torch.ones((), device='meta').half())", diag.Unsupported, "on the meta device"},    // (2,):(1,)+0 float32
		{"torch.ones(2, device='meta').bool() ** True", diag.Unsupported, "on the meta device"},                                       // (2,):(1,)+0 int64
		{"with torch.device('meta'): torch.set_default_device('cpu'); torch.ones(2)", diag.Unsupported, "inside with"},                // on the CPU
		{"torch.ones(2, device='meta').sum().item()", diag.Unsupported, "no values"},                                                  // RuntimeError
		{"try: y = torch.ones(2).sum(foo=1)\nexcept TypeError: y = torch.ones(3)", diag.Unsupported, "whether the except block runs"}, // (3,):(1,)+0 float32
		{"np.linspace(0, 1, 3, retstep=True)[0]", diag.Unsupported, "linspace with this retstep="},                                    // (3,):(1,)+0 float64
		{"np.ones((2, 3)).std(0, None, None, 1)", diag.Unsupported, "by position"},                                                    // (3,):(1,)+0 float64
		{"np.where(np.ones(3, bool), None, None)", diag.Unsupported, "holds None"},                                                    // (3,):(1,)+0 object
		{"np.ones(2, 'X4')", diag.Syntax, "X4 is not a dtype"},                                                                        // (2,):(1,)+0 <U4
	})
}

// The Python is what PyTorch 2.13 and NumPy 2.5 accept, with their results. Chains accept more forms.
func TestValidFormsOfArguments(t *testing.T) {
	for _, test := range [][2]string{
		{"torch.ones(2).flip(0)", "(2,):(1,)+0 float32"},
		{"torch.ones(2, 3).sum(None, keepdim=True)", "(1, 1):(1, 1)+0 float32"},
		{"np.linspace(0, 1, 3, retstep=False, device='cpu')", "(3,):(1,)+0 float64"},
		{"np.indices((3, 2), None)", "(2, 3, 2):(6, 2, 1)+0 float64"},
		{"np.exp(True) * np.ones(3, np.float32)", "(3,):(1,)+0 float32"},
		{"x = torch.ones(0, 5, 2, 3).transpose(1, 2); F.scaled_dot_product_attention(x, x, x)", "(0, 2, 5, 3):(30, 15, 3, 1)+0 float32"},
		{"np.ldexp(np.ones((8, 1, 2), np.float16, 'F'), np.zeros((8, 1, 2), np.int32, 'F'))", "(8, 1, 2):(1, 8, 8)+0 float16"},
		{"torch.arange(end=5)", "(5,):(1,)+0 int64"},
		{"nn.Linear(3, 4, bias=None)(F.relu(torch.ones(3), inplace=1))", "(4,):(1,)+0 float32"},
		{"np.ones((2, 3)).sum(0, keepdims=1)", "(1, 3):(3, 1)+0 float64"},
		{"np.array(np.ones(4)[::2], copy=1)", "(2,):(1,)+0 float64"},
		{"np.array(np.ones(4)[::2], copy=None, order=None)", "(2,):(2,)+0 float64"},
		{"np.ones(2, 'f16')", "(2,):(1,)+0 float128"},
		{"np.reshape(np.ones((2, 3)), (3, 2), 'F')", "(3, 2):(1, 3)+0 float64"},
		{"np.transpose(np.random.rand(2, 3), axes=(1, 0))", "(3, 2):(1, 3)+0 float64"},
		{"np.clip(np.ones(2).clip(0), min=0)", "(2,):(1,)+0 float64"},
		{"np.ones(4, 'f4').view(None)", "(2,):(1,)+0 float64"},
		{"np.identity(2, 'f4')", "(2, 2):(2, 1)+0 float32"},
		{"np.ones(np.prod((2, 3)) // 0 + 2)", "(2,):(1,)+0 float64"},
		{"a = np.ones(2); assert np.asarray(a).squeeze() is a", "(2,):(1,)+0 float64"},
		{"nn.GELU('tanh')(torch.Tensor(1, 1, 1, 1, 2, 3))", "(1, 1, 1, 1, 2, 3):(6, 6, 6, 6, 3, 1)+0 float32"},
		{"torch.clamp(torch.arange(2), torch.ones((), dtype=torch.double), 1)", "(2,):(1,)+0 float32"},
		{"F.adaptive_avg_pool2d(torch.ones(2, 3), 1)", "(1, 1):(1, 1)+0 float32"},
		{"2x3x4x5x6 channels_last | adaptive_avg_pool2d 1", "(2, 3, 4, 1, 1):(12, 4, 1, 1, 1)+0 float32"},
		{"2x3x4x5 channels_last | adaptive_avg_pool2d 0 2", "(2, 3, 0, 2):(0, 1, 6, 3)+0 float32"},
		{"2x3 | view shape=(3, 2) | softmax | sum keepdim=True", "(1, 1):(1, 1)+0 float32"},
		{"2x3 | flip 0 | squeeze None | unflatten 0 2 | sum 0 keepdim=1", "(1, 3):(3, 1)+0 float32"},
		{"2x3 | to half cpu | as_strided 2 1", "(2,):(1,)+0 float16"},
		{"2x3 | numpy | fill 0 | T", "(3, 2):(1, 3)+0 float32"},
	} {
		if got := describe(explainWith(t, test[0])); got != test[1] {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}
