package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// pieces is the result of an op with several outputs, such as split. Each becomes a step when it is first used.
type pieces struct {
	invocation
	input *tensor
	count dim.Dim
	taken map[int]Value
	steps int // how many there were when the op was called
}

func (m *machine) newPieces(in *invocation, input *tensor, count dim.Dim) Value {
	if in.Op.Copies == ops.Computes { // it runs now, even if no piece ever becomes a step
		m.readOperands(in)
	}
	return &pieces{*in, input, count, map[int]Value{}, len(m.Steps)}
}

func (m *machine) readOperands(in *invocation) {
	for _, arg := range in.Args {
		m.Escape(arg.Value, graph.ValuesRead)
	}
}

func (p *pieces) TypeName() string { return p.Class().Name }
func (p *pieces) String() string   { return fmt.Sprintf("<%v tensors>", p.count) }

// Class implements interp.Typed.
func (p *pieces) Class() *interp.Class {
	if p.Op.Framework == ops.NumPy && strings.HasSuffix(p.Op.Name(), "split") {
		return interp.ListType
	}
	if len(p.fields()) > 0 {
		return namedOutputs
	}
	return interp.TupleType
}

// namedOutputs stands for the class that each op with named outputs has.
var namedOutputs = &interp.Class{Name: "tuple", Bases: []*interp.Class{interp.TupleType}, IsAbstract: true}

// fields returns the names of the outputs, if they have any.
func (p *pieces) fields() []string {
	if p.Op.Copies != ops.Computes {
		return nil
	} else if names := p.Op.OutputNames(); names != nil {
		return names
	}
	return []string{"values", "indices"}
}

// Len implements interp.Sized.
func (p *pieces) Len(*interp.Thread) dim.Dim { return p.count }

// Show implements interp.Shown.
func (p *pieces) Show(th *interp.Thread, _ bool) string {
	if p.Op.Copies == ops.Computes || p.Op.Framework == ops.NumPy || !p.count.IsNumber() { // those print in forms of their own
		hostOf(th).readOperands(&p.invocation)
		return th.Placeholder(p.String(), th.NewData("a tensor's values"))
	}
	return th.Repr(p.Plain(th))
}

// Attr implements interp.HasAttrs.
func (p *pieces) Attr(th *interp.Thread, name string) (Value, bool) {
	if i := slices.Index(p.fields(), name); i >= 0 {
		return p.at(th, i), true
	}
	if _, isMethod := th.Lookup(p.Class().MRO(), name); isMethod && p.Class() == interp.ListType && !strings.HasPrefix(name, "__") {
		p.refuseEdit(th)
	}
	return nil, false
}

// Plain implements interp.StandIn.
func (p *pieces) Plain(th *interp.Thread) Value { return interp.Tuple(th.Items(p)) }

// Iterate implements interp.Iterable.
func (p *pieces) Iterate(th *interp.Thread) interp.Next {
	count := th.GoInt(p.count)
	return th.Counting(func() int { return count }, func(i int) Value { return p.at(th, i) })
}

// Unpack implements interp.Unpackable.
func (p *pieces) Unpack(th *interp.Thread, count int) []Value {
	if !th.Env.NeedEq(p.count, dim.Of(int64(count))) {
		th.Raise(interp.ValueError, "cannot unpack %v tensors into %s", p.count, diag.Count(count, "name"))
	}
	p.count = dim.Of(int64(count))
	return th.Items(p)
}

// Index implements interp.Indexable.
func (p *pieces) Index(th *interp.Thread, index Value) Value {
	if !interp.Is[interp.Int](index) {
		return th.Index(p.Plain(th), index)
	}
	return p.at(th, th.GoInt(index))
}

// SetIndex implements interp.HasSetIndex.
func (p *pieces) SetIndex(th *interp.Thread, _, _ Value) {
	if p.Class() == interp.ListType {
		p.refuseEdit(th)
	}
	th.Raise(interp.TypeError, "the items of a tuple cannot be assigned")
}

func (p *pieces) refuseEdit(th *interp.Thread) {
	th.Refuse("tlayout cannot use the pieces of %s as a list here; put list(…) around them", p.Op.Called())
}

// Operate implements interp.HasOperators, for NumPy's pieces, which are a list.
func (p *pieces) Operate(th *interp.Thread, op string, left, right Value) (Value, bool) {
	if op != "+" || p.Op.Framework != ops.NumPy || !interp.Is[*interp.List](left) && !interp.Is[*interp.List](right) {
		return nil, false
	}
	return th.NewList(slices.Concat(th.Items(left), th.Items(right))), true
}

func (p *pieces) at(th *interp.Thread, i int) Value {
	m := hostOf(th)
	if count, known := p.count.Int(); known && i < 0 && int64(-i) <= count {
		i += int(count)
	}
	if value, ok := p.taken[i]; ok {
		return value
	}
	in := p.invocation
	in.Later = len(p.taken) > 0
	in.Args = append(slices.Clip(in.Args), ops.Arg{Keyword: "pick", Value: interp.IntOf(i)})
	in.Text = fmt.Sprintf("%s[%d]", in.Text, i)
	var fault *diag.Error
	if len(graph.InputsOf(in.Args)) > 0 && p.Text != "" { // the user's own op, even if the library takes the piece
		m.outsideLayer(func() { fault = m.apply(&in) })
	} else {
		fault = m.apply(&in)
	}
	if fault != nil {
		m.stopAt(&in, fault)
	}
	if p.input != nil {
		if input := p.input.now(); input.Step != ops.Unnumbered && in.Tensor.Storage != input.Storage && m.LastWrite(input.Storage) >= p.steps {
			m.forget(in.Tensor) // its values are those from before the write
		}
	}
	p.Data, p.taken[i] = in.Data, m.wrapResult(in.Result, &in.Call, p.input)
	th.OnRewind(func() { delete(p.taken, i) })
	return p.taken[i]
}
