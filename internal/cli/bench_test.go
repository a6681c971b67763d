package cli

import (
	"bytes"
	"os"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestBenchJSONFollowsItsSchema(t *testing.T) {
	text, err := os.ReadFile("../../docs/schema/bench.schema.json")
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
	if err := compiler.AddResource("bench.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("bench.json")

	for chain, want := range map[string]status{
		"64x64 | T": fine, "64 bf16": fine, "4 | [1]": fine, "3x4 | T | view 12": answerNo, "65536x65536": noAnswer, "3x": noAnswer,
	} {
		var stdout, stderr bytes.Buffer
		if got := Main([]string{"bench", "--json", "--runs=3", chain}, nil, &stdout, &stderr); got != int(want) {
			t.Errorf("%s: exit status %d: %s", chain, got, &stderr)
		}
		report, err := jsonschema.UnmarshalJSON(&stdout)
		if err == nil {
			err = schema.Validate(report)
		}
		if err != nil {
			t.Errorf("%s: %v", chain, err)
		}
	}
}
