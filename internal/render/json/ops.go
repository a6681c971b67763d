package json

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
)

// Ops returns a list of ops.
func Ops(list []*ops.Op) ([]byte, error) {
	w := newReport(nil, diag.Flags{})
	w.key("ops").objects(len(list), func(i int) {
		op := list[i]
		w.key("name").string(op.Name())
		w.key("aliases").strings(strings.Fields(op.Names)[1:])
		w.key("framework").word(string(op.Framework))
		w.key("family").string(op.Family)
		w.key("usage").string(op.Usage())
		w.key("python").string(op.Python())
		w.key("in_chains").bool(op.InChains())
		w.key("copies").string(string(op.Copies))
		w.key("help").string(op.Help)
	})
	return w.end()
}
