// Package catalog is the table of all ops, and finds an op by its name.
package catalog

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
)

// ListingHint is the hint of Unknown when it has none better.
const ListingHint = ops.ListingHint

// All lists every op, family by family.
func All() []*ops.Op { return ops.All() }

// Exists reports whether either framework has an op of this name or alias.
func Exists(name string) bool { return ops.Exists(name) }

// Find returns the framework's op that has this name in one of the forms, or nil.
func Find(framework ops.Framework, name string, forms ops.Form) *ops.Op {
	return ops.Find(framework, name, forms)
}

// Names lists the names and aliases of the framework's ops that have one of the forms.
func Names(framework ops.Framework, forms ops.Form) []string { return ops.Names(framework, forms) }

// ForChain returns the op that a chain's stage names.
func ForChain(framework ops.Framework, name string, pattern bool) (*ops.Op, *diag.Error) {
	return ops.ForChain(framework, name, pattern)
}

// Unknown explains why the framework has no op of this name in these forms.
func Unknown(framework ops.Framework, name string, forms ops.Form) *diag.Error {
	return ops.Unknown(framework, name, forms)
}
