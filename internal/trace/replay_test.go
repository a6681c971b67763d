package trace

import (
	"strings"
	"testing"
)

func TestExplain(t *testing.T) {
	const source, transposed = "3x4 float32 strides=(4, 1)", "4x3 float32 strides=(1, 4)"
	after := func(step string) history {
		return history{Source: source, Views: []view{{step, &Location{File: "a.py", Line: 7}}}, Result: transposed}
	}
	call := func(step string, size int64) *wholeCall { return &wholeCall{after("T"), step, size} }
	for name, test := range map[string]struct {
		copy           observedCopy
		chain, differs string
	}{
		"the program's own call": {
			observedCopy{Operand: after("T"), Reshape: "reshape 12", Call: call("flatten", 48)}, source + " | T | flatten", "",
		},
		"a reshape inside an unknown op": {
			observedCopy{Operand: after("T"), Reshape: "reshape 12", Call: call("my_op 1", 48)}, source + " | T | reshape 12", "",
		},
		"an op whose output the engine counts": {
			observedCopy{Operand: after("T"), Call: call("flip 0", 48)}, source + " | T | contiguous", "",
		},
		"a view that the engine lacks": {
			observedCopy{Operand: after("my_view")}, transposed + " | contiguous", "",
		},
		"a view that gave other strides": {
			observedCopy{Operand: after("view 4 3")}, transposed + " | contiguous", "does not get the observed",
		},
		"a call that should not have copied": {
			observedCopy{Operand: after("T"), Call: call("reshape 2 2 3", 48)}, source + " | T | contiguous", "predicts 0 bytes",
		},
		"a call that should have failed": {
			observedCopy{Operand: after("T"), Call: call("view 12", 48)}, source + " | T | contiguous", "rejects",
		},
	} {
		test.copy.Size, test.copy.Ending = 48, "contiguous"
		got := explain(test.copy, nil)
		if got.Chain != test.chain || got.Why == nil {
			t.Errorf("%s: got %+v, want the chain %s and a reason", name, got, test.chain)
		}
		if (got.EngineDiffers == "") != (test.differs == "") || !strings.Contains(got.EngineDiffers, test.differs) {
			t.Errorf("%s: marked %q, want %q", name, got.EngineDiffers, test.differs)
		}
		if named := got.Cause != nil && got.Cause.Op == "T" && got.Cause.Line == 7; named != strings.Contains(got.Chain, "| T |") {
			t.Errorf("%s: the cause is %+v", name, got.Cause)
		}
	}
}

func TestALayoutThatTheEngineCannotReadIsMarked(t *testing.T) {
	const layout = "4x3 float3 strides=(1, 4)"
	got := explain(observedCopy{Operand: history{Source: layout, Result: layout}, Size: 12, Ending: "contiguous"}, nil)
	if got.Why != nil || !strings.Contains(got.EngineDiffers, "cannot replay") {
		t.Errorf("got %+v", got)
	}
}
