// Package schematest lets tests hold real output to the JSON Schemas in docs/schema.
package schematest

import (
	"bytes"
	"os"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Validate fails the test unless each line of output is JSON that fits docs/schema/COMMAND.schema.json.
// A published schema allows the fields that later releases add; here it is closed, so that none goes undescribed.
// The package under test must be two folders below the module's root.
func Validate(t testing.TB, command string, output []byte) {
	t.Helper()
	text, err := os.ReadFile("../../docs/schema/" + command + ".schema.json")
	if err != nil {
		t.Fatal(err)
	}
	schema := parse(t, text)
	closeObjects(schema)
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(command, schema); err != nil {
		t.Fatal(err)
	}
	validate(t, compiler, command, bytes.Split(bytes.TrimSpace(output), []byte("\n")))
}

// ValidateAgainst fails the test unless each document fits the schema in a file, as it stands.
func ValidateAgainst(t testing.TB, path string, documents ...[]byte) {
	t.Helper()
	validate(t, jsonschema.NewCompiler(), path, documents)
}

func validate(t testing.TB, compiler *jsonschema.Compiler, location string, documents [][]byte) {
	t.Helper()
	schema, err := compiler.Compile(location)
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range documents {
		if err := schema.Validate(parse(t, document)); err != nil {
			t.Errorf("%v\nin %.500s", err, document)
		}
	}
}

func parse(t testing.TB, text []byte) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatalf("%v\nin %.500s", err, text)
	}
	return value
}

func closeObjects(schema any) {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			closeObjects(item)
		}
	case map[string]any:
		for _, member := range schema {
			closeObjects(member)
		}
		if schema["type"] == "object" && schema["properties"] != nil {
			schema["additionalProperties"] = false
		}
	}
}
