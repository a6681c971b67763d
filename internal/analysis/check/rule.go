package check

import (
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Rule is an assertion whose value has been read.
type Rule struct {
	*Kind
	Text string // as typed, such as "last-stride=1"

	number dim.Dim
	sizes  []dim.Dim
	dtype  string
}

// ParseRules reads the text of some rules, such as "contiguous dtype=bf16", for use outside any chain.
// Values must be numbers. The spans of errors are in the text.
func ParseRules(text string) ([]Rule, *diag.Error) {
	parsed, err := syntax.ParseRules(text)
	if err != nil {
		return nil, err
	}
	// The values are expressions, so a chain of one element evaluates them.
	one := syntax.Stage{Args: []syntax.Arg{{Value: &syntax.Int{Value: 1}}}}
	chain := &syntax.Chain{Source: one, Stages: []syntax.Stage{{Rules: parsed}}}
	g := graph.Run(&eval.Program{Source: &diag.Source{Text: text}, Tree: &syntax.Program{Chain: chain}})
	rules := make([]Rule, len(parsed))
	for i := range g.Assertions {
		if rules[i], err = readRule(&g.Assertions[i]); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// kindOf finds a rule's kind, and checks all of its value that needs no names.
func kindOf(rule syntax.Rule) (*Kind, *diag.Error) {
	kind := kindNamed(rule.Name)
	switch {
	case kind == nil:
		return nil, unknownRule(rule)
	case kind.Value == "" && rule.Text != "":
		return nil, diag.Errorf(diag.Syntax, "%s takes no value", kind.Name).At(rule.Span)
	case kind.Value != "" && rule.Text == "":
		return nil, diag.Errorf(diag.Syntax, "%s needs a value", kind.Name).WithHint("write it as in %s=%s", kind.Name, kind.example).At(rule.Span)
	}
	return kind, nil
}

func unknownRule(rule syntax.Rule) *diag.Error {
	names := each.Map(Kinds(), func(kind Kind) string { return kind.Name })
	return diag.Errorf(diag.Syntax, "there is no rule %s", diag.Clip(rule.Name)).At(rule.Span).
		WithHint("the rules are %s", strings.Join(names, ", ")).Suggesting(rule.Name, names)
}

func readRule(a *graph.Assertion) (Rule, *diag.Error) {
	kind, err := kindOf(a.Rule)
	if err != nil {
		return Rule{}, err
	}
	rule := Rule{Kind: kind, Text: textOf(a)}
	switch kind.Value {
	case numberValue:
		rule.number, err = readNumber(a, kind)
	case sizeValue:
		rule.number, err = readSize(a, kind)
	case tupleValue:
		var isTuple bool
		if rule.sizes, isTuple = ops.Sizes(a.Value); !isTuple || a.ValueErr != nil {
			err = badValue(a, kind)
		}
	case dtypeValue:
		rule.dtype, err = readDType(a)
	}
	if err == nil {
		err = rule.checkRange()
	}
	if err != nil {
		return Rule{}, err.At(a.Rule.Span)
	}
	return rule, nil
}

// textOf returns an assertion as it was typed, on one line.
func textOf(a *graph.Assertion) string {
	if isPythonAssert(a) {
		return a.Rule.Text
	}
	return strings.Join(strings.Fields(a.Source.Slice(a.Rule.Span)), " ")
}

func isPythonAssert(a *graph.Assertion) bool {
	_, isOutcome := a.Value.(ops.Bool)
	return a.Rule.Name == graph.PythonAssert && a.Rule.Value == nil && isOutcome
}

func readNumber(a *graph.Assertion, kind *Kind) (dim.Dim, *diag.Error) {
	number, isNumber := a.Value.(dim.Dim)
	if !isNumber || a.ValueErr != nil {
		return dim.Dim{}, badValue(a, kind)
	}
	return number, nil
}

func readSize(a *graph.Assertion, kind *Kind) (dim.Dim, *diag.Error) {
	bytes, err := ParseSize(a.Rule.Text)
	if err == nil || a.Rule.Value == nil {
		return dim.Of(bytes), err
	}
	return readNumber(a, kind)
}

// readDType keeps the name, since what float or int means depends on the tensor's framework.
func readDType(a *graph.Assertion) (string, *diag.Error) {
	name := strings.Trim(a.Rule.Text, `"'`)
	for _, framework := range [...]ops.Framework{ops.Torch, ops.NumPy} {
		if _, known := ops.ParseDType(framework, name); known {
			return name, nil
		}
	}
	if dtype, isDType := a.Value.(layout.DType); isDType && a.ValueErr == nil {
		return dtype.String(), nil
	}
	return "", diag.Errorf(diag.Syntax, "there is no dtype %s", diag.Clip(name)).Suggesting(name, ops.DTypeNames(ops.Torch))
}

// badValue prefers the error in the value's expression, such as a name without a value.
func badValue(a *graph.Assertion, kind *Kind) *diag.Error {
	if err, ok := errors.AsType[*diag.Error](a.ValueErr); ok && a.Rule.Value != nil && err.Kind != diag.Rejected {
		return err
	}
	return diag.Errorf(diag.Syntax, "%s is not a valid value for %s", diag.Clip(a.Rule.Text), kind.Name).WithHint("write it as in %s=%s", kind.Name, kind.example)
}

func (r Rule) checkRange() *diag.Error {
	for _, value := range append(slices.Clip(r.sizes), r.number) {
		if err := value.Err(); err != nil {
			return diag.Errorf(diag.Limit, "%v", err)
		}
	}
	n, known := r.number.Int()
	switch {
	case r.Name == aligned && (!known || n < 1):
		return diag.Errorf(diag.Syntax, "aligned takes a number of bytes from 1 up")
	case r.About != AboutTensor && known && n < 0:
		return diag.Errorf(diag.Syntax, "%s cannot be negative", r.Name)
	}
	return nil
}

// Check tests a rule that is AboutTensor. It returns nil if the rule holds, or else a finding that the caller
// places and names. With numbers for sizes, env may be nil.
func (r Rule) Check(env *dim.Env, t *ops.Tensor) *Finding {
	state := r.test(env, r, t)
	if state == holds {
		return nil
	}
	finding := r.failure(r.found(env, r, t))
	if state == undecided {
		finding.Undecided = true
		finding.Message = "cannot decide whether elements overlap in " + finding.Found + ": the search is too long"
	}
	return finding
}

// CheckAmount tests any other rule, given the copies or the bytes that it limits. It returns nil if the rule holds.
func (r Rule) CheckAmount(amount int64) *Finding {
	if limit := r.number.Number(); amount <= limit {
		return nil
	}
	if r.About == AboutCopies {
		return r.failure(diag.Count(int(amount), "copy"))
	}
	return r.failure(exactBytes(dim.Of(amount)))
}

func (r Rule) failure(found string) *Finding {
	wanted := r.wanted(r)
	return &Finding{Rule: r.Name, Message: "wanted " + wanted + ", found " + found, Wanted: wanted, Found: found}
}

// ParseSize reads a number of bytes: 4096, 4MiB (powers of 1024) or 4MB (powers of 1000), in any case.
// A fraction such as 1.5GiB is rounded down to whole bytes.
func ParseSize(text string) (int64, *diag.Error) {
	unit := strings.TrimLeft(strings.TrimSpace(text), "0123456789._")
	digits := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSpace(text), unit), "_", "")
	const mostDigits = 40
	size, isNumber := new(big.Rat), false
	if len(digits) <= mostDigits {
		_, isNumber = size.SetString(digits)
	}
	factor := bytesIn(strings.ToLower(strings.TrimSpace(unit)))
	if !isNumber || factor == 0 || factor == 1 && !size.IsInt() {
		return 0, diag.Errorf(diag.Syntax, "%q is not a size", diag.Clip(text)).WithHint("write whole bytes, or a unit as in 4MiB or 4MB")
	}
	size.Mul(size, big.NewRat(factor, 1))
	bytes := new(big.Int).Quo(size.Num(), size.Denom())
	if !bytes.IsInt64() {
		return 0, diag.Errorf(diag.Limit, "%s does not fit in 64 bits", diag.Clip(text))
	}
	return bytes.Int64(), nil
}

// bytesIn returns the size of a unit, or 0 if it is none.
func bytesIn(unit string) int64 {
	binary, decimal := int64(1), int64(1)
	units := map[string]int64{"": 1, "b": 1, "byte": 1, "bytes": 1}
	for _, prefix := range "kmgtpe" {
		binary, decimal = binary*1024, decimal*1000
		units[string(prefix)+"ib"], units[string(prefix)+"b"] = binary, decimal
	}
	return units[unit]
}

// exactBytes writes a size without rounding it, so that a limit and what passed it never read alike.
func exactBytes(size dim.Dim) string {
	n, known := size.Int()
	if !known {
		return size.String() + " bytes"
	}
	// diag.Bytes keeps one decimal, and of the tenths only a half is a whole number of bytes.
	if unit := int64(1) << ((bits.Len64(uint64(n)|1) - 1) / 10 * 10); n < 1024 || n%(unit/2) == 0 {
		return diag.Bytes(n)
	}
	return fmt.Sprintf("%d B (about %s)", n, diag.Bytes(n))
}
