package graph_test

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

const shared = "x = torch.rand(3, 4); t = x.T; y = t.contiguous(); z = y + y; w = t[0]; z, w"

func TestUsers(t *testing.T) {
	g := evaltest.Result(t, shared, eval.Options{})
	for step, want := range [][]int{{1}, {2, 4}, {3}, nil, nil} {
		if got := g.Users(step); !slices.Equal(got, want) {
			t.Errorf("step %d is read by %v, want %v", step, got, want)
		}
	}
}

func TestEscapes(t *testing.T) {
	for statement, want := range map[string]graph.Escape{
		"x.shape":            0,
		"x.stride()":         graph.LayoutRead,
		"x.storage_offset()": graph.LayoutRead,
		"x is x":             graph.LayoutRead,
		"self.cache = x":     graph.Returned,
		"return 1, [x]":      graph.Returned,
	} {
		if got := evaltest.Result(t, "x = torch.rand(3); "+statement+"; pass; 1", eval.Options{}).Steps[0].Escapes; got != want {
			t.Errorf("%s: got %b, want %b", statement, got, want)
		}
	}
}

func TestReplayGivesUsersTheNewLayout(t *testing.T) {
	r := evaltest.Result(t, shared, eval.Options{}).Replay([]graph.Edit{{Step: 2, From: 1}})
	if want := []int{0, 1, 1, 2, 3}; r.Failure != nil || !slices.Equal(r.New, want) {
		t.Fatalf("steps map to %v, want %v; failure %v", r.New, want, r.Failure)
	}
	// PyTorch lays x.T + x.T out as x.T is.
	if strides, _ := r.Final().Tensor.Strides(); !slices.EqualFunc(strides, []dim.Dim{dim.Of(1), dim.Of(4)}, dim.Identical) {
		t.Errorf("the sum has strides %v", strides)
	}
}

func TestReplayLeavesOutWhatOnlyLedToAnEdit(t *testing.T) {
	for program, want := range map[string][]int{
		"x = torch.rand(4); a = x.clone(); b = a.clone(); b":        {0, graph.Removed, 0},
		"x = torch.rand(4); a = x.clone(); b = a.clone(); b, a":     {0, 1, 0},
		"x = torch.rand(4); a = x.clone(); b = a.clone(); a + 1; b": {0, 1, 0, 2},
	} {
		if got := evaltest.Result(t, program, eval.Options{}).Replay([]graph.Edit{{Step: 2, From: 0}}).New; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", program, got, want)
		}
	}
}

func TestReplayNamesTheOriginalStepThatFails(t *testing.T) {
	r := evaltest.Result(t, "3x4 | T | contiguous | view 12", eval.Options{}).Replay([]graph.Edit{{Step: 2, From: 1}})
	if !r.Rejected() || r.Failure.Step != 3 || r.Failure.Why.Code != ops.CannotMerge {
		t.Errorf("got %+v", r.Failure)
	}
}
