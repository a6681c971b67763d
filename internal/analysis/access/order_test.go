package access

import (
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
)

func TestOperandsOrders(t *testing.T) {
	const setUp = "a = torch.empty(8, 8); b = torch.empty(8, 8); c = torch.empty(4, 8, 8); "
	for program, want := range map[string]string{
		"a + b": "agree", "a.T + b.T": "agree", "a.T + b": "disagree", "torch.mul(a, b.T)": "disagree", "a += b.T": "disagree",
		"a.copy_(b.T)": "disagree", "a.T + b[0]": "agree", "a.T + b[:1].expand(8, 8)": "agree", "c + a.T": "disagree",
		"c.mT + a.T": "agree", "torch.where(a > 0, a, b.T)": "disagree",
		"a.T + 1": "none", "a.T @ b": "none", "torch.cat([a.T, b])": "none", "a.T.exp()": "none",
	} {
		got := "none"
		if operands := OperandsOf(evaltest.Result(t, setUp+program, eval.Options{}).Final()); operands != nil && operands.Disagree {
			got = "disagree"
		} else if operands != nil {
			got = "agree"
		}
		expect(t, program, got, want)
	}
}
