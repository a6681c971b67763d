package json

import (
	"bytes"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
)

// Results returns what WriteResults writes.
func Results(results *check.Results, flags diag.Flags) ([]byte, error) {
	var text bytes.Buffer
	err := WriteResults(&text, results, flags)
	return text.Bytes(), err
}

// SARIF returns what WriteSARIF writes.
func SARIF(results *check.Results, flags diag.Flags, version string) ([]byte, error) {
	var text bytes.Buffer
	err := WriteSARIF(&text, results, flags, version)
	return text.Bytes(), err
}
