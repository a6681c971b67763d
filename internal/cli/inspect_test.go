package cli

import (
	"bytes"
	"os"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestInspectJSONFollowsItsSchema(t *testing.T) {
	text, err := os.ReadFile("../../docs/schema/inspect.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	// The published schema allows fields that later versions add. Today's output must have none.
	text = bytes.ReplaceAll(text, []byte(`"properties":`), []byte(`"additionalProperties": false, "properties":`))
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("inspect.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("inspect.json")

	for _, flag := range []string{"--all", "--assert=contiguous"} {
		var stdout, stderr bytes.Buffer
		args := []string{"inspect", "--json", flag, "../../testdata/checkpoints/files", "absent.pt"}
		if got := Main(args, nil, &stdout, &stderr); got != int(noAnswer) || !bytes.Contains(stdout.Bytes(), []byte("sparse_coo")) {
			t.Fatalf("exit status %d: %s", got, &stderr)
		}
		report, err := jsonschema.UnmarshalJSON(&stdout)
		if err == nil {
			err = schema.Validate(report)
		}
		if err != nil {
			t.Error(err)
		}
	}
}
