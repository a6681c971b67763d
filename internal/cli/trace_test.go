package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tlayout/tlayout/internal/schematest"
)

func TestTraceJSONFitsItsSchema(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	script, err := txtar.ParseFile("../../testdata/script/trace.txtar")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := txtar.Write(script, folder); err != nil {
		t.Fatal(err)
	}
	files := []string{"../trace/testdata/baseline-v1.json"}
	for _, name := range []string{"journal", "surprise", "quiet", "old-torch"} {
		journal, program := filepath.Join(folder, name), filepath.Join(folder, "program.sh")
		files = append(files, journal+".json")
		args := []string{"trace", "--json", "--max-copied", "0", "--output", journal + ".json", "sh", program, journal, "1"}
		Main(args, nil, io.Discard, io.Discard)
	}
	for _, file := range files {
		report, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		schematest.ValidateAgainst(t, "../../docs/schema/trace.schema.json", report)
	}
}
