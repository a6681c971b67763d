package torch_test

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
)

// PyTorch 2.13 does with each of these what its comment says, which tlayout once answered otherwise.
func TestCallsWithoutARuleGetNoAnswer(t *testing.T) {
	const prelude = "import torch; import torch.nn.functional as F; from torch.nn.utils.rnn import pack_padded_sequence as pack\n" +
		"o = torch.ones; u = o(4, 2, dtype=torch.uint16); e = o(4, 2).to(torch.float8_e4m3fn); i = torch.zeros(1, 2, dtype=torch.int64)\n"
	for call, cause := range map[string]string{
		// NotImplementedError:
		"e.gather(0, i)":                      "float8_e4m3fn",
		"u.scatter(0, i, 1)":                  "uint16",
		"e.take(i)":                           "float8_e4m3fn",
		"e.index_copy(0, i[0], e[:2])":        "float8_e4m3fn",
		"u[:, 0].index_select(0, i[0])":       "uint16",
		"u.index_put((i[0],), u[0])":          "uint16",
		"u.masked_select(o(4, 2).bool())":     "uint16",
		"F.pixel_shuffle(e.view(4, 2, 1), 2)": "float8_e4m3fn",
		"torch.where(u)[0]":                   "uint16",
		"torch.arange(2, dtype=torch.uint16)": "uint16",
		"o(2).prod(dtype=torch.uint16)":       "uint16",
		// Shape (1, 2, 5), without broadcasting:
		"F.scaled_dot_product_attention(o(1, 2, 4), o(3, 0, 4), o(3, 0, 5))": "empty tensors",
		// No error:
		"F.instance_norm(o(2, 2, 2), o(2).double(), o(2).double(), o(2))": "running statistics",
		"pack(o(4, 3), [1, 2], enforce_sorted=False).data":                "lengths",
	} {
		g := eval.Explain(&diag.Source{Name: "call.py", Text: prelude + call}, eval.Options{})
		if f := g.Failure; f == nil || f.Kind != diag.Unsupported || !strings.Contains(f.Message(), cause) {
			t.Errorf("%s: the failure is %+v, want one that is unsupported and names %q", call, f, cause)
		}
	}
}
