package eval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// table is a tensor with its data spelled out: the byte address of each element, in row-major order.
// The ops below are defined on indices alone and know nothing of strides.
type table struct {
	shape []int
	cells []int64
}

func eachIndex(shape []int, visit func(index []int)) {
	if slices.Contains(shape, 0) {
		return
	}
	for index := make([]int, len(shape)); ; {
		visit(slices.Clone(index))
		d := len(shape) - 1
		for ; d >= 0 && index[d] == shape[d]-1; d-- {
			index[d] = 0
		}
		if d < 0 {
			return
		}
		index[d]++
	}
}

func (t table) gather(shape []int, source func(index []int) []int) table {
	out := table{shape: shape}
	eachIndex(shape, func(index []int) {
		position := 0
		for d, i := range source(index) {
			position = position*t.shape[d] + i
		}
		out.cells = append(out.cells, t.cells[position])
	})
	return out
}

func addressed(l layout.Layout) table {
	t := table{shape: []int{}}
	for _, a := range l.Axes {
		size := a.Size.Number()
		t.shape = append(t.shape, int(size))
	}
	eachIndex(t.shape, func(index []int) {
		address := l.Offset.Number()
		for d, i := range index {
			stride := l.Axes[d].Stride.Number()
			address += int64(i) * stride
		}
		t.cells = append(t.cells, address)
	})
	return t
}

// strided reports whether any strides at all address these cells.
func (t table) strided() bool {
	position, holds := 0, true
	eachIndex(t.shape, func(index []int) {
		want, place := t.cells[0], 1
		for d, i := range slices.Backward(index) {
			if i > 0 {
				want += int64(i) * (t.cells[place] - t.cells[0])
			}
			place *= t.shape[d]
		}
		holds = holds && t.cells[position] == want
		position++
	})
	return holds
}

func tupleText(numbers []int) string {
	if len(numbers) == 0 {
		return "()"
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ") + ",)"
}

func with(numbers []int, d, value int) []int {
	changed := slices.Clone(numbers)
	changed[d] = value
	return changed
}

// definition picks arguments for an op, and returns the stage with its result; or "" if the op does not apply.
type definition func(random *rand.Rand, in table, spell func(torch, numpy string) string) (string, table)

var definitions = map[string]definition{
	"permute": func(random *rand.Rand, in table, spell func(string, string) string) (string, table) {
		order := random.Perm(len(in.shape))
		shape := make([]int, len(order))
		for i, d := range order {
			shape[i] = in.shape[d]
		}
		return spell("permute ", "transpose ") + tupleText(order), in.gather(shape, func(index []int) []int {
			source := make([]int, len(order))
			for i, d := range order {
				source[d] = index[i]
			}
			return source
		})
	},
	"slice": func(random *rand.Rand, in table, spell func(string, string) string) (string, table) {
		d := random.IntN(len(in.shape))
		start, stop, step := random.IntN(in.shape[d]+1), random.IntN(in.shape[d]+3), random.IntN(3)+1
		var kept []int
		for i := start; i < min(stop, in.shape[d]); i += step {
			kept = append(kept, i)
		}
		stage := fmt.Sprintf("[%s%d:%d:%d]", strings.Repeat(":, ", d), start, stop, step)
		return stage, in.gather(with(in.shape, d, len(kept)), func(index []int) []int { return with(index, d, kept[index[d]]) })
	},
	"select": func(random *rand.Rand, in table, _ func(string, string) string) (string, table) {
		d := random.IntN(len(in.shape))
		if in.shape[d] == 0 || len(in.shape) == 1 {
			return "", in
		}
		i := random.IntN(in.shape[d])
		stage := fmt.Sprintf("[%s%d]", strings.Repeat(":, ", d), i-in.shape[d]*random.IntN(2))
		return stage, in.gather(slices.Delete(slices.Clone(in.shape), d, d+1), func(index []int) []int { return slices.Insert(index, d, i) })
	},
	"flip": func(random *rand.Rand, in table, _ func(string, string) string) (string, table) {
		d := random.IntN(len(in.shape))
		return fmt.Sprint("flip ", d), in.gather(in.shape, func(index []int) []int { return with(index, d, in.shape[d]-1-index[d]) })
	},
	"unsqueeze": func(random *rand.Rand, in table, spell func(string, string) string) (string, table) {
		d := random.IntN(len(in.shape) + 1)
		return fmt.Sprint(spell("unsqueeze ", "expand_dims "), d), table{slices.Insert(slices.Clone(in.shape), d, 1), in.cells}
	},
	"expand": func(random *rand.Rand, in table, _ func(string, string) string) (string, table) {
		d := slices.Index(in.shape, 1)
		if d < 0 {
			return "", in
		}
		shape := with(in.shape, d, random.IntN(4))
		return "broadcast_to " + tupleText(shape), in.gather(shape, func(index []int) []int { return with(index, d, 0) })
	},
	"diagonal": func(random *rand.Rand, in table, _ func(string, string) string) (string, table) {
		if len(in.shape) < 2 {
			return "", in
		}
		k := random.IntN(5) - 2
		row, column := max(-k, 0), max(k, 0)
		shape := append(slices.Clone(in.shape[2:]), max(min(in.shape[0]-row, in.shape[1]-column), 0))
		return fmt.Sprint("diagonal ", k), in.gather(shape, func(index []int) []int {
			last := len(index) - 1
			return append([]int{row + index[last], column + index[last]}, index[:last]...)
		})
	},
	"windows": func(random *rand.Rand, in table, spell func(string, string) string) (string, table) {
		d := random.IntN(len(in.shape))
		size := random.IntN(in.shape[d] + 1)
		stage := spell(fmt.Sprintf("unfold %d %d 1", d, size), fmt.Sprintf("sliding_window_view %d axis=%d", size, d))
		return stage, in.gather(append(with(in.shape, d, in.shape[d]-size+1), size), func(index []int) []int {
			last := len(index) - 1
			return with(index[:last], d, index[d]+index[last])
		})
	},
	"tile": func(random *rand.Rand, in table, _ func(string, string) string) (string, table) {
		d := random.IntN(len(in.shape))
		if len(in.cells) == 0 || len(in.cells) > 200 {
			return "", in
		}
		stage := "tile " + tupleText(with(slices.Repeat([]int{1}, len(in.shape)), d, 2))
		return stage, in.gather(with(in.shape, d, 2*in.shape[d]), func(index []int) []int { return with(index, d, index[d]%in.shape[d]) })
	},
	"reshape": func(random *rand.Rand, in table, _ func(string, string) string) (string, table) {
		var shape []int
		rest := len(in.cells)
		for range random.IntN(4) {
			if size := random.IntN(4) + 1; rest%size == 0 {
				shape, rest = append(shape, size), rest/size
			}
		}
		shape = slices.Insert(shape, random.IntN(len(shape)+1), rest)
		return "reshape " + tupleText(shape), table{shape, in.cells}
	},
}

// A view addresses exactly the elements that the op's definition gives, a copy reads exactly those, and reshape
// copies only where no strides could address them.
func TestStepsAddressTheElementsOfTheirDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	names := strings.Fields("permute slice select flip unsqueeze expand diagonal windows tile reshape reshape reshape")
	seen := map[ops.Effect]int{}
	for range 3000 {
		framework := []ops.Framework{ops.Torch, ops.NumPy}[random.IntN(2)]
		spell := func(torch, numpy string) string {
			return map[ops.Framework]string{ops.Torch: torch, ops.NumPy: numpy}[framework]
		}
		explain := func(chain string) *graph.Step {
			g := eval.Explain(&diag.Source{Text: chain}, eval.Options{Framework: framework})
			if g.Failure != nil {
				t.Fatalf("%s: %s: %v", framework, chain, g.Failure)
			}
			return g.Final()
		}
		chain := tupleText([]int{random.IntN(4) + 1, random.IntN(4) + 1, random.IntN(6) + 1}[random.IntN(3):])
		current := addressed(explain(chain).Tensor.Layout)
		for range 5 {
			name := names[random.IntN(len(names))]
			stage, want := definitions[name](random, current, spell)
			if stage == "" {
				continue
			}
			chain += " | " + stage
			step := explain(chain)
			seen[step.Effect]++
			current = addressed(step.Tensor.Layout)
			got := current.cells
			if step.Effect == ops.Copy {
				got = addressed(step.Moves[0].From).cells
			}
			if !slices.Equal(current.shape, want.shape) || !slices.Equal(got, want.cells) {
				t.Fatalf("%s: %s: got %v at %v, want %v at %v", framework, chain, current.shape, got, want.shape, want.cells)
			}
			if name == "reshape" && step.Effect == ops.Copy && want.strided() && !hasRepeats(want.cells) {
				t.Fatalf("%s copies, though strides could address its elements", chain)
			}
		}
	}
	if seen[ops.View] < 5000 || seen[ops.Copy] < 1000 {
		t.Errorf("too few cases of each kind: %v", seen)
	}
}

func hasRepeats(cells []int64) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) < len(cells)
}
