package values_test

import (
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/values"
)

// The corpus shows that no answer is wrong. These cases show what must have one, and what cannot.
func TestWhatIsKnown(t *testing.T) {
	const unknown = ""
	for _, c := range []struct{ program, want string }{
		{"y = torch.arange(6).view(2, 3).T.reshape(-1)", "tensor([0, 3, 1, 4, 2, 5])"},
		{"y = torch.zeros(2, 2); y.T[0] = 1", "tensor([[1., 0.],\n        [1., 0.]])"},
		{"x = torch.empty(2, 2); x[0] = 1; y = x[0]", "tensor([1., 1.])"},
		{"y = torch.empty(2, 2); y[0] = 1", unknown},
		{"x = torch.ones(2); x[:1].uniform_(); y = x[1]", "tensor(1.)"},
		{"y = torch.cat([torch.rand(2), torch.ones(1)])[2:]", "tensor([1.])"},
		{"y = torch.rand(2, 2).triu(2)", "tensor([[0., 0.],\n        [0., 0.]])"},
		{"y = torch.ones(3); y[torch.rand(3) > 0.5] = 0", unknown},
		{"y = np.arange(4); torch.from_numpy(y[1:])[1:].mul_(10)", "array([ 0,  1, 20, 30])"},
		{"y = torch.ones(1).view(torch.int32)", "tensor([1065353216], dtype=torch.int32)"},
		{"y = torch.tensor([250], dtype=torch.uint8) + 10", "tensor([4], dtype=torch.uint8)"},
		{"y = np.arange(4); y[1:] = y[:-1]", "array([0, 0, 1, 2])"},
		{"y = np.arange(4).reshape(2, 2); y += y.T", "array([[0, 3],\n       [3, 6]])"},
		{"y = torch.arange(4).view(2, 2); y += y.T[:1]", unknown},
		{"y = torch.zeros(3); y.unfold(0, 2, 1).add_(1)", unknown},
		{"y = torch.zeros(1); y.expand(3).fill_(2)", "tensor([2.])"},
		{"y = np.arange(6).reshape(2, 3).mean()", "np.float64(2.5)"},
		{"y = np.array([0.000244140625], dtype=np.float32)[0]", "np.float32(0.00024414062)"},
		{"y = np.linspace(0, 1, 4)", "array([0.        , 0.33333333, 0.66666667, 1.        ])"},
		{"y = torch.linspace(0, 1, 5)", "tensor([0.0000, 0.2500, 0.5000, 0.7500, 1.0000])"},
		{"y = torch.tensor([0.1, 0.2, 0.3]).sum()", unknown},
		{"y = F.embedding(torch.tensor([0]), torch.tensor([[3.0, 4.0]]), max_norm=1.0)", unknown},
		{"y = torch.ones(1, 1); F.embedding(torch.tensor([0]), y)", "tensor([[1.]])"},
		{"y = torch.ones(2).exp()", unknown},
		{"y = torch.zeros(1) / 0", unknown},
		{"x = torch.arange(4.0).view(2, 2); y = x @ x", "tensor([[ 2.,  3.],\n        [ 6., 11.]])"},
		{"y = torch.empty(0, 3)", "tensor([], size=(0, 3))"},
		{"y = torch.arange(2, device='cuda') * 2", "tensor([0, 2], device='cuda:0')"},
		{"y = torch.ones(2, device='cuda') / 3", unknown},
		{"y = torch.ones(2, dtype=torch.complex64)", unknown},
		{"y = torch.ones(2, requires_grad=True)", "tensor([1., 1.], requires_grad=True)"},
		{"y = torch.ones(4).view(2, 2)[0].requires_grad_()", "tensor([1., 1.], requires_grad=True)"},
		{"y = torch.ones(2, requires_grad=True)\nwith torch.no_grad():\n  y -= 3", "tensor([-2., -2.], requires_grad=True)"},
		{"y = torch.ones(2, requires_grad=True).view(2)", unknown},
		{"y = torch.ones(2, requires_grad=True).flatten()", "tensor([1., 1.], requires_grad=True)"},
		{"y = torch.ones(2, requires_grad=True)[:1]", unknown},
		{"y = torch.ones(2, requires_grad=True) * 2", unknown},
		{"y = (torch.ones(2, requires_grad=True) * 2).detach()", "tensor([2., 2.])"},
		{"y = torch.zeros(2); y[:1] = torch.ones(1, requires_grad=True); y[1] = 5", unknown},
	} {
		g := evaltest.Result(t, c.program, eval.Options{})
		if got, known := values.New(g).Repr(tensorNamed(g, "y")); got != c.want || known != (c.want != unknown) {
			t.Errorf("%s\ngives %q, want %q", c.program, got, c.want)
		}
	}
}
