package kernel

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
)

// A rule takes many steps that can each fail, so any rule under [Run] may stop at its first error, where it would
// otherwise return it. Stopping there also keeps later comparisons of named sizes from becoming assumptions.

// stop is the panic that ends a rule.
type stop struct{ error }

// Check stops the rule at the first error that is not nil.
func Check(errs ...error) {
	for _, err := range errs {
		if err != nil {
			panic(stop{err})
		}
	}
}

// Must is Check for a step that also gives a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// RejectIf stops the rule with [ops.Reject] if a condition holds.
func (k *Call) RejectIf(fails bool, code ops.Code, format string, args ...any) {
	k.RaiseIf(fails, "", code, format, args...)
}

// RaiseIf stops the rule with [ops.Raise] if a condition holds.
func (k *Call) RaiseIf(fails bool, exception ops.Exception, code ops.Code, format string, args ...any) {
	if fails {
		Check(ops.Raise(exception, code, format, slices.Clone(args)...)) // the clone lets args stay on the stack
	}
}

// NoRuleIf stops the rule with [ops.NoRule] if a condition holds.
func (k *Call) NoRuleIf(unknown bool, what, hint string) {
	if unknown {
		Check(ops.NoRule(what, hint))
	}
}

// NeedsBindingIf stops the rule with [ops.NeedsBinding] if a condition holds.
func (k *Call) NeedsBindingIf(unknown bool, what string) {
	if unknown {
		Check(ops.NeedsBinding(what))
	}
}

// Try runs a part of a rule, and returns the error that stopped it, if any.
func Try(part func()) (err error) {
	defer func() {
		switch ended := recover().(type) {
		case nil:
		case stop:
			err = ended.error
		default:
			panic(ended)
		}
	}()
	part()
	return nil
}
