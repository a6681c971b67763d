package ops

import (
	"slices"
	"testing"
)

// A slip in a row would otherwise show only when somebody calls that op.
func TestRowsAreWellFormed(t *testing.T) {
	kinds := []kind{tensorKind, tensorsKind, operandKind, intKind, intsKind, sizeKind, sizesKind, numberKind, boolKind, truthKind,
		dtypeKind, formatKind, orderKind, deviceKind, strKind, lengthsKind, anyKind}
	for _, op := range All() {
		if op.Run == nil || op.Help == "" || op.Copies == "" || op.Forms == 0 || (op.Forms == Builtin) != (op.Syntax != "") {
			t.Errorf("%s %s: the row is incomplete", op.Framework, op.Name())
		}
		for _, p := range op.params() {
			if !slices.Contains(kinds, p.kind) || p.bracketed && !p.kind.isList() {
				t.Errorf("%s %s: %s has the unknown type %q", op.Framework, op.Name(), p.name, p.kind)
			}
		}
		if hasPick := slices.ContainsFunc(op.params(), func(p param) bool { return p.name == "pick" }); hasPick != (op.Outputs != nil) {
			t.Errorf("%s %s: Outputs and a pick parameter go together", op.Framework, op.Name())
		}
		for form := Method; form <= Builtin; form <<= 1 {
			if op.Forms&form != 0 && Find(op.Framework, op.Name(), form) != op {
				t.Errorf("%s %s: an earlier row hides %s", op.Framework, op.Name(), op.Python())
			}
		}
	}
}
