package check

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
)

// The last assertion of each program is false in some real run.
func TestNoAssertionPassesOnWhatIsNotShown(t *testing.T) {
	const start = "x = torch.randn(4, 6)\ndef kernel(t):\n    u = t[:]  # tlayout: assert contiguous\n    return u.sum()\n"
	for program, want := range map[string]string{
		"kernel(x) if x.sum() > 0 else kernel(x.t())":                                                                               "only the first side",
		"y = x.sum() if x.sum() > 0 else (x[..., None] * torch.ones(99)).sum()  # tlayout: assert max-peak=999":                     "peak is only a lower bound",
		"y = x if x.sum() > 0 else x.clamp(-1, 1)\nassert y.data_ptr() == x.data_ptr()\nx":                                          "which side",
		"y = [x, x + 1][x.argmax().item() % 2].t()  # tlayout: assert contiguous\nx":                                                "which item",
		"y = max([x.t(), x[:, ::2]], key=lambda t: t.mean())  # tlayout: assert contiguous\nx":                                      "which item",
		"nn.ModuleList([nn.Softmax(0), nn.Softmax(1)])[x.argmax() % 2](x.t())\nx + 1  # tlayout: assert no-copy":                    "lower bound",
		"def f(m):\n    w = m.weight  # tlayout: assert contiguous\nf(nn.Conv2d(2, 4, 3).to(memory_format=torch.channels_last))\nx": "wanted contiguous",
		"class M(nn.Module):\n    def store(self, x): self.k = x + 1\n" +
			"    def forward(self, x):\n        self.store(x)\n        return x * 2  # tlayout: assert max-peak=192\nM()(x)": "found 288 B",
	} {
		verdicts := VerdictsOf(eval.Explain(&diag.Source{Text: start + program}, eval.Options{}))
		if len(verdicts) != 1 || verdicts[0].Finding == nil || !strings.Contains(verdicts[0].Finding.Message, want) {
			t.Errorf("%s\ngot %+v, want a finding with %q", program, verdicts, want)
		}
	}
	agreeing := VerdictsOf(eval.Explain(&diag.Source{Text: start + "kernel(x) if x.sum() > 0 else kernel(-x)"}, eval.Options{}))
	if len(agreeing) != 1 || agreeing[0].Finding != nil {
		t.Errorf("where both sides have one layout, got %+v", agreeing)
	}
}
