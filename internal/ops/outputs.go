package ops

import "github.com/tlayout/tlayout/internal/each"

// OutputNames returns the fields of the named tuple that the op returns, if its signature lists them, as in
// "_fields: any = (Q,R)".
func (op *Op) OutputNames() []string {
	for _, p := range op.params() {
		if fields, ok := p.defaultValue.(Tuple); ok && p.name == "_fields" {
			return each.Map(fields, func(field Value) string { return string(field.(Str)) })
		}
	}
	return nil
}
