package eval_test

import (
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

// The expected results are those of PyTorch 2.13 and NumPy 2.5.
func TestEverydayOps(t *testing.T) {
	for _, test := range [][2]string{
		{"torch.arange(0, 5, 1.5, dtype=torch.long)", "(5,):(1,)+0 int64"},
		{"torch.arange(0, 5, 1.5, dtype=torch.int32)", "(4,):(1,)+0 int32"},
		{"torch.ones(2, 3).T[::2].cuda(0)", "(2, 2):(1, 2)+0 float32"},
		{"rows, columns = torch.meshgrid(torch.arange(2), torch.arange(3), indexing='ij'); rows", "(2, 3):(1, 0)+0 int64"},
		{"torch.ones(2, 3).repeat_interleave(2, 1, output_size=6)", "(2, 6):(6, 1)+0 float32"},
		{"F.max_pool2d(torch.ones(1, 2, 4, 4), 2, [])", "(1, 2, 2, 2):(8, 4, 2, 1)+0 float32"},
		{"F.max_pool1d(torch.ones(1, 2, 4), 2, [])", "(1, 2, 2):(4, 2, 1)+0 float32"},
		{"nn.BatchNorm1d(2, affine=False)(torch.ones(2, 2)).numpy()", "(2, 2):(2, 1)+0 float32"},
		{"torch.ones(2, requires_grad=True).view(torch.float32).numpy()", "(2,):(1,)+0 float32"},
		{"a = np.zeros((2, 3)); a.fill(1); a.T", "(3, 2):(1, 3)+0 float64"},
		{"torch.randn(0, dtype=torch.long)", "(0,):(1,)+0 int64"},
		{"torch.randn(2, 3, generator=None, layout=torch.strided)", "(2, 3):(3, 1)+0 float32"},
		{"torch.full((2,), -1, dtype=torch.uint8)", "(2,):(1,)+0 uint8"},
		{"torch.randint(256, (2,), dtype=torch.uint8)", "(2,):(1,)+0 uint8"},
		{"torch.eye(2, 3)", "(2, 3):(3, 1)+0 float32"},
		{"np.eye(2, 3, order='F')", "(2, 3):(1, 2)+0 float64"},
		{"x = torch.ones(2, 3, 4); x.new_zeros(x.ndim, x.numel())", "(3, 24):(24, 1)+0 float32"},
		{"torch.empty_strided((2, 3), (1, 4))", "(2, 3):(1, 4)+0 float32"},
		{"torch.ones(2, 3, 4)[:, slice(1, None, 2)]", "(2, 1, 4):(12, 8, 1)+4 float32"},
		{"np.zeros((2, 3), np.dtype('c8')).imag", "(2, 3):(6, 2)+1 float32"},
		{"torch.randperm(5)", "(5,):(1,)+0 int64"},
		{"torch.zeros(1).half().fill_(1e9)", "(1,):(1,)+0 float16"},
		{"torch.zeros(4, 6)[1:].to(torch.float, True)", "(3, 6):(6, 1)+6 float32"},
		{"torch.zeros(4, 6)[1:].to(torch.float, True, True)", "(3, 6):(6, 1)+0 float32"},
		{"torch.zeros(2).to(torch.arange(3), True)", "(2,):(1,)+0 int64"},
		{"F.softmax(torch.zeros(2, 3), 1, torch.half)", "(2, 3):(3, 1)+0 float32"},
		{"F.softmax(torch.zeros(2, 3), 1, dtype=torch.half)", "(2, 3):(3, 1)+0 float16"},
		{"torch.as_tensor(np.zeros((4, 6)).T[::2])", "(3, 4):(2, 6)+0 float64"},
		{"torch.as_tensor(np.zeros((4, 6)).T[::2], dtype=torch.half)", "(3, 4):(1, 3)+0 float16"},
		{"torch.asarray(torch.zeros(4, 6)[1:, ::2], copy=True)", "(3, 3):(3, 1)+0 float32"},
		{"torch.Tensor(2, 3, 4)", "(2, 3, 4):(12, 4, 1)+0 float32"},
		{"torch.LongTensor([2, 3, 4])", "(3,):(1,)+0 int64"},
		{"torch.zeros(2).half().new_tensor([[1, 2, 3]])", "(1, 3):(3, 1)+0 float16"},
		{"nn.Parameter(torch.zeros(2, 3).T)", "(3, 2):(1, 3)+0 float32"},
		{"x = torch.zeros(2, requires_grad=True); x.requires_grad_(False); x.add_(1)", "(2,):(1,)+0 float32"},
		{"nn.Linear(6, 3)(torch.zeros(6)).numpy(force=True)", "(3,):(1,)+0 float32"},
		{"torch.zeros(2, 7).tensor_split(3, 1)[1]", "(2, 2):(7, 1)+3 float32"},
		{"torch.zeros(2, 7).hsplit([1, -2])[1]", "(2, 4):(7, 1)+1 float32"},
		{"torch.zeros(2, 3, 4).mH.conj()", "(2, 4, 3):(12, 1, 4)+0 float32"},
		{"torch.atleast_3d(torch.zeros(6)[::2])", "(1, 3, 1):(6, 2, 1)+0 float32"},
		{"nn.Unflatten(0, (2, -1))(torch.zeros(4, 6).T)", "(2, 3, 4):(3, 1, 6)+0 float32"},
		{"F.avg_pool1d(torch.zeros(2, 6, 3).mT, 2)", "(2, 3, 3):(9, 1, 3)+0 float32"},
		{"F.max_pool1d(torch.zeros(2, 6, 3).mT, 2)", "(2, 3, 3):(9, 3, 1)+0 float32"},
		{"F.max_pool1d(torch.zeros(2, 6, 3, requires_grad=True).mT, 2)", "(2, 3, 3):(9, 1, 3)+0 float32"},
		{"nn.AdaptiveAvgPool1d(2)(torch.zeros(2, 6, 3).mT)", "(2, 3, 2):(6, 1, 3)+0 float32"},
		{"np.full(2, 300.0, np.uint8)", "(2,):(1,)+0 uint8"},
		{"x = np.zeros((2, 3)).T; x @= np.zeros((2, 2)); x", "(3, 2):(1, 3)+0 float64"},
		{"x = np.zeros(2); x @= np.zeros((2, 2)); x", "(2,):(1,)+0 float64"},
		{"x = np.zeros((2, 2)); x @= np.zeros((1, 2, 2)); x", "(2, 2):(2, 1)+0 float64"},
		{"x = np.zeros((2, 3)).T; np.array([x, x.astype('f4')])", "(2, 3, 2):(6, 2, 1)+0 float64"},
		{"np.dstack([np.zeros((2, 3)).T, np.zeros((2, 3)).T])", "(3, 2, 2):(2, 6, 1)+0 float64"},
		{"np.array_split(np.zeros((2, 7)), 3, axis=1)[2]", "(2, 2):(7, 1)+5 float64"},
		{"np.fliplr(np.zeros((2, 3)))", "(2, 3):(3, -1)+2 float64"},
		{"np.atleast_3d(np.zeros(6)[::2])", "(1, 3, 1):(0, 2, 0)+0 float64"},
		{"np.rollaxis(np.zeros((2, 3, 4)), 0, 2)", "(3, 2, 4):(4, 12, 1)+0 float64"},
		{"np.zeros((2, 3, 4)).swapaxes(0, 1).round()", "(3, 2, 4):(4, 12, 1)+0 float64"},
		{"np.zeros((2, 3, 4)).swapaxes(0, 1).round(2)", "(3, 2, 4):(8, 4, 1)+0 float64"},
		{"np.linspace(0, 1, 5, endpoint=False)", "(5,):(1,)+0 float64"},
	} {
		if got := describe(explainWith(t, test[0])); got != test[1] {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

// Each comment is the exception that PyTorch 2.13 or NumPy 2.5 raises, for the same cause.
func TestEverydayOpsRejectWhatTheFrameworksDo(t *testing.T) {
	expectFailures(t, []failingProgram{
		{"torch.arange(0, 2.5, 0.5, dtype=torch.long)", diag.Rejected, "step cannot be 0"},                         // ValueError
		{"torch.arange(5, step=2)", diag.Rejected, "both a start and an end"},                                      // TypeError
		{"torch.histc(torch.tensor([1, float('inf')]))", diag.Rejected, "no finite range"},                         // RuntimeError
		{"torch.histogram(torch.ones(2), 3, range=(1e999, 1e999))[0]", diag.Rejected, "a finite, ascending range"}, // RuntimeError
		{"torch.arange(2).scatter(0, torch.arange(2), 1e30)", diag.Rejected, "does not fit in int64"},              // RuntimeError
		{"torch.atleast_1d(input=torch.ones(2))", diag.Syntax, "input"},                                            // TypeError
		{"x = torch.ones(2, 2).long().cuda(); x @ x", diag.Rejected, "no matrix product of int64"},                 // NotImplementedError, by PyTorch's source
		{"x = torch.arange(2).cuda(); torch.einsum('i,i', x, x)", diag.Rejected, "no matrix product of int64"},     // the same
		{"s = torch.ones(1).expand(2); F.instance_norm(torch.ones(1, 2, 3), s, s)", diag.Rejected, "stride 0"},     // RuntimeError
		{"torch.arange(5, 0)", diag.Rejected, "away from 0"},                                                       // RuntimeError
		{"torch.ones(2).cuda('cpu')", diag.Rejected, "to a GPU"},                                                   // RuntimeError
		{"torch.ones(2, 3).repeat_interleave(2, 1, output_size=4)", diag.Rejected, "add up to 6"},                  // RuntimeError
		{"F.interpolate(torch.ones(1, 2, 3, 4), size=(2,))", diag.Rejected, "a tuple of 2"},                        // ValueError
		{"F.interpolate(torch.ones(1, 2, 3, 4), size=2, antialias=True)", diag.Rejected, "antialias"},              // ValueError
		{"nn.Linear(3, 4, dtype=torch.long)(torch.ones(3).long())", diag.Rejected, "int64 has no gradient"},        // RuntimeError
		{"torch.randn(2, dtype=torch.long)", diag.Rejected, "floats, not int64"},                                   // NotImplementedError
		{"torch.rand_like(torch.arange(3))", diag.Rejected, "floats, not int64"},                                   // NotImplementedError
		{"torch.ones(2, dtype=torch.long, requires_grad=True)", diag.Rejected, "int64 has no gradient"},            // RuntimeError
		{"torch.full((2,), 300, dtype=torch.int8)", diag.Rejected, "300 does not fit in int8"},                     // RuntimeError
		{"torch.tensor([300], dtype=torch.uint8)", diag.Rejected, "300 does not fit in uint8"},                     // RuntimeError
		{"torch.randint(5, 5, (2,))", diag.Rejected, "no integer from 5"},                                          // RuntimeError
		{"torch.randint(257, (2,), dtype=torch.uint8)", diag.Rejected, "256 does not fit in uint8"},                // RuntimeError
		{"torch.zeros(2).half().fill_(1e9)", diag.Rejected, "does not fit in float16"},                             // RuntimeError
		{"torch.arange(3).add(1, alpha=0.5)", diag.Rejected, "alpha cannot be a float"},                            // RuntimeError
		{"torch.as_tensor(np.zeros(4)[::-1])", diag.Rejected, "negative strides"},                                  // ValueError
		{"torch.asarray([1, 2], copy=False)", diag.Rejected, "copy=False"},                                         // ValueError
		{"nn.Parameter(torch.zeros(2)).add_(1)", diag.Rejected, "requires_grad=True"},                              // RuntimeError
		{"x = torch.zeros(2); x.requires_grad_(); x.add_(1)", diag.Rejected, "requires_grad=True"},                 // RuntimeError
		{"nn.Linear(6, 3)(torch.zeros(6)).numpy()", diag.Rejected, "requires grad"},                                // RuntimeError
		{"torch.zeros(2, 7).hsplit(2)[0]", diag.Rejected, "2 equal sections"},                                      // RuntimeError
		{"np.array([1, 2], copy=False)", diag.Rejected, "copy=False"},                                              // ValueError
		{"np.array([300], np.uint8)", diag.Rejected, "300 does not fit in uint8"},                                  // OverflowError
		{"np.full(2, 300, np.uint8)", diag.Rejected, "300 does not fit in uint8"},                                  // OverflowError
		{"np.random.randint(0, size=2)", diag.Rejected, "no integer from 0"},                                       // ValueError
		{"np.zeros((2, 3)).sum([0, 1])", diag.Rejected, "not in a list"},                                           // TypeError
		{"x = np.zeros((2, 3)); x[0, 0] = np.ones(1); x", diag.Rejected, "not an array of shape (1,)"},             // ValueError
		{"x = np.zeros((2, 3)); x @= np.zeros((3, 2)); x", diag.Rejected, "shape (2, 3), not (2, 2)"},              // ValueError
		{"x = np.zeros((2, 2), int); x @= np.zeros((2, 2)); x", diag.Rejected, "array of int64"},                   // UFuncTypeError
		{"x = np.zeros((2, 2)); x @= np.zeros(2); x", diag.Rejected, "at least 2 dims"},                            // ValueError
		{"x = np.zeros((2, 2)); x @= np.zeros((3, 2, 2)); x", diag.Rejected, "shape (2, 2), not (3, 2, 2)"},        // ValueError
		{"np.split(np.zeros((2, 7)), 3, axis=1)[0]", diag.Rejected, "3 equal sections"},                            // ValueError
	})
}
