package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

// Mutated text seldom spells an op's name, so FuzzCalls reads its bytes as choices among the rows of the op table
// and among awkward arguments.

var (
	fuzzSources = []string{
		"2x3x4", "3x4 | T", "4x4", "6", "()", "0x3", "1x1", "2x3x4x4", "2x1x4x6 | [..., ::2]", "3x4 strides=(0, 1)", "2x3 int64",
		"2x3 bool", "2x4 complex64", "4x2 uint8 offset=1", "BxTxC", "(B, 2*H, 4)", "4294967296x1073741824 int8", "1x2x2x2x2 float16",
	}
	fuzzArguments = []string{
		"0", "1", "2", "3", "4", "-1", "-2", "-5", "6", "12", "64", "9223372036854775807", "-9223372036854775808", "4294967296",
		"0.5", "1e308", "None", "True", "False", "...", "()", "[]", "(0,)", "(1, 0)", "(2, 2)", "(-1, 2)", "(0, 0)", "[1, 2, 0]",
		"(1, 1, 1, 1)", "[[0, 1], [1, 0]]", "[True, False]", "x", "y", "y[0]", "x > 0", "[x, y]", "[x, x]", "x.shape", "y.dtype", "B", "T-1",
		"''", "'F'", "'K'", "'cpu'", "'reflect'", "'int8'", "'a b -> b a'", "'... a -> (a ...)'", "'ij,jk'", "'...i,...i->i'",
	}
	keyword   = regexp.MustCompile(`\w+=`)
	pythonUse = regexp.MustCompile(`[\w.]+\(|x\.\w+$`)
)

type choices []byte

// below returns the next choice, and 0 once there are none.
func (c *choices) below(n int) int {
	choice := 0
	for reach := 1; reach < n && len(*c) > 0; reach *= 256 {
		choice, *c = choice*256+int((*c)[0]), (*c)[1:]
	}
	return choice % n
}

func pick[T any](c *choices, from []T) T { return from[c.below(len(from))] }

func (c *choices) arguments(op *ops.Op) string {
	var arguments []string
	for range c.below(4) {
		arguments = append(arguments, pick(c, fuzzArguments))
	}
	if keywords := keyword.FindAllString(op.Usage(), -1); keywords != nil {
		for range c.below(3) {
			arguments = append(arguments, pick(c, keywords)+pick(c, fuzzArguments))
		}
	}
	return strings.Join(arguments, ", ")
}

// statement writes a call of the op, or an operator, that assigns to x.
func (c *choices) statement(op *ops.Op) string {
	uses := pythonUse.FindAllString(op.Python(), -1)
	if uses == nil {
		forms := []string{"x = x[%s, %s]", "x[%s] = %s", "x = (x + %s) @ %s", "x *= %s; y = x < %s"}
		return fmt.Sprintf(pick(c, forms), pick(c, fuzzArguments), pick(c, fuzzArguments))
	}
	switch use := pick(c, uses); {
	case !strings.HasSuffix(use, "("):
		return "x = " + use
	case strings.HasPrefix(use, "nn."):
		return "x = " + use + c.arguments(op) + ")(x)"
	case !strings.HasPrefix(use, "x.") && op.InChains():
		return "x = " + use + "x, " + c.arguments(op) + ")"
	default:
		return "x = " + use + c.arguments(op) + ")"
	}
}

func FuzzCalls(f *testing.F) {
	tables := map[bool][]*ops.Op{}
	for _, op := range catalog.All() {
		tables[op.Framework == ops.NumPy] = append(tables[op.Framework == ops.NumPy], op)
	}
	random := rand.NewChaCha8([32]byte{})
	for i := range 300 {
		data := make([]byte, 4+i%12)
		_, _ = random.Read(data) // it cannot fail
		f.Add(data, i%5 == 0, i%7 < 3)
	}
	f.Fuzz(func(t *testing.T, data []byte, numpy, asChain bool) {
		c := choices(data)
		x, y := pick(&c, fuzzSources), pick(&c, fuzzSources)
		chain, program := x, ""
		for steps := 0; len(c) > 0 && steps < 6; steps++ {
			if op := pick(&c, tables[numpy]); asChain {
				chain += " | " + op.Name() + " " + c.arguments(op)
			} else {
				program += c.statement(op) + "\n"
			}
		}
		t.Logf("x=%s y=%s\n%s\n%s", x, y, chain, program)
		if asChain {
			explainEveryWay(t, chain, frameworkFlag(numpy))
		} else {
			explainEveryWay(t, program, frameworkFlag(numpy), "--let=x="+x, "--let=y="+y)
		}
	})
}
