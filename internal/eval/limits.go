package eval

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

const (
	// maxItems bounds a tuple or list, nested items included, so that doubling one cannot exhaust memory.
	maxItems = 4096
	// maxHandled bounds the total size of all the values that a program evaluates, and so its time and memory.
	maxHandled = 10_000_000
)

func tooManyItems(span diag.Span) error {
	return diag.Errorf(diag.Limit, "a tuple or list has more than %d items", maxItems).At(span)
}

// valueSize is how much there is in a value.
type valueSize struct{ items, textBytes, tensorDims int }

func (b *valueSize) add(v ops.Value) {
	switch v := v.(type) {
	case ops.Str:
		b.textBytes += len(v)
	case global:
		b.textBytes += len(v)
	case *ops.Tensor:
		b.tensorDims += max(v.Rank(), 1)
	case *pieces:
		for _, piece := range v.taken {
			b.add(piece)
		}
	default:
		items, _ := itemsIn(v)
		b.items += len(items)
		for i := 0; i < len(items) && b.items <= maxItems; i++ {
			b.add(items[i])
		}
	}
}

// checkSize tests a value against the limits, and counts it as handled.
func (m *machine) checkSize(v ops.Value, span diag.Span) error {
	const bytesPerItem, itemsPerDim = 16, 4
	var b valueSize
	b.add(v)
	m.handled += b.items + b.textBytes/bytesPerItem + b.tensorDims*itemsPerDim
	switch {
	case b.items > maxItems:
		return tooManyItems(span)
	case b.textBytes > syntax.MaxText:
		return tooMuchText(span)
	case m.handled > maxHandled:
		return diag.Errorf(diag.Limit, "the program handles more than %d items in all", maxHandled).At(span)
	}
	return nil
}

func tooMuchText(span diag.Span) error {
	return diag.Errorf(diag.Limit, "this value holds more than 1 MiB of text").At(span)
}
