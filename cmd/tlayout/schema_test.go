package main

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/schematest"
)

func TestExplainFitsItsSchema(t *testing.T) {
	inputs := []string{
		"3x4 | T | reshape 12 | assert no-copy", "3x4 | T | view 12", "3x4 | frobnicate", "3x4 | (", "()", "0x4 | T | contiguous", "2 | view 99999999999 99999999999",
		"1024x1024 | T", "3x4 | numpy | [::-1] | broadcast_to (2, 3, 4)", "2x5 | numpy | [:, :4] | view float64", "100000 | [:8] | to half",
		"(B, T, H*D) | view B T H D | transpose 1 2 | reshape B*H T D", "(B, T) | T | view B T", "(B, C) | [1:] | view -1 H C//H",
		"x = torch.zeros(8, 16); print(x.shape); y = x.T.softmax(-1) + x.T; assert y.is_contiguous()", "torch.zeros(3, bad)",
		"print(1); 2", "import log; x = torch.rand(3); log.f(x); assert x.sum() > 0; x[1:]", "x = torch.rand(3).nonzero(); bad2 if len(x) == 1 else x",
		`np.zeros(3, dtype=[('a"b', 'f4'), ('c\x1b', 'i1')])`,
	}
	for _, flags := range [][]string{{}, {"--fixes"}, {"--access"}, {"--kernel=triton"}, {"--at=0,1"}, {"--let=bad=1//0"}} {
		_, out, _ := run(strings.Join(inputs, "\n"), append([]string{"explain", "--batch", "-"}, flags...)...)
		if reports := strings.Count(out, "\n"); reports != len(inputs) {
			t.Fatalf("%v: %d reports for %d inputs", flags, reports, len(inputs))
		}
		schematest.Validate(t, "explain", []byte(out))
	}
}

func TestFixFitsItsSchema(t *testing.T) {
	for _, input := range []string{
		"3x4 | T", "torch.ones(3)", "x = torch.ones(3, 4).T.view(12); x.view(5)", "torch.ones(3, 4).T.view(12).add_(1); (",
		"x = torch.ones(3, 4).T.contiguous(); print(x.stride()); x[..., 0].contiguous().view(-1).sum()",
		"def f(x): return x.T.contiguous() * 2\n# tlayout: call f(torch.ones(B, T))",
	} {
		_, out, _ := run(input, "fix", "--json", "-")
		schematest.Validate(t, "fix", []byte(out))
	}
}
