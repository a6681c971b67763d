// Package schematest lets tests hold real output to the JSON Schemas in docs/schema.
package schematest

import (
	"bytes"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Validate fails the test unless each line of output is JSON that fits docs/schema/COMMAND.schema.json.
func Validate(t testing.TB, command string, output []byte) {
	t.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	ValidateAgainst(t, filepath.Join(filepath.Dir(thisFile), "..", "..", "docs", "schema", command+".schema.json"), bytes.Split(bytes.TrimSpace(output), []byte("\n"))...)
}

// ValidateAgainst fails the test unless each document fits the schema in a file.
func ValidateAgainst(t testing.TB, path string, documents ...[]byte) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range documents {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
		if err == nil {
			err = schema.Validate(value)
		}
		if err != nil {
			t.Errorf("%v\nin %.500s", err, document)
		}
	}
}
