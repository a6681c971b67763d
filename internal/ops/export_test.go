package ops

import (
	"fmt"
	"slices"
)

// SignatureFaults lists the mistakes in the op's signature.
func (op *Op) SignatureFaults() (faults []string) {
	for _, p := range op.params() {
		if p.needsSequence && !p.kind.isList() {
			faults = append(faults, fmt.Sprintf("%s is in brackets, and is not a list", p.name))
		}
	}
	if hasPick := slices.ContainsFunc(op.params(), func(p param) bool { return p.name == "pick" }); hasPick != (op.Outputs != nil) {
		faults = append(faults, "Outputs and a pick parameter go together")
	}
	return faults
}
