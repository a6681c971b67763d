package diff

import (
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

func side(framework ops.Framework, text string) *graph.Graph {
	return eval.Explain(&diag.Source{Text: text}, eval.Options{Framework: framework})
}

func TestCompare(t *testing.T) {
	yes, no, undecided := Verdict{Same: dim.Yes}, Verdict{Same: dim.No}, Verdict{Same: dim.Either}
	for _, c := range []struct {
		a, b             string
		elements, layout Verdict
	}{
		{"3x4", "3x4 strides=(1, 3)", yes, no},
		{"64x3x1x1 strides=(3, 1, 3, 3)", "64x3x1x1", yes, yes},
		{"3x4 strides=(0, 1) | contiguous", "3x4", yes, yes},
		{"3x4", "3x4 strides=(1, 1) | contiguous", yes, yes},
		{"3x4 strides=(0, 1) | flip 0", "3x4", yes, yes},
		{"3x4 strides=(0, 1) | flip 1", "3x4", no, yes},
		// Dims that interleave without overlapping, whose addresses only a search turns back into indices.
		{"100000x100000 strides=(100003, 70001) | contiguous", "100000x100000", yes, yes},
		{"100000x100000 strides=(100003, 70001) | reshape -1", "10000000001 | [:-1]", undecided, yes},
		{"300x300 strides=(100003, 70001) | reshape -1", "90001 | [:-1]", yes, yes},
		{"12 | view 3 4", "3x4", yes, yes},
		{"3x4 | [1]", "3x4 | [2]", no, yes},
		{"3x4 | half", "3x4", no, no},
		{"3x4 | T | half", "3x4 | half | T", yes, yes},
		{"3x4 | half | float", "3x4", undecided, yes},
		{"3x4 | relu | T", "3x4 | relu | mT", yes, yes},
		{"3x4 | log | T", "3x4 | log | mT", yes, yes},
		{"f = torch.log; f(torch.ones(3))", "f = torch.sin; f(torch.ones(3))", undecided, yes},
		{"f = nn.ReLU(); f(torch.ones(3))", "f = nn.GELU(); f(torch.ones(3))", undecided, yes},
		{"f = nn.GELU(); f(torch.ones(3))", "f = nn.SiLU(); f(torch.ones(3))", undecided, yes},
		{"f = nn.Softmax(0); f(torch.ones(3, 3))", "f = nn.Softmax(1); f(torch.ones(3, 3))", undecided, yes},
		{"a = torch.rand(3); b = torch.rand(3); a", "a = torch.rand(3); b = torch.rand(3); b", undecided, yes},
		{"a = torch.rand(3); a", "b = torch.rand(3); b", yes, yes},
		{"torch.tensor([[1, 2], [3, 4]]).T", "torch.tensor([[1, 3], [2, 4]])", undecided, no},
		{"torch.tensor([[1, 2], [3, 4]]).T", "torch.as_tensor([[1, 2], [3, 4]])", no, no},
		{"torch.zeros(3)", "torch.ones(3)", undecided, yes},
		{"np.zeros(3)", "np.ones(3)", undecided, yes},
		{"torch.full((3,), 1.)", "torch.full((3,), 2.)", undecided, yes},
		{"torch.arange(1, 4)", "torch.arange(3)", undecided, yes},
		{"torch.arange(4)[1:]", "torch.arange(1, 4)", undecided, yes},
		{"np.eye(3, k=1)", "np.eye(3)", undecided, yes},
		{"torch.Tensor([1, 2])", "torch.Tensor([2, 1])", undecided, yes},
		{"torch.tensor([1.5], dtype=torch.int32).float()", "torch.tensor([1.5])", undecided, yes},
		{"torch.zeros(0)", "torch.ones(0)", yes, yes},
		{"torch.zeros(3, 4, requires_grad=True)", "torch.zeros((3, 4))", yes, yes},
		{"np.ones((3, 4), np.float64, 'F')", "np.ones((3, 4))", yes, no},
		{"torch.arange(6).view(2, 3)", "np.arange(6).reshape(2, 3)", yes, yes},
		{"torch.randn(3)", "torch.ones(3)", yes, yes},
		{"torch.Tensor(2)", "torch.Tensor([2, 1])", yes, yes},
		{"3x3 | T", "torch.eye(3)", no, no},
		{"3x4 | relu", "3x4 | abs", undecided, yes},
		{"3x4 | view uint8 | flip 0", "3x4 | flip 0 | view uint8", yes, yes},
		{"3x4 | view uint8 | flip 1", "3x4 | flip 1 | view uint8", no, yes},
		{"2000000x3000000 | T | reshape -1", "2000000x3000000 | view -1", no, yes},
		{"(B, T) | T | reshape -1", "(B, T) | view -1", Verdict{dim.No, "B > 1 and T > 1"}, yes},
		{"(B, T, C) | view B T H C//H | flatten 2", "(B, T, C)", yes, yes},
		{"(B, T) | half | float", "(B, T) | clone", undecided, yes},
		// A write in place changes values that no index map shows.
		{"x = torch.rand(3); y = x.clone(); y[0] = 1; y", "torch.rand(3)", undecided, yes},
		{"x = torch.rand(3); y = x[:]; x.zero_(); y", "torch.rand(3)", undecided, yes},
	} {
		got := Compare(side(ops.Torch, c.a), side(ops.Torch, c.b))
		if got.Elements != c.elements || got.Layout != c.layout {
			t.Errorf("%s against %s: elements %v, layout %v", c.a, c.b, got.Elements, got.Layout)
		}
	}
}
