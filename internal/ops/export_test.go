package ops

import (
	"fmt"
	"slices"
)

// SignatureFaults lists the mistakes in the op's signature.
func (op *Op) SignatureFaults() (faults []string) {
	kinds := []kind{tensorKind, tensorsKind, operandKind, intKind, intsKind, sizeKind, sizesKind, numberKind, boolKind, truthKind,
		dtypeKind, formatKind, orderKind, deviceKind, strKind, lengthsKind, anyKind}
	for _, p := range op.params() {
		if !slices.Contains(kinds, p.kind) || p.needsSequence && !p.kind.isList() {
			faults = append(faults, fmt.Sprintf("%s has the unknown type %q", p.name, p.kind))
		}
	}
	if hasPick := slices.ContainsFunc(op.params(), func(p param) bool { return p.name == "pick" }); hasPick != (op.Outputs != nil) {
		faults = append(faults, "Outputs and a pick parameter go together")
	}
	return faults
}
