package cli

import (
	"bytes"
	"testing"

	"github.com/tlayout/tlayout/internal/schematest"
)

func TestInspectJSONFollowsItsSchema(t *testing.T) {
	for _, flag := range []string{"--all", "--assert=contiguous"} {
		var stdout, stderr bytes.Buffer
		args := []string{"inspect", "--json", flag, "../../testdata/checkpoints/files", "../../testdata/checkpoints/formats", "absent.pt"}
		if got := Main(args, nil, &stdout, &stderr); got != int(noAnswer) || !bytes.Contains(stdout.Bytes(), []byte("sparse_coo")) {
			t.Fatalf("exit status %d: %s", got, &stderr)
		}
		schematest.Validate(t, "inspect", stdout.Bytes())
	}
}
