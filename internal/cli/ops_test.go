package cli

import (
	"bytes"
	"testing"

	"github.com/tlayout/tlayout/internal/schematest"
)

func TestOpsFitsItsSchema(t *testing.T) {
	for _, args := range [][]string{{}, {"reshape"}, {"--framework", "numpy"}} {
		var stdout, stderr bytes.Buffer
		got := Main(append([]string{"ops", "--json"}, args...), nil, &stdout, &stderr)
		if got != int(fine) || !bytes.Contains(stdout.Bytes(), []byte(`"name":"reshape"`)) {
			t.Fatalf("%q: exit status %d: %s", args, got, &stderr)
		}
		schematest.Validate(t, "ops", stdout.Bytes())
	}
}
