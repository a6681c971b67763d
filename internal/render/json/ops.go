package json

import (
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
)

// Ops returns ops as JSON.
func Ops(list []*ops.Op) ([]byte, error) {
	type entry struct {
		Name      string        `json:"name"`
		Aliases   []string      `json:"aliases"`
		Framework ops.Framework `json:"framework"`
		Family    string        `json:"family"`
		Usage     string        `json:"usage"`
		Python    string        `json:"python"`
		InChains  bool          `json:"in_chains"`
		Copies    ops.Copies    `json:"copies"`
		Help      string        `json:"help"`
	}
	entries := make([]entry, len(list))
	for i, op := range list {
		entries[i] = entry{op.Name(), strings.Fields(op.Names)[1:], op.Framework, op.Family, op.Usage(), op.Python(), op.InChains(), op.Copies, op.Help}
	}
	return Line(struct {
		Schema int     `json:"schema"`
		Ops    []entry `json:"ops"`
	}{Schema, entries})
}
