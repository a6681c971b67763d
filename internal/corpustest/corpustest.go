// Package corpustest lets tests read the cases that testdata/oracle recorded.
package corpustest

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
)

// Path returns the file of one kind of case, for a package two folders below the module's root.
func Path(kind string) string { return "../../testdata/corpus/" + kind + ".jsonl.gz" }

// Read decodes each case of a file.
func Read[Case any](t testing.TB, path string) []Case {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var c Case
		if err := decoder.Decode(&c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}
