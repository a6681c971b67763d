package ops_test

import (
	"testing"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

// A mistake in a row would otherwise show only when somebody calls that op.
func TestRowsAreWellFormed(t *testing.T) {
	for _, op := range catalog.All() {
		if op.Run == nil || op.Help == "" || op.Copies == "" || op.Forms == 0 || (op.Forms == ops.Builtin) != (op.Syntax != "") {
			t.Errorf("%s %s: the row is incomplete", op.Framework, op.Name())
		}
		for _, fault := range op.SignatureFaults() {
			t.Errorf("%s %s: %s", op.Framework, op.Name(), fault)
		}
		for form := ops.Method; form <= ops.Builtin; form <<= 1 {
			if op.Forms&form != 0 && catalog.Find(op.Framework, op.Name(), form) != op {
				t.Errorf("%s %s: an earlier row hides %s", op.Framework, op.Name(), op.Python())
			}
		}
	}
}
