package numpy

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// literalParser reads the Python literals that a .npy header is made of: dicts, lists, tuples,
// strings, integers and booleans, as Python 2 or 3 prints them.
type literalParser struct {
	rest  string
	depth int
	err   error // the first failure, which ends every loop
}

func parseLiteral(text string) (pickle.Value, error) {
	p := &literalParser{rest: text}
	value := p.value()
	if p.skipSpace(); p.rest != "" {
		p.unexpected()
	}
	return value, p.err
}

func (p *literalParser) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *literalParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

// accept consumes token if it comes next.
func (p *literalParser) accept(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *literalParser) unexpected() {
	if p.rest == "" {
		p.fail(errors.New("it ends early"))
	} else {
		p.fail(fmt.Errorf("unexpected %.16q", p.rest))
	}
}

func (p *literalParser) value() pickle.Value {
	switch {
	case p.accept("{"):
		dict := &pickle.Dict{}
		p.separated("}", func() { dict.Entries = append(dict.Entries, p.entry()) })
		return dict
	case p.accept("["):
		return p.sequence("]")
	case p.accept("("):
		return p.sequence(")")
	case p.accept("True"):
		return pickle.Bool(true)
	case p.accept("False"):
		return pickle.Bool(false)
	case p.accept("None"):
		return nil
	}
	if rest := strings.TrimLeft(p.rest, "-0123456789"); len(rest) < len(p.rest) {
		return p.integer(p.rest[:len(p.rest)-len(rest)])
	}
	return p.string()
}

// separated calls item up to the closing bracket, and reports whether a comma came after the last one.
func (p *literalParser) separated(closer string, item func()) (comma bool) {
	if p.depth++; p.depth > maxNesting {
		p.fail(fmt.Errorf("it is nested deeper than the limit of %d", maxNesting))
	}
	for p.err == nil && !p.accept(closer) {
		item()
		if comma = p.accept(","); !comma && !strings.HasPrefix(p.rest, closer) {
			p.unexpected()
		}
	}
	p.depth--
	return comma
}

func (p *literalParser) sequence(closer string) pickle.Value {
	s := &pickle.Sequence{Tuple: closer == ")"}
	comma := p.separated(closer, func() { s.Items = append(s.Items, p.value()) })
	if s.Tuple && len(s.Items) == 1 && !comma {
		return s.Items[0] // without a comma, parentheses make no tuple
	}
	return s
}

func (p *literalParser) entry() pickle.Entry {
	key := p.string()
	if !p.accept(":") {
		p.unexpected()
	}
	return pickle.Entry{Key: key, Value: p.value()}
}

func (p *literalParser) integer(digits string) pickle.Int {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		p.fail(fmt.Errorf("%.30s is not a 64-bit integer", digits))
	}
	p.rest = strings.TrimPrefix(p.rest[len(digits):], "L")
	return pickle.Int(n)
}

// string leaves escapes as they are: only the names of fields have any, and those are not used.
func (p *literalParser) string() pickle.String {
	p.skipSpace()
	text := strings.TrimLeft(p.rest, "ub")
	if text == "" || text[0] != '\'' && text[0] != '"' {
		p.unexpected()
		return ""
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			p.rest = text[i+1:]
			return pickle.String(text[1:i])
		}
	}
	p.fail(errors.New("a string does not end"))
	return ""
}
