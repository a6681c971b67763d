package ci

import (
	"bytes"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
)

// GitHub returns what WriteGitHub writes.
func GitHub(results *check.Results, flags diag.Flags, quiet bool) []byte {
	var text bytes.Buffer
	_ = WriteGitHub(&text, results, flags, quiet) // a buffer takes every write
	return text.Bytes()
}

// JUnit returns what WriteJUnit writes.
func JUnit(results *check.Results, flags diag.Flags, ascii bool) ([]byte, error) {
	var text bytes.Buffer
	err := WriteJUnit(&text, results, flags, ascii)
	return text.Bytes(), err
}
