package ops

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Code names a kind of reason in the JSON.
type Code string

// Why a step copied.
const (
	CannotMerge   Code = "cannot-merge" // also why a view is rejected
	NotContiguous Code = "not-contiguous"
	FormatChange  Code = "memory-format"
	DTypeChange   Code = "dtype-change"
	DeviceChange  Code = "device-change"
	AskedToCopy   Code = "always-copies"
	ScalarCopy    Code = "scalar"
	NeedsBLAS     Code = "matrix-layout"
)

// Why the framework would raise.
const (
	OutOfRange    Code = "out-of-range"
	BadArgument   Code = "bad-argument"
	WrongRank     Code = "wrong-rank"
	WrongDType    Code = "wrong-dtype"
	ShapeMismatch Code = "shape-mismatch"
	BadStrides    Code = "bad-strides"
	SelfOverlap   Code = "overlap"
	NotWritable   Code = "read-only"
	Autograd      Code = "autograd" // also a note
)

// What a note is about.
const (
	NothingToDo          Code = "nothing-to-do"
	StridesLookLikeBytes Code = "strides-look-like-bytes"
	AssumedDType         Code = "assumed-dtype"
	OutsideStorage       Code = "outside-storage"
	DeviceDependent      Code = "device"
	LostReadOnly         Code = "lost-read-only"
	TrainingOnly         Code = "training"
	DataDependent        Code = "data-size"
	UnknownCopies        Code = "unknown-copies"
)

// Reason says why a step copied, was rejected, or deserves a note. As an error, it is a rejection.
// The message is put together only when asked for, since most runs over named sizes never show it.
type Reason struct {
	Code  Code
	Merge *Merge // set where two dims cannot merge

	raises Exception // of a rejection, if it is not the usual one for its Code

	format string
	args   []any
	env    *dim.Env // for simplifying the sizes among args; may be nil
}

// Merge is two dims of a layout that cannot merge.
type Merge struct {
	layout.CannotMerge
	In layout.Layout
}

// Because returns a reason. Its message is in plain words, in lower case and without a full stop.
func Because(code Code, format string, args ...any) *Reason {
	return &Reason{Code: code, format: format, args: args}
}

// Reject is the error for a call that the framework would raise on.
func Reject(code Code, format string, args ...any) error { return Because(code, format, args...) }

// WhyCannotMerge explains why two dims cannot merge, after an optional lead such as "it is not contiguous: ".
func WhyCannotMerge(code Code, lead string, in layout.Layout, conflict *layout.CannotMerge) *Reason {
	merge := &Merge{*conflict, in}
	return &Reason{Code: code, Merge: merge, format: "%s%v", args: []any{lead, merge}}
}

// IsAboutLayout reports whether a copy with this reason only changes a layout. r may be nil.
func (r *Reason) IsAboutLayout() bool {
	return r != nil && slices.Contains([]Code{CannotMerge, NotContiguous, FormatChange, NeedsBLAS}, r.Code)
}

// Message returns the reason in words.
func (r *Reason) Message() string { return r.messageIn(r.env) }

// Template returns the message without its arguments filled in.
func (r *Reason) Template() string { return r.format }

func (r *Reason) messageIn(env *dim.Env) string {
	if len(r.args) == 0 {
		return r.format
	}
	args := append(make([]any, 0, 8), r.args...) // on the stack
	for i, arg := range args {
		switch arg := arg.(type) {
		case dim.Dim:
			args[i] = env.Simplify(arg)
		case *Merge:
			args[i] = arg.messageIn(env)
		case *Reason:
			args[i] = arg.messageIn(env)
		}
	}
	return fmt.Sprintf(r.format, args...)
}

func (r *Reason) Error() string { return r.Message() }

// Strides returns the outer dim's stride, the stride that it would need, and the inner dim's stride. They are in
// elements, or in bytes if they are not multiples of the item size.
func (m *Merge) Strides() (have, need, inner dim.Dim, inBytes bool) {
	have, haveWhole := m.In.InElements(m.Have)
	inner, innerWhole := m.In.InElements(m.In.Axes[m.Inner].Stride)
	if !haveWhole || !innerWhole {
		return m.Have, m.Need, m.In.Axes[m.Inner].Stride, true
	}
	need, _ = m.In.InElements(m.Need)
	return have, need, inner, false
}

func (m *Merge) messageIn(env *dim.Env) string {
	have, need, inner, inBytes := m.Strides()
	unit := ""
	if inBytes {
		unit = " bytes"
	}
	product := "size[" + strconv.Itoa(m.Inner) + "] × stride[" + strconv.Itoa(m.Inner) + "]"
	if _, known := need.Int(); known {
		product += " = " + Factor(env.Simplify(m.In.Axes[m.Inner].Size)) + " × " + Factor(env.Simplify(inner))
	}
	return "dims " + strconv.Itoa(min(m.Outer, m.Inner)) + " and " + strconv.Itoa(max(m.Outer, m.Inner)) + " cannot be merged into one, because stride[" +
		strconv.Itoa(m.Outer) + "] is " + env.Simplify(have).String() + unit + " and would have to be " + product + " = " + env.Simplify(need).String()
}

// Factor prints a size for use in a product, in parentheses if it needs them.
func Factor(size dim.Dim) string {
	text := size.String()
	if strings.ContainsAny(text, " /-") {
		return "(" + text + ")"
	}
	return text
}

// WhyNotContiguous explains why a layout is not contiguous in an order, such as row-major.
func WhyNotContiguous(env *dim.Env, code Code, lead string, l layout.Layout, order layout.Order) *Reason {
	nested := l.Permute(order)
	if _, conflict := nested.ViewTorch(env, []dim.Dim{l.Count()}); conflict != nil {
		conflict.Outer, conflict.Inner = order[conflict.Outer], order[conflict.Inner]
		return WhyCannotMerge(code, lead, l, conflict)
	}
	for i := nested.Rank() - 1; i >= 0; i-- {
		if a := nested.Axes[i]; !env.IsOne(a.Size) {
			if step, whole := l.InElements(a.Stride); whole {
				return Because(code, "%sthe innermost stride, stride[%d], is %v, not 1", lead, order[i], step)
			}
			return Because(code, "%sthe innermost stride, stride[%d], is %v bytes, not %v", lead, order[i], a.Stride, l.ItemSize())
		}
	}
	return Because(code, "%sits strides are in another order", lead)
}

// DependsOnData is the error for a result that depends on a tensor's values.
func DependsOnData(what string) error {
	return diag.Errorf(diag.Unsupported, "%s depends on a tensor's values, which tlayout does not know", what).
		With(diag.Bind("instead of running this line, give the shape of its result"))
}

// NoRule is the error for a use of a known op that tlayout does not support.
func NoRule(what, hint string) error {
	return noRule(what).WithHint("%s", hint)
}

func noRule(what string) *diag.Error {
	return diag.Errorf(diag.Unsupported, "tlayout has no rule for %s", what)
}

// NeedsBinding is NoRule where the only way on is to say what the result is.
func NeedsBinding(what string) error {
	return noRule(what).With(diag.Bind("bind the result"))
}

// SwitchTo advises using a framework, after another way out, which may be empty.
func SwitchTo(framework Framework, otherWay string) diag.Hint {
	if otherWay != "" {
		otherWay += "; or "
	}
	return diag.Set(otherWay+"switch to "+framework.Title(), diag.Framework, string(framework))
}
