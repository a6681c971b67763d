package eval_test

import (
	"strings"
	"testing"
)

// The expected results are those of PyTorch 2.13 and NumPy 2.5; "rejected" stands where they raise.
func TestEverydayOpsAndTheirChecks(t *testing.T) {
	for _, test := range [][2]string{
		{"torch.arange(0, 5, 1.5, dtype=torch.long)", "(5,):(1,)+0 int64"},
		{"torch.arange(0, 5, 1.5, dtype=torch.int32)", "(4,):(1,)+0 int32"},
		{"torch.arange(0, 2.5, 0.5, dtype=torch.long)", "rejected"},
		{"torch.arange(5, step=2)", "rejected"},
		{"torch.randn(2, dtype=torch.long)", "rejected"},
		{"torch.randn(0, dtype=torch.long)", "(0,):(1,)+0 int64"},
		{"torch.rand_like(torch.arange(3))", "rejected"},
		{"torch.ones(2, dtype=torch.long, requires_grad=True)", "rejected"},
		{"torch.randn(2, 3, generator=None, layout=torch.strided)", "(2, 3):(3, 1)+0 float32"},
		{"torch.full((2,), 300, dtype=torch.int8)", "rejected"},
		{"torch.full((2,), -1, dtype=torch.uint8)", "(2,):(1,)+0 uint8"},
		{"torch.tensor([300], dtype=torch.uint8)", "rejected"},
		{"torch.randint(5, 5, (2,))", "rejected"},
		{"torch.randint(256, (2,), dtype=torch.uint8)", "(2,):(1,)+0 uint8"},
		{"torch.randint(257, (2,), dtype=torch.uint8)", "rejected"},
		{"torch.randperm(5)", "(5,):(1,)+0 int64"},
		{"torch.arange(3).add(1, alpha=0.5)", "rejected"},
		{"F.softmax(torch.zeros(2, 3), 1, torch.half)", "(2, 3):(3, 1)+0 float32"},
		{"F.softmax(torch.zeros(2, 3), 1, dtype=torch.half)", "(2, 3):(3, 1)+0 float16"},
		{"torch.as_tensor(np.zeros((4, 6)).T[::2])", "(3, 4):(2, 6)+0 float64"},
		{"torch.as_tensor(np.zeros((4, 6)).T[::2], dtype=torch.half)", "(3, 4):(1, 3)+0 float16"},
		{"torch.as_tensor(np.zeros(4)[::-1])", "rejected"},
		{"torch.asarray(torch.zeros(4, 6)[1:, ::2], copy=True)", "(3, 3):(3, 1)+0 float32"},
		{"torch.asarray([1, 2], copy=False)", "rejected"},
		{"torch.Tensor(2, 3, 4)", "(2, 3, 4):(12, 4, 1)+0 float32"},
		{"torch.LongTensor([2, 3, 4])", "(3,):(1,)+0 int64"},
		{"torch.zeros(2).half().new_tensor([[1, 2, 3]])", "(1, 3):(3, 1)+0 float16"},
		{"nn.Parameter(torch.zeros(2, 3).T)", "(3, 2):(1, 3)+0 float32"},
		{"nn.Parameter(torch.zeros(2)).add_(1)", "rejected"},
		{"x = torch.zeros(2); x.requires_grad_(); x.add_(1)", "rejected"},
		{"x = torch.zeros(2, requires_grad=True); x.requires_grad_(False); x.add_(1)", "(2,):(1,)+0 float32"},
		{"nn.Linear(6, 3)(torch.zeros(6)).numpy()", "rejected"},
		{"nn.Linear(6, 3)(torch.zeros(6)).numpy(force=True)", "(3,):(1,)+0 float32"},
		{"torch.zeros(2, 7).tensor_split(3, 1)[1]", "(2, 2):(7, 1)+3 float32"},
		{"torch.zeros(2, 7).hsplit([1, -2])[1]", "(2, 4):(7, 1)+1 float32"},
		{"torch.zeros(2, 7).hsplit(2)[0]", "rejected"},
		{"torch.zeros(2, 3, 4).mH.conj()", "(2, 4, 3):(12, 1, 4)+0 float32"},
		{"torch.atleast_3d(torch.zeros(6)[::2])", "(1, 3, 1):(6, 2, 1)+0 float32"},
		{"nn.Unflatten(0, (2, -1))(torch.zeros(4, 6).T)", "(2, 3, 4):(3, 1, 6)+0 float32"},
		{"F.avg_pool1d(torch.zeros(2, 6, 3).mT, 2)", "(2, 3, 3):(9, 1, 3)+0 float32"},
		{"F.max_pool1d(torch.zeros(2, 6, 3).mT, 2)", "(2, 3, 3):(9, 3, 1)+0 float32"},
		{"F.max_pool1d(torch.zeros(2, 6, 3, requires_grad=True).mT, 2)", "(2, 3, 3):(9, 1, 3)+0 float32"},
		{"nn.AdaptiveAvgPool1d(2)(torch.zeros(2, 6, 3).mT)", "(2, 3, 2):(6, 1, 3)+0 float32"},
		{"np.array([1, 2], copy=False)", "rejected"},
		{"np.array([300], np.uint8)", "rejected"},
		{"np.full(2, 300, np.uint8)", "rejected"},
		{"np.full(2, 300.0, np.uint8)", "(2,):(1,)+0 uint8"},
		{"np.random.randint(0, size=2)", "rejected"},
		{"np.zeros((2, 3)).sum([0, 1])", "rejected"},
		{"x = np.zeros((2, 3)); x[0, 0] = np.ones(1); x", "rejected"},
		{"x = np.zeros((2, 3)).T; x @= np.zeros((2, 2)); x", "(3, 2):(1, 3)+0 float64"},
		{"x = np.zeros((2, 3)); x @= np.zeros((3, 2)); x", "rejected"},
		{"x = np.zeros((2, 2), int); x @= np.zeros((2, 2)); x", "rejected"},
		{"x = np.zeros((2, 2)); x @= np.zeros(2); x", "rejected"},
		{"x = np.zeros(2); x @= np.zeros((2, 2)); x", "(2,):(1,)+0 float64"},
		{"x = np.zeros((2, 2)); x @= np.zeros((1, 2, 2)); x", "(2, 2):(2, 1)+0 float64"},
		{"x = np.zeros((2, 2)); x @= np.zeros((3, 2, 2)); x", "rejected"},
		{"x = np.zeros((2, 3)).T; np.array([x, x.astype('f4')])", "(2, 3, 2):(6, 2, 1)+0 float64"},
		{"np.dstack([np.zeros((2, 3)).T, np.zeros((2, 3)).T])", "(3, 2, 2):(2, 6, 1)+0 float64"},
		{"np.array_split(np.zeros((2, 7)), 3, axis=1)[2]", "(2, 2):(7, 1)+5 float64"},
		{"np.split(np.zeros((2, 7)), 3, axis=1)[0]", "rejected"},
		{"np.fliplr(np.zeros((2, 3)))", "(2, 3):(3, -1)+2 float64"},
		{"np.atleast_3d(np.zeros(6)[::2])", "(1, 3, 1):(0, 2, 0)+0 float64"},
		{"np.rollaxis(np.zeros((2, 3, 4)), 0, 2)", "(3, 2, 4):(4, 12, 1)+0 float64"},
		{"np.zeros((2, 3, 4)).swapaxes(0, 1).round()", "(3, 2, 4):(4, 12, 1)+0 float64"},
		{"np.zeros((2, 3, 4)).swapaxes(0, 1).round(2)", "(3, 2, 4):(8, 4, 1)+0 float64"},
		{"np.linspace(0, 1, 5, endpoint=False)", "(5,):(1,)+0 float64"},
	} {
		if got := describe(explainWith(t, test[0])); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}
