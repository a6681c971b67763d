package kernel

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

var kernelCases = []struct {
	framework ops.Framework
	chain     string
	sizes     map[string]int64
}{
	{ops.Torch, "3x4 | T", nil},
	{ops.Torch, "2x3x4", nil},
	{ops.Torch, "5 | [2]", nil},
	{ops.Torch, "1x1 | expand 3 4", nil},
	{ops.Torch, "2x3x4x5 | permute 0 2 3 1 | [1:, ::2]", nil},
	{ops.Torch, "3x1x20 | expand 3 4 20 | unfold 2 5 3", nil},
	{ops.Torch, "65536x65537 | T", nil},
	{ops.Torch, "46340x46340 | T", nil},
	{ops.Torch, "70000x70000 | [:, :2]", nil},
	{ops.NumPy, "3x4x5 | [::-1, :, ::-2]", nil},
	{ops.NumPy, "3x13 uint8 | [:, 1:] | view float32", nil},
	{ops.Torch, "(B, T, H*D) | view B T H D | transpose 1 2", map[string]int64{"B": 2, "T": 5, "H": 3, "D": 4}},
	{ops.Torch, "(B, T, H*D) | view B T H D | transpose 1 2", map[string]int64{"B": 64, "T": 131072, "H": 32, "D": 128}},
	{ops.Torch, "(i, long) | view i H long//H | [:, 1:] | transpose 0 1", map[string]int64{"i": 3, "long": 12, "H": 4}},
	{ops.Torch, "(B, T) | unfold 1 K 3 | transpose 0 2", map[string]int64{"B": 2, "T": 21, "K": 4}},
	{ops.Torch, "(B, (3 - T)//2 + 2*T) | T | [1:] | T | [:, ::2]", map[string]int64{"B": 3, "T": 8}},
	{ops.NumPy, "(B, T) | [::-1, ::-2]", map[string]int64{"B": 3, "T": 7}},
}

func runChain(t *testing.T, framework ops.Framework, chain string, sizes map[string]int64) *graph.Graph {
	t.Helper()
	options := eval.Options{Framework: framework}
	for name, size := range sizes {
		let, err := syntax.ParseLet(&diag.Source{Text: fmt.Sprint(name, "=", size)})
		if err != nil {
			t.Fatal(err)
		}
		options.Lets = append(options.Lets, let)
	}
	return evaltest.Result(t, chain, options)
}

// sampleOffsets returns up to 200 row-major indices, the last among them, and the bytes from element 0 to each.
func sampleOffsets(l layout.Layout) (indices, offsets []int64) {
	count := l.Count().Number()
	for i := count - 1; i >= 0; i -= count/200 + 1 {
		offset, rest := int64(0), i
		for _, a := range slices.Backward(l.Axes) {
			size := a.Size.Number()
			stride := a.Stride.Number()
			offset, rest = offset+rest%size*stride, rest/size
		}
		indices, offsets = append(indices, i), append(offsets, offset)
	}
	return indices, offsets
}

// kernelCall is generated code, arguments to call it with, and the offset that each list of them must give.
type kernelCall struct {
	code      string
	arguments []string
	offsets   []string
}

// kernelCalls writes each case's code with its names open, and takes the offsets from its layout with them bound.
func kernelCalls(t *testing.T, language Language) []kernelCall {
	var calls []kernelCall
	for _, c := range kernelCases {
		g := runChain(t, c.framework, c.chain, nil)
		kernel, err := access.KernelFor(g.Env, g.Final().Tensor)
		if err != nil {
			t.Fatal(err)
		}
		source, err := Write(kernel, language)
		if err != nil {
			t.Fatal(err)
		}
		bound := runChain(t, c.framework, c.chain, c.sizes).Final().Tensor.Layout
		sizes, unit := "", bound.DType.Size()
		for _, name := range kernel.Parameters {
			sizes += fmt.Sprint(", ", c.sizes[name])
		}
		if kernel.InBytes {
			unit = 1
		}
		call := kernelCall{code: strings.Join(source.Lines, "\n")}
		indices, offsets := sampleOffsets(bound)
		for i := range indices {
			call.arguments, call.offsets = append(call.arguments, fmt.Sprint(indices[i], sizes)), append(call.offsets, fmt.Sprint(offsets[i]/unit))
		}
		calls = append(calls, call)
	}
	return calls
}

// compareOffsets takes a program's output, a line for each call.
func compareOffsets(t *testing.T, calls []kernelCall, program *exec.Cmd) {
	output, err := program.CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(lines) != len(calls) {
		t.Fatalf("%v: %s", err, output)
	}
	for i, call := range calls {
		if got := strings.Fields(lines[i]); !slices.Equal(got, call.offsets) {
			t.Errorf("%s\n%s\ngives %v, want %v", kernelCases[i%len(kernelCases)].chain, call.code, got, call.offsets)
		}
	}
}

func TestCompiledKernelsGiveTheOffsets(t *testing.T) {
	compiler, err := exec.LookPath("cc")
	if err != nil {
		t.Skip("there is no C compiler")
	}
	// CUDA's form is C once its qualifier is defined away.
	calls := slices.Concat(kernelCalls(t, C), kernelCalls(t, CUDA))
	var functions, main strings.Builder
	for i, call := range calls {
		renamed := strings.NewReplacer("offset_of", fmt.Sprint("offset_of", i), "floor_", fmt.Sprint("floor", i))
		fmt.Fprintln(&functions, renamed.Replace(call.code))
		for _, arguments := range call.arguments {
			fmt.Fprintf(&main, "show(offset_of%d(%s));\n", i, arguments)
		}
		fmt.Fprintln(&main, `puts("");`)
	}
	binary := filepath.Join(t.TempDir(), "offsets.exe")
	compile := exec.Command(compiler, "-std=c99", "-Wall", "-Werror", "-D__device__=static", "-x", "c", "-o", binary, "-")
	compile.Stdin = strings.NewReader(fmt.Sprintf(
		"#include <stdio.h>\nstatic void show(long long n) { printf(\"%%lld \", n); }\n%s\nint main(void) {\n%s}\n", &functions, &main))
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	compareOffsets(t, calls, exec.Command(binary))
}

// tritonStandIn lets plain Python run the Triton form.
const tritonStandIn = `
import sys, types
tl = sys.modules["triton.language"] = types.SimpleNamespace(int64=int, cast=lambda x, dtype: dtype(x))
sys.modules["triton"] = types.SimpleNamespace(jit=lambda f: f, language=tl)
`

func TestTritonKernelsGiveTheOffsets(t *testing.T) {
	if exec.Command("python3", "-c", "").Run() != nil {
		t.Skip("there is no Python")
	}
	calls, program := kernelCalls(t, Triton), tritonStandIn
	for _, call := range calls {
		program += call.code + "\nprint(offset_of(" + strings.Join(call.arguments, "), offset_of(") + "))\n"
	}
	python := exec.Command("python3", "-")
	python.Stdin = strings.NewReader(program)
	compareOffsets(t, calls, python)
}
