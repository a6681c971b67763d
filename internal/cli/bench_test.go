package cli

import (
	"bytes"
	"testing"

	"github.com/tlayout/tlayout/internal/schematest"
)

func TestBenchJSONFollowsItsSchema(t *testing.T) {
	for chain, want := range map[string]status{
		"64x64 | T": fine, "64 bf16": fine, "4 | [1]": fine, "3x4 | T | view 12": answerNo, "65536x65536": noAnswer, "3x": noAnswer,
	} {
		var stdout, stderr bytes.Buffer
		if got := Main([]string{"bench", "--json", "--runs=3", chain}, nil, &stdout, &stderr); got != int(want) {
			t.Errorf("%s: exit status %d: %s", chain, got, &stderr)
		}
		schematest.Validate(t, "bench", stdout.Bytes())
	}
}
