package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestTraceJSONFitsItsSchema(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	schema, err := jsonschema.NewCompiler().Compile("../../docs/schema/trace.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(report string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(report))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	script, err := txtar.ParseFile("../../testdata/script/trace.txtar")
	if err != nil {
		t.Fatal(err)
	}
	saved, err := filepath.Abs("../trace/testdata/baseline-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := txtar.Write(script, "."); err != nil {
		t.Fatal(err)
	}

	files := []string{saved}
	for _, journal := range []string{"journal", "surprise", "quiet", "old-torch"} {
		files = append(files, journal+".json")
		args := "trace --json --max-copied 0 --output " + journal + ".json sh program.sh " + journal + " 1"
		Main(strings.Fields(args), nil, io.Discard, io.Discard)
	}
	for _, file := range files {
		report, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if err := validate(string(report)); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		if renamed := strings.ReplaceAll(string(report), `"chain":`, `"steps":`); renamed != string(report) && validate(renamed) == nil {
			t.Errorf("%s: the schema misses a renamed field", file)
		}
	}
}
