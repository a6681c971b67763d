package eval_test

import (
	"strings"
	"testing"
)

// PyTorch 2.13 and NumPy 2.5 raise on each of these, or give what tlayout has no rule for.
func TestPythonIsHeldToTheFormsOfArguments(t *testing.T) {
	for _, program := range []string{
		"torch.flip(torch.ones(2), 0)",
		"torch.reshape(torch.ones(2), -1)",
		"torch.ones(2).unflatten(0, 2)",
		"torch.ones(2).squeeze(None)",
		"torch.ones(2).flatten(None)",
		"torch.ones(2).sum(0, keepdim=1)",
		"torch.ones(2).to(True)",
		"torch.ones(2).to('cpu', True)",
		"torch.ones(2).to(torch.half, 'cpu')",
		"torch.expand(torch.ones(1), (2,))",
		"torch.avg_pool2d(torch.ones(1, 2, 2), 2)",
		"torch.arange(start=5)",
		"torch.randint(low=5, size=(2,))",
		"torch.add(1, 2)",
		"np.arange(start=5)",
		"np.ones(2).sum(np.float32)",
		"np.ones((2, 3), 'F')",
		"np.ones(2, 'U4')",
		"np.ones(2, 'f32')",
		"np.ones(2).fill(0).T",
		"np.mT(np.ones((2, 2)))",
		"np.ones(2).amax()",
		"torch.nelement(torch.ones(2))",
		"torch.ones(2).softmax()",
		"torch.ones(2).sum(keepdim=True)",
		"torch.ones(2).max(None)",
		"torch.ones(2).var(unbiased=False, correction=0)",
		"torch.ones(2).sort(0, stable=True)",
		"torch.ones(2).movedim((0,), 0)",
		"torch.ones(2).view(shape=(2,))",
		"torch.ones(2).norm('inf')",
		"torch.ones(2).bernoulli_(2)",
		"torch.dropout(torch.ones(2))",
		"torch.arange(2) % 0",
		"torch.clamp(torch.ones(2), torch.ones(1), 1)",
		"torch.Tensor(2, (3,))",
		"F.gelu(torch.ones(2), 'tanh')",
		"F.adaptive_avg_pool2d(torch.ones(2, 3), (1, 1))",
		"np.random.rand((2, 3))",
		"np.ones(2).reshape(-1, 'F')",
		"np.ones(2).transpose(axes=0)",
		"np.clip(np.ones(2), 0)",
		"np.arange(end=2)",
		"np.identity(2, k=1)",
	} {
		if report := explainWith(t, program); report.Failure == nil {
			t.Errorf("%s: got %s", program, describe(report))
		}
	}
}

// The Python is what PyTorch 2.13 and NumPy 2.5 take. A chain is freer.
func TestFormsOfArgumentsThatAreTaken(t *testing.T) {
	for _, test := range [][2]string{
		{"torch.ones(2).flip(0)", "(2,):(1,)+0 float32"},
		{"torch.ones(2, 3).sum(None, keepdim=True)", "(1, 1):(1, 1)+0 float32"},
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
		if got := describe(explainWith(t, test[0])); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}
