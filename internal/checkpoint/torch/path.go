package torch

import (
	"strconv"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// path leads from the top of a pickle to the value that is being searched. It is spelled only when a tensor needs its
// name, since most values hold none.
type path struct {
	steps  []step
	text   []byte
	starts []int // in text, of the steps that have been spelled
}

// step leads to an item, by its key if that has a short spelling, and otherwise by its position.
type step struct {
	prefix, suffix string
	key            pickle.Value
	keyed          bool
	position       int // negative if there is none
}

func named(name string) step { return step{prefix: name, position: -1} }

func (p *path) push(s step) { p.steps = append(p.steps, s) }

func (p *path) pop() {
	last := len(p.steps) - 1
	if p.steps = p.steps[:last]; last < len(p.starts) {
		p.text, p.starts = p.text[:p.starts[last]], p.starts[:last]
	}
}

// spell joins the steps with dots. The result is valid until the path changes.
func (p *path) spell() []byte {
	for _, s := range p.steps[len(p.starts):] {
		if p.starts = append(p.starts, len(p.text)); len(p.starts) > 1 {
			p.text = append(p.text, '.')
		}
		p.text = append(p.text, s.prefix...)
		if text, isShort := s.key.Label(); s.keyed && isShort {
			p.text = append(p.text, text...)
		} else if s.position >= 0 {
			p.text = strconv.AppendInt(p.text, int64(s.position), 10)
		}
		p.text = append(p.text, s.suffix...)
	}
	return p.text
}

func label(v pickle.Value) string {
	text, _ := v.Label()
	return text
}
