package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// About is what a rule applies to.
type About uint8

const (
	AboutTensor      About = iota // one tensor's layout
	AboutCopies                   // how many steps have copied
	AboutBytesCopied              // how much they copied
	AboutPeak                     // the most bytes alive at once
	AboutWaste                    // a checkpoint's storage that no tensor uses
)

// What may follow a rule's "=".
const (
	numberValue = "N"
	sizeValue   = "SIZE"
	tupleValue  = "TUPLE"
	dtypeValue  = "DTYPE"
)

// The names of the rules that code refers to.
const (
	MaxPeak    = "max-peak"
	aligned    = "aligned"
	contiguous = "contiguous"
)

// Kind is a row of the table of rules.
type Kind struct {
	Name  string
	Value string // what follows the "=", such as SIZE; empty if nothing does
	Help  string
	About About

	example string
	wanted  func(Rule) string
	// test and found are for rules about a tensor.
	test  func(*dim.Env, Rule, *ops.Tensor) state
	found func(*dim.Env, Rule, *ops.Tensor) string
	// reads returns the numbers that decide the test. A step that leaves them as they were is not blamed.
	reads func(*dim.Env, Rule, *ops.Tensor) []dim.Dim
	// equality marks a rule that wants one value, for which the last step to change that value is responsible.
	equality bool
}

var kinds = [...]Kind{
	{Name: "no-copy", About: AboutCopies, Help: "No step so far copies data.",
		wanted: func(Rule) string { return "no copy" }},
	{Name: "copies", Value: numberValue, example: "1", About: AboutCopies, Help: "At most N steps so far copy data.",
		wanted: wantedCopies},
	{Name: "max-copied", Value: sizeValue, example: "4MiB", About: AboutBytesCopied, Help: "At most SIZE is copied so far.",
		wanted: func(r Rule) string { return "at most " + exactBytes(r.number) + " copied" }},
	{Name: MaxPeak, Value: sizeValue, example: "4MiB", About: AboutPeak, Help: "At most SIZE is alive at once so far.",
		wanted: func(r Rule) string { return "a peak of at most " + exactBytes(r.number) }},
	{Name: contiguous, Help: "The tensor is row-major without gaps.", test: isContiguous, found: foundLayout,
		reads: layoutOf, wanted: func(Rule) string { return "contiguous" }},
	{Name: "f-contiguous", Help: "The tensor is column-major without gaps.", test: isFContiguous, found: foundLayout,
		reads: layoutOf, wanted: func(Rule) string { return "F-contiguous" }},
	{Name: "channels-last", Help: "The tensor is channels_last or channels_last_3d.", test: isChannelsLast, found: foundChannels,
		reads: channelsOf, wanted: func(Rule) string { return "channels_last" }},
	{Name: "shape", Value: tupleValue, example: "3x4", Help: "The tensor has this shape.", test: hasShape, found: foundShape, equality: true,
		reads: shapeOf, wanted: func(r Rule) string { return "shape " + ops.Shape(r.sizes).String() }},
	{Name: "strides", Value: tupleValue, example: "(4, 1)", Help: "The tensor has these strides, in elements.", test: hasStrides, found: foundStrides, equality: true,
		reads: stridesOf, wanted: func(r Rule) string { return "strides " + ops.Shape(r.sizes).String() }},
	{Name: "offset", Value: numberValue, example: "0", Help: "The tensor has this offset, in elements.", test: hasOffset, found: foundOffset, equality: true,
		reads: offsetOf, wanted: func(r Rule) string { return "offset " + r.number.String() }},
	{Name: "dtype", Value: dtypeValue, example: "bf16", Help: "The tensor has this dtype.", test: hasDType, found: foundDType, equality: true,
		reads: dtypeOf, wanted: func(r Rule) string { return "dtype " + r.dtype }},
	{Name: "last-stride", Value: numberValue, example: "1", Help: "The last dim has this stride, in elements.", test: hasLastStride, found: foundLastStride, equality: true,
		reads: lastStrideOf, wanted: func(r Rule) string { return "last stride " + r.number.String() }},
	{Name: aligned, Value: sizeValue, example: "16", Help: "The offset and outer strides are multiples of SIZE.", test: isAligned, found: foundMisalignment,
		reads: misalignment, wanted: func(r Rule) string { return fmt.Sprintf("alignment to %v bytes", r.number) }},
	{Name: "no-overlap", Help: "No two elements share memory.", test: hasNoOverlap, found: foundOverlap,
		reads: layoutOf, wanted: func(Rule) string { return "no overlap" }},
	{Name: "int32-index", Help: "A kernel can index the tensor with int32.", test: fitsInt32, found: foundPastInt32,
		reads: countOf, wanted: func(Rule) string { return fmt.Sprintf("indices up to %d", math.MaxInt32) }},
	{Name: "max-wasted", Value: sizeValue, example: "4MiB", About: AboutWaste, Help: "At most SIZE of a checkpoint belongs to no tensor.",
		wanted: func(r Rule) string { return "at most " + exactBytes(r.number) + " wasted" }},
}

func wantedCopies(r Rule) string {
	if n, known := r.number.Int(); known {
		return "at most " + diag.Count(int(n), "copy")
	}
	return "at most " + r.number.String() + " copies"
}

// Kinds lists the rules.
func Kinds() []Kind { return slices.Clone(kinds[:]) }

// kindNamed returns the rule with this name, or nil.
func kindNamed(name string) *Kind {
	for i := range kinds {
		if kinds[i].Name == name {
			return &kinds[i]
		}
	}
	return nil
}

// Usage returns how the rule is written, as in "max-copied=SIZE".
func (k *Kind) Usage() string {
	if k.Value == "" {
		return k.Name
	}
	return k.Name + "=" + k.Value
}

// The rules that trace adds.
const (
	NewCopy   = "new-copy"
	GrownCopy = "grown-copy"
	// IncompleteTrace is for a program that failed, and a tracer that failed or never attached.
	IncompleteTrace = "incomplete-trace"
)

// Describe says in a sentence what a finding's rule requires. It is empty for a rule of another package.
func Describe(rule string) string {
	if kind := kindNamed(rule); kind != nil {
		return kind.Help
	}
	return map[string]string{
		Rejected:                 "The framework accepts every step.",
		graph.PythonAssert:       "Python's assert statement holds.",
		string(diag.Syntax):      "The text is well formed.",
		string(diag.Unsupported): "The text uses only what tlayout supports.",
		string(diag.Limit):       "The input stays within tlayout's limits.",
		Unreadable:               "The file can be read.",
		NothingChecked:           "There is something to check.",
		AvoidableCopy:            "No small, safe edit makes the program copy less.",
		NewCopy:                  "A traced program copies only where its baseline does.",
		GrownCopy:                "No call site of a traced program copies more than in its baseline.",
		IncompleteTrace:          "The traced program and the tracer both run to the end.",
	}[rule]
}
