package eval

import (
	"slices"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// torchSize is a torch.Size: a tuple that prints its type, and passes it on to its slices and sums.
type torchSize []ops.Value

func (torchSize) TypeName() string { return "Size" }
func (s torchSize) String() string { return "torch.Size(" + ops.Repr(ops.List(s)) + ")" }

// asTorchSize makes a tuple of integers a torch.Size. Other values stay as they are.
func asTorchSize(v ops.Value) ops.Value {
	tuple, isTuple := forOps(v).(ops.Tuple)
	if _, areSizes := ops.Sizes(tuple); isTuple && areSizes {
		return torchSize(tuple)
	}
	return v
}

// itemsIn returns the items of a tuple, a list or a torch.Size.
func itemsIn(v ops.Value) ([]ops.Value, bool) {
	if size, ok := v.(torchSize); ok {
		return size, true
	}
	return ops.Items(v)
}

// forOps returns a value without the types that only this package tells apart: torchSize and numpyNumber.
func forOps(v ops.Value) ops.Value {
	items, ok := itemsIn(v)
	if !ok || !hasOwnType(v) {
		return plain(v)
	}
	return sequence(each.Map(items, forOps), ops.Is[ops.List](v))
}

func hasOwnType(v ops.Value) bool {
	items, _ := ops.Items(v)
	return ops.Is[torchSize](v) || ops.Is[numpyNumber](v) || slices.ContainsFunc(items, hasOwnType)
}

func isTensor(v ops.Value) bool { return ops.Is[*ops.Tensor](v) }

func isContainer(v ops.Value) bool {
	_, ok := itemsIn(v)
	return ok
}

func number(n int) dim.Dim { return dim.Of(int64(n)) }

const leastBoxed, mostBoxed = -8, 32

// smallIntegers are boxed once, as Python's are, because most arguments are among them.
var smallIntegers = sync.OnceValue(func() []ops.Value {
	boxed := make([]ops.Value, mostBoxed-leastBoxed+1)
	for i := range boxed {
		boxed[i] = number(leastBoxed + i)
	}
	return boxed
})

func integer(n int64) ops.Value {
	if leastBoxed <= n && n <= mostBoxed {
		return smallIntegers()[n-leastBoxed]
	}
	return dim.Of(n)
}

// asInteger takes True and False as 1 and 0, as Python does.
func asInteger(v ops.Value) (dim.Dim, bool) {
	size, isSize := plain(v).(dim.Dim)
	if v == ops.Bool(true) {
		size = number(1)
	}
	return size, isSize || ops.Is[ops.Bool](v)
}

func plainInt(v ops.Value, span diag.Span) (int, error) {
	size, ok := asInteger(v)
	if !ok {
		return 0, diag.Errorf(diag.Syntax, "this needs an integer, not %s", quote(v)).At(span)
	}
	n, known := size.Int()
	if err := size.Err(); err != nil {
		return 0, graph.BeyondLimit(err, span)
	} else if !known {
		return 0, diag.Errorf(diag.Unsupported, "this needs a number, not %v", size).With(diag.Bind("bind " + size.Names()[0])).At(span)
	}
	return int(n), nil
}
