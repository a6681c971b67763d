// Package access computes what it takes to read a layout: the cache lines and GPU sectors that it touches, the
// loop order that suits it, and the index arithmetic that a kernel needs for it. Nothing here is measured.
package access

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Loop is one level of a loop nest.
type Loop struct {
	Size   int64
	Stride int64 // in bytes
}

// reach returns how far the last iteration is from the first.
func (l Loop) reach() int64 { return (l.Size - 1) * l.Stride }

// Pattern is the loop nest that visits a layout's elements in the row-major order of their indices.
// Loops of size 1 are left out, and neighbours are merged where they can be. An empty layout has one loop of size 0.
type Pattern struct {
	Loops  []Loop // outermost first
	Offset int64  // of the first element, in bytes
	Item   int64  // the bytes of one element
}

const readingCost = "the cost of reading a layout"

// PatternOf returns the pattern of a layout. If that has named sizes, the error says which to bind.
func PatternOf(l layout.Layout) (Pattern, error) {
	if err := NeedNumbers(readingCost, slices.Compact(slices.Sorted(slices.Values(namesIn(l)))), l); err != nil {
		return Pattern{}, err
	}
	if err := checkExtent(l); err != nil {
		return Pattern{}, err
	}
	p := Pattern{Offset: l.Offset.Number(), Item: l.DType.Size()}
	if l.Empty(nil) {
		p.Loops = []Loop{{0, p.Item}}
		return p, nil
	}
	for _, a := range merged(l.Axes) {
		p.Loops = append(p.Loops, Loop{a.Size.Number(), a.Stride.Number()})
	}
	return p, nil
}

// NeedNumbers returns an error if the layouts have named sizes. It lists them in the order of declared.
func NeedNumbers(who string, declared []string, layouts ...layout.Layout) error {
	var used []string
	for _, l := range layouts {
		used = append(used, namesIn(l)...)
	}
	if len(used) == 0 {
		return nil
	}
	names := slices.DeleteFunc(slices.Clone(declared), func(name string) bool { return !slices.Contains(used, name) })
	err := diag.Errorf(diag.Unsupported, "%s needs a number for %s", who, strings.Join(names, ", "))
	for i := range names {
		names[i] += "=SIZE"
	}
	return err.With(diag.Set("set each named size to a number", diag.Binding, names...))
}

// checkExtent leaves room to add and subtract any two addresses.
func checkExtent(l layout.Layout) error {
	first, end := l.Extent(nil)
	for _, bytes := range []dim.Dim{first, end, end.Sub(first), l.Bytes()} {
		if bytes.Scale(2).Err() != nil {
			return diag.Errorf(diag.Limit, "the tensor spans 2^62 bytes or more, which is too large to analyse")
		}
	}
	return nil
}

// namesIn lists the named sizes in a layout. They may repeat.
func namesIn(l layout.Layout) []string {
	names := l.Offset.Names()
	for _, a := range l.Axes {
		names = slices.Concat(names, a.Size.Names(), a.Stride.Names())
	}
	return names
}

// merged drops the axes of size 1 and merges each axis that continues the one inside it. The addresses are the same
// whether or not it does, so with named sizes it merges only what matches at every size.
func merged(axes []layout.Axis) []layout.Axis {
	var loops []layout.Axis
	for _, a := range axes {
		last := len(loops) - 1
		switch {
		case dim.Identical(a.Size, dim.Of(1)):
		case last >= 0 && dim.Identical(loops[last].Stride, a.Size.Mul(a.Stride)):
			loops[last] = layout.Axis{Size: loops[last].Size.Mul(a.Size), Stride: a.Stride}
		default:
			loops = append(loops, a)
		}
	}
	return loops
}

// Count returns the number of elements.
func (p Pattern) Count() int64 {
	count := int64(1)
	for _, loop := range p.Loops {
		count *= loop.Size
	}
	return count
}

// Address returns the byte at which the element with this row-major index starts.
func (p Pattern) Address(index int64) int64 {
	address := p.Offset
	for _, loop := range slices.Backward(p.Loops) {
		address += index % loop.Size * loop.Stride
		index /= loop.Size
	}
	return address
}

// from returns the pattern of one pass through loop k and those inside it, starting at address 0.
func (p Pattern) from(k int) Pattern { return Pattern{Loops: p.Loops[k:], Item: p.Item} }

func abs(n int64) int64 { return max(n, -n) }
