package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// checkText checks the text of a .tl file.
func checkText(t testing.TB, text string) *Checker {
	t.Helper()
	checker := NewChecker(eval.Options{})
	if err := checker.File("test.tl", strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return checker
}

func TestRulesAtTheirBoundaries(t *testing.T) {
	const numpy = "framework numpy\n"
	tests := []struct{ chain, holds, fails, found string }{
		{"3x4 | T | contiguous", "copies=1", "no-copy", "1 copy of 48 B"},
		{"3x4 | clone | clone", "copies=2", "copies=1", "2 copies of 96 B"},
		{"0x4 | clone", "max-copied=0", "no-copy", "1 copy of 0 B"},
		{"8x16 | T | softmax -1", "max-copied=512", "max-copied=511", "512 B"},
		{"1024x1024 | clone", "max-copied=4MiB", "max-copied=4MB", "4 MiB"},
		{"1025 | clone", "max-copied=4100", "max-copied=4KiB", "4100 B (about 4 KiB)"},
		{"3x4 | clone | clone | clone", "max-peak=144", "max-peak=143", "144 B"},
		{"3x4 | T", "f-contiguous", "contiguous", "shape (4, 3) with strides (1, 4)"},
		{"3x4", "contiguous", "f-contiguous", "shape (3, 4) with strides (4, 1)"},
		{"2x4x5x3 | permute 0 3 1 2", "channels-last", "contiguous", "shape (2, 3, 4, 5) with strides (60, 1, 15, 3)"},
		{"2x3x4", "shape=(2, 3, 4)", "channels-last", "rank 3, not 4 or 5"},
		{"3x4", "shape=3x4", "shape=3x4x1", "(3, 4)"},
		{"3x1 strides=(1, 7)", "strides=(1, 7)", "strides=(1, 1)", "(1, 7)"},
		{"3x4 | [1:]", "offset=4", "offset=16", "4"},
		{"3x4", "dtype=float", "dtype=bf16", "float32"},
		{numpy + "3x4", "dtype=float", "dtype=bf16", "float64"},
		{"3x4 | [:, ::2]", "last-stride=2", "last-stride=1", "2"},
		{numpy + "4 | [::-1]", "last-stride=-1", "last-stride=1", "-1"},
		{"()", "shape=()", "last-stride=1", "a tensor without dims"},
		{"4x8 | [:, 2:]", "aligned=8", "aligned=16", "an offset of 8 bytes"},
		{"4x6", "aligned=8", "aligned=16", "a stride of 24 bytes in dim 0"},
		{"1x6", "aligned=16", "shape=6", "(1, 6)"},
		{numpy + "8 float32 | [1:] | from_numpy", "offset=0", "aligned=8", "an offset of 4 bytes"},
		{"3x1 | expand 3 4", "int32-index", "no-overlap", "overlap along dim 1 of shape (3, 4) with strides (1, 0)"},
		{"2147483647 int8", "int32-index", "shape=1", "(2147483647,)"},
		{"1 | expand 2147483648", "no-copy", "int32-index", "2147483648 elements"},
		{"2 strides=(2147483647,) offset=9", "int32-index", "offset=0", "9"},
		{"2 strides=(2147483648,)", "no-overlap", "int32-index", "an element at a distance of 2147483648 from the first"},
		{numpy + "2x2147483648 | [::-1, 0]", "no-overlap", "int32-index", "an element at a distance of 2147483648 from the first"},
	}
	for _, test := range tests {
		checker := checkText(t, test.chain+" | assert "+test.holds+" "+test.fails)
		findings := checker.Findings()
		if len(findings) != 1 || checker.Totals().Assertions != 2 {
			t.Errorf("%s: %s %s gave %+v", test.chain, test.holds, test.fails, findings)
		} else if f := findings[0]; f.At.Source.Slice(f.At.Span) != test.fails || f.Found != test.found {
			t.Errorf("%s: %s failed with %q, want %s with %q", test.chain, f.Rule, f.Message, test.fails, test.found)
		}
	}
}

func TestAnAssertionSpeaksOfTheStepsSoFar(t *testing.T) {
	findings := checkText(t, "3x4 | assert contiguous | T | assert no-copy max-peak=48 | contiguous | assert contiguous").Findings()
	if len(findings) != 0 {
		t.Errorf("got %+v", findings)
	}
}

func TestTheResponsibleStep(t *testing.T) {
	for chain, want := range map[string]int{
		"3x4 | T | unsqueeze 0 | [:, 1:] | assert contiguous":     1,
		"3x4 | T | T | [:, ::2] | assert contiguous":              3,
		"3x4 | T | clone | assert contiguous":                     1,
		"3x4 order=F | unsqueeze 0 | assert contiguous":           0,
		"3x4 | to float16 | T | assert dtype=float32":             1,
		"3x4 | T | reshape 2 6 | clone | assert shape=6x2":        2,
		"3x4 | clone | T | clone | clone | assert copies=1":       3,
		"3x4 | T | clone | clone | clone | assert max-copied=100": 4,
		"3x4 | T | clone | T | assert max-peak=50":                2,
		"3x4 | T | assert max-peak=10":                            0,
	} {
		findings := checkText(t, chain).Findings()
		if len(findings) != 1 || findings[0].Notes[0].Label != Responsible || findings[0].Notes[0].Step != want {
			t.Errorf("%s: got %+v, want step %d", chain, findings, want)
		}
	}
}

func TestFaultyRulesAreErrors(t *testing.T) {
	for rule, want := range map[string]string{
		"contigous":                    "did you mean contiguous?",
		"assert":                       "there is no rule assert",
		"contiguous=True":              "takes no value",
		"aligned":                      "needs a value",
		"aligned=0":                    "from 1 up",
		"copies=-1":                    "cannot be negative",
		"copies=1.5":                   "not a valid value for copies",
		"shape=(3, 4.5)":               "not a valid value for shape",
		"offset=n":                     "n has no value",
		"dtype=flaot32":                "did you mean float32?",
		"max-peak=4M":                  "is not a size",
		"max-peak=1.5":                 "not a valid value for max-peak",
		"max-peak=9EiB":                "does not fit in 64 bits",
		"max-wasted=0":                 "tlayout inspect",
		"offset=4611686018427387904*4": "does not fit in 64 bits",
	} {
		findings := checkText(t, "3x4 | assert "+rule).Findings()
		if len(findings) != 1 || !findings[0].Error || !strings.Contains(findings[0].Hint.After(findings[0].Message, diag.Flags{}), want) {
			t.Errorf("%s: got %+v, want an error with %q", rule, findings, want)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "4096": 4096, "1_000": 1000, "16B": 16, "2 bytes": 2, "4MiB": 4 << 20, "4 mib": 4 << 20, "4MB": 4e6,
		"1.5GiB": 3 << 29, "0.1KiB": 102, "9223372036854775807": 1<<63 - 1,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "MiB", "-1", "4M", "1.5", "1.2.3KB", "1e3", "4 MiB more"} {
		want := fmt.Sprintf("%q is not a size", text)
		if got, err := ParseSize(text); err == nil || err.Kind != diag.Syntax || err.Message != want {
			t.Errorf("%q is %d, %v; want the syntax error %s", text, got, err, want)
		}
	}
	if got, err := ParseSize("8EiB"); err == nil || err.Kind != diag.Limit || err.Message != "8EiB does not fit in 64 bits" {
		t.Errorf("8EiB is %d, %v; want it to be past the limit", got, err)
	}
}

func TestExactBytesNeverRounds(t *testing.T) {
	for bytes, want := range map[int64]string{
		0: "0 B", 1023: "1023 B", 1024: "1 KiB", 1536: "1.5 KiB", 3 << 29: "1.5 GiB",
		1025: "1025 B (about 1 KiB)", 1280: "1280 B (about 1.2 KiB)", 1<<20 - 1: "1048575 B (about 1 MiB)",
	} {
		if got := exactBytes(dim.Of(bytes)); got != want {
			t.Errorf("%d is written %s, want %s", bytes, got, want)
		}
	}
}

func TestRulesOutsideAChain(t *testing.T) {
	rules, err := ParseRules("shape=3x4 contiguous max-wasted=1KiB")
	if err != nil {
		t.Fatal(err)
	}
	columns := layout.Packed(nil, []dim.Dim{dim.Of(3), dim.Of(4)}, layout.Float32, layout.ColumnMajor(2))
	tensor := ops.Allocate(ops.Torch, columns, columns.Bytes())
	if rules[0].Check(nil, tensor) != nil || rules[1].Check(nil, tensor) == nil {
		t.Error("a 3x4 tensor stored by columns has that shape, and is not contiguous")
	}
	if rules[2].CheckAmount(1024) != nil || rules[2].CheckAmount(1025) == nil {
		t.Error("1KiB allows 1024 bytes and no more")
	}
}
