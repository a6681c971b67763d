package eval

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// pieces is the result of an op with several outputs, such as split. Each becomes a step when it is first used.
type pieces struct {
	invocation
	count dim.Dim
	taken map[int]ops.Value
}

func (*pieces) TypeName() string { return "tuple" }
func (p *pieces) String() string { return fmt.Sprintf("<%v tensors>", p.count) }

// applyLazily runs an op. If it has several outputs, it only checks the arguments, and returns pieces.
func (m *machine) applyLazily(in invocation) (ops.Value, error) {
	if in.Op.GivesNone {
		_, err := m.apply(in)
		return nil, err
	}
	if in.Op.Outputs == nil {
		return m.apply(in)
	}
	call, err := m.bind(&in)
	if err != nil {
		return nil, err
	}
	count, several, err := in.Op.Outputs(call)
	if err := m.opError(&in, err); err != nil {
		return nil, err
	}
	if !several {
		return m.apply(in)
	}
	return &pieces{in, count, map[int]ops.Value{}}, nil
}

func (m *machine) piece(p *pieces, i int) (ops.Value, error) {
	if count, known := p.count.Int(); known && i < 0 && int64(-i) <= count {
		i += int(count)
	}
	if value, ok := p.taken[i]; ok {
		return value, nil
	}
	in := p.invocation
	in.Args = append(slices.Clip(in.Args), ops.Arg{Keyword: "pick", Value: number(i)})
	in.text = fmt.Sprintf("%s[%d]", in.text, i)
	value, err := m.apply(in)
	p.taken[i] = value
	return value, err
}
