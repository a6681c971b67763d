package analysis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
)

// model is a tensor that really holds arange, and the chain that made it. It knows nothing of strides.
type model struct {
	numpy bool
	chain string
	shape []int
	data  []int
}

func product(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}

func words(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

func indexAt(position int, shape []int) []int {
	index := make([]int, len(shape))
	for d, size := range slices.Backward(shape) {
		index[d], position = position%size, position/size
	}
	return index
}

func positionOf[N int | int64](index []N, shape []int) (position int) {
	for d, size := range shape {
		position = position*size + int(index[d])
	}
	return position
}

func newModel(random *rand.Rand) model {
	m := model{numpy: random.IntN(2) == 0}
	for range 1 + random.IntN(4) {
		m.shape = append(m.shape, []int{1, 2, 2, 3, 4, 6}[random.IntN(6)])
	}
	for i := range product(m.shape) {
		m.data = append(m.data, i)
	}
	m.chain = strings.ReplaceAll(words(m.shape), " ", "x")
	return m
}

func (m model) framework() ops.Framework {
	if m.numpy {
		return ops.NumPy
	}
	return ops.Torch
}

func (m model) either(torch, numpy string) string {
	if m.numpy {
		return numpy
	}
	return torch
}

// gather returns the model of a new shape whose every index holds what the source function points at.
func (m model) gather(stage string, shape []int, source func(index []int) []int) model {
	next := model{m.numpy, m.chain + " | " + stage, shape, make([]int, product(shape))}
	for i := range next.data {
		next.data[i] = m.data[positionOf(source(indexAt(i, shape)), m.shape)]
	}
	return next
}

func (m model) reshaped(shape []int) model {
	return model{m.numpy, m.chain + " | reshape " + words(shape), shape, m.data}
}

// along changes one dim to a size, and reads its index through a function.
func (m model) along(stage string, d, size int, source func(int) int) model {
	shape := slices.Clone(m.shape)
	shape[d] = size
	return m.gather(stage, shape, func(index []int) []int {
		index[d] = source(index[d])
		return index
	})
}

func (m model) step(random *rand.Rand) model {
	d := random.IntN(len(m.shape))
	size := m.shape[d]
	switch random.IntN(12) {
	case 0, 1, 2:
		return m.permuted(random.Perm(len(m.shape)))
	case 3, 4, 5:
		return m.reshaped(randomFactors(random, len(m.data)))
	case 6:
		start, step := random.IntN(size), 1+random.IntN(2)
		stage := fmt.Sprintf("[%s%d::%d]", strings.Repeat(":, ", d), start, step)
		return m.along(stage, d, (size-start+step-1)/step, func(i int) int { return start + i*step })
	case 7:
		return m.along(fmt.Sprint("flip ", d), d, size, func(i int) int { return size - 1 - i })
	case 8:
		return m.along(fmt.Sprint("roll 1 ", d), d, size, func(i int) int { return (i + size - 1) % size })
	case 9:
		counts := slices.Repeat([]int{1}, len(m.shape))
		counts[d] = 2
		return m.along("tile "+words(counts), d, 2*size, func(i int) int { return i % size })
	}
	m.chain += " | " + m.either("contiguous", "copy")
	return m
}

func (m model) permuted(order []int) model {
	shape := make([]int, len(order))
	for i, d := range order {
		shape[i] = m.shape[d]
	}
	return m.gather(m.either("permute ", "transpose ")+words(order), shape, func(index []int) []int {
		source := make([]int, len(order))
		for i, d := range order {
			source[d] = index[i]
		}
		return source
	})
}

func randomFactors(random *rand.Rand, count int) (sizes []int) {
	for range random.IntN(4) {
		if factor := 1 + random.IntN(6); count%factor == 0 {
			sizes, count = append(sizes, factor), count/factor
		}
	}
	return append(sizes, count)
}

func (m model) steps(random *rand.Rand, count int) model {
	for range count {
		m = m.step(random)
	}
	return m
}

// strided reports whether each dim moves through the data by one step, which in PyTorch cannot be negative.
func (m model) strided() bool {
	for d, size := range m.shape {
		apart := product(m.shape[d+1:])
		for i := range m.data {
			if i/apart%size == 0 {
				continue
			}
			if step := m.data[apart] - m.data[0]; m.data[i]-m.data[i-apart] != step || step < 0 && !m.numpy {
				return false
			}
		}
	}
	return true
}
