package eval

import (
	"math"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// The last bits of linspace depend on the processor, so its values are not known. But models take a rate for each
// layer from it, and then branch on whether that is above 0. For that, a range is enough.

// ramp is the float values of a storage that linspace made.
type ramp struct {
	first, last float64
	count       int64
}

// noteRamp remembers a new tensor's values if it comes from linspace.
func (m *machine) noteRamp(call *graph.Call, t *ops.Tensor) {
	if call.Op.Name() != "linspace" || t.Framework != ops.Torch || t.DType != layout.Float32 && t.DType != layout.Float64 {
		return
	}
	bound, _ := call.Bind(m.Env) // it has just run
	first, firstKnown := ops.AsFloat(bound.Value("start"))
	last, lastKnown := ops.AsFloat(bound.Value("end"))
	if count, known := t.Count().Int(); firstKnown && lastKnown && known && count > 1 {
		if m.ramps == nil {
			m.ramps = map[*ops.Storage]ramp{}
		}
		m.ramps[t.Storage] = ramp{first, last, count}
	}
}

// floatAt returns what is known of a float element whose exact value is not. position counts in row-major order.
func (m *machine) floatAt(t *ops.Tensor, position int64) Value {
	r, isRamp := m.ramps[t.Storage]
	placed := t.Placed()
	if !isRamp || t.Storage.ID == ops.Unnumbered || m.LastWrite(t.Storage) != 0 || t.Storage.Bytes.Number() != r.count*t.DType.Size() {
		return interp.UnknownFloat
	}
	address := placed.Offset
	for d, i := range placed.IndexAt(position) {
		address = address.Add(placed.Axes[d].Stride.Scale(i))
	}
	bytes, known := address.Int()
	const precision = 1e-6 // several times the rounding of float32
	exact := r.first + (r.last-r.first)*float64(bytes/t.DType.Size())/float64(r.count-1)
	switch slack := precision * max(math.Abs(r.first), math.Abs(r.last)); {
	case !known:
		return interp.UnknownFloat
	case slack == 0 || bytes == 0 && r.first == 0:
		return ops.Float(0)
	default:
		return &roughFloat{exact - slack, exact + slack}
	}
}

// roughFloat is a float that is known only to lie in a range.
type roughFloat struct{ low, high float64 }

func (*roughFloat) TypeName() string { return "float" }
func (*roughFloat) String() string   { return interp.UnknownFloat.String() }

// Class implements interp.Typed.
func (*roughFloat) Class() *interp.Class { return interp.FloatType }

// Plain implements interp.StandIn.
func (*roughFloat) Plain(*interp.Thread) Value { return interp.UnknownFloat }

// Show implements interp.Shown.
func (*roughFloat) Show(th *interp.Thread, _ bool) string { return th.Repr(interp.UnknownFloat) }

// Operate implements interp.HasOperators. An answer is known if it is the same at both ends of the range.
func (r *roughFloat) Operate(th *interp.Thread, op string, left, right Value) (Value, bool) {
	if !interp.IsNumber(left) && !interp.IsNumber(right) || !ops.HasWord("+ - * < <= > >= == !=", op) {
		return nil, false
	}
	at := func(op string, end float64) Value {
		if left == Value(r) {
			return th.Binary(op, ops.Float(end), right)
		}
		return th.Binary(op, left, ops.Float(end))
	}
	low, high := at(op, r.low), at(op, r.high)
	if a, isFloat := low.(ops.Float); isFloat {
		b := high.(ops.Float)
		return &roughFloat{float64(min(a, b)), float64(max(a, b))}, true
	}
	return low, interp.Is[interp.Bool](low) && low == high && at("<", r.low) == at("<", r.high)
}
