package catalog

import (
	"testing"

	"github.com/tlayout/tlayout/internal/ops"
)

func TestFindTellsFrameworksAndFormsApart(t *testing.T) {
	for _, c := range []struct {
		framework ops.Framework
		name      string
		forms     ops.Form
		want      string // as Python writes it; empty if there is no such op
	}{
		{ops.Torch, "swapdims", ops.Method, "x.swapdims(…) or torch.swapdims(…)"},
		{ops.Torch, "unfold", ops.Method, "x.unfold(…)"},
		{ops.Torch, "unfold", ops.Functional, "F.unfold(…)"},
		{ops.NumPy, "copy", ops.Function, "np.copy(…)"},
		{ops.NumPy, "randn", ops.AnyForm, "np.random.randn(…)"},
		{ops.NumPy, "rearrange", ops.AnyForm, "einops.rearrange(…)"},
		{ops.NumPy, "permute", ops.AnyForm, ""},
		{ops.Torch, "view", ops.Function, ""},
	} {
		got := ""
		if op := Find(c.framework, c.name, c.forms); op != nil {
			got = op.Python()
		}
		if got != c.want {
			t.Errorf("%s %s: found %q, want %q", c.framework, c.name, got, c.want)
		}
	}
}

func TestForChainChoosesRepeatByItsPattern(t *testing.T) {
	for pattern, want := range map[bool]ops.Form{false: ops.Method, true: ops.Einops} {
		op, err := ForChain(ops.Torch, "Repeat", pattern)
		if err != nil || op.Forms != want {
			t.Errorf("with pattern %v: got %v, %v", pattern, op, err)
		}
	}
}

// Start-up time depends on this.
func TestAChainIndexesOnlyTheTableThatItNeeds(t *testing.T) {
	for i := range tables {
		tables[i] = table{framework: tables[i].framework, families: tables[i].families}
	}
	if _, err := ForChain(ops.Torch, "reshape", false); err != nil {
		t.Fatal(err)
	}
	for i := range tables {
		if indexed := tables[i].all != nil; indexed != (i == 0) {
			t.Errorf("table %d: indexed is %v", i, indexed)
		}
	}
}
