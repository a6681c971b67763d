package page

import (
	"slices"
	"strings"
	"testing"
)

func TestALongWordIsCutAtAJoint(t *testing.T) {
	for word, want := range map[string][]string{
		"scaled_dot_product_attention": {"scaled_dot_", "product_", "attention"},
		"blocks.10.self_attn":          {"blocks.10.", "self_attn"},
		"src/models/mixer.py":          {"src/models/", "mixer.py"},
		"1024x1024x768":                {"1024x1024x", "768"},
		"expandexpandexpand":           {"expandexpand", "expand"},
	} {
		if got := Wrap(word, 12, 12); !slices.Equal(got, want) {
			t.Errorf("%s is cut into %q", word, got)
		}
	}
}

func TestAPageThatIsWrittenInPiecesHasTheSameText(t *testing.T) {
	var inPieces strings.Builder
	p := New(Look{Width: 80})
	for range 50_000 {
		p.Gap()
		if err := p.WriteIfFull(&inPieces); err != nil {
			t.Fatal(err)
		}
		p.Gap()
		p.Say("a line")
	}
	if inPieces.Len() == 0 || inPieces.String()+p.String()+"\n" != strings.Repeat("a line\n\n", 50_000) {
		t.Errorf("%d bytes were written early, and %d kept", inPieces.Len(), len(p.String()))
	}
}
