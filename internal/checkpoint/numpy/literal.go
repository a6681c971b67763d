package numpy

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// A literal is one of these, a string, an int64, a bool, or nil for None.
type (
	dict  map[string]any
	list  []any
	tuple []any
)

// literalParser reads the Python literals that a .npy header is made of, as Python 2 or 3 prints them.
type literalParser struct {
	rest   string
	depth  int
	budget *listing.Budget
	err    error // the first failure, which ends every loop
}

func parseLiteral(text string, budget *listing.Budget) (any, error) {
	p := &literalParser{rest: text, budget: budget}
	value := p.value()
	if p.skipSpace(); p.rest != "" {
		p.unexpected()
	}
	return value, p.err
}

func (p *literalParser) fail(err error) { p.err = cmp.Or(p.err, fmt.Errorf("corrupt header: %w", err)) }

func (p *literalParser) skipSpace() {
	for p.rest != "" && (p.rest[0] == ' ' || p.rest[0] == '\t' || p.rest[0] == '\r' || p.rest[0] == '\n') {
		p.rest = p.rest[1:]
	}
}

// accept consumes token if it comes next.
func (p *literalParser) accept(token string) (found bool) {
	if p.skipSpace(); p.rest != "" && p.rest[0] == token[0] {
		p.rest, found = strings.CutPrefix(p.rest, token)
	}
	return found
}

func (p *literalParser) unexpected() {
	if p.rest == "" {
		p.fail(errors.New("it ends early"))
	} else {
		p.fail(fmt.Errorf("unexpected %.16q", p.rest))
	}
}

func (p *literalParser) value() any {
	switch {
	case p.accept("{"):
		entries := dict{}
		p.separated("}", func() {
			key := p.string()
			if !p.accept(":") {
				p.unexpected()
			}
			entries[key] = p.value()
		})
		return entries
	case p.accept("["):
		items, _ := p.items("]")
		return list(items)
	case p.accept("("):
		items, comma := p.items(")")
		if len(items) == 1 && !comma {
			return items[0] // without a comma, parentheses make no tuple
		}
		return tuple(items)
	case p.accept("True"):
		return true
	case p.accept("False"):
		return false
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
		if p.err = p.budget.NumPyValues(1); p.err == nil {
			item()
		}
		if comma = p.accept(","); !comma && !strings.HasPrefix(p.rest, closer) {
			p.unexpected()
		}
	}
	p.depth--
	return comma
}

func (p *literalParser) items(closer string) (items []any, comma bool) {
	items = make([]any, 0, 3) // as many as a field has
	comma = p.separated(closer, func() { items = append(items, p.value()) })
	return items, comma
}

func (p *literalParser) integer(digits string) int64 {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		p.fail(fmt.Errorf("%.30s is not a 64-bit integer", digits))
	}
	p.rest = strings.TrimPrefix(p.rest[len(digits):], "L")
	return n
}

func (p *literalParser) string() string {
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
			return unescape(text[1:i], text[0])
		}
	}
	p.fail(errors.New("a string does not end"))
	return ""
}

// unescape reads the escapes that repr writes. Only the names of fields have any.
func unescape(text string, quote byte) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var characters []rune
	for text != "" {
		character, _, rest, err := strconv.UnquoteChar(text, quote)
		if err != nil { // such as half of a surrogate pair, which UTF-8 cannot hold
			character, rest = '\\', text[1:]
		}
		characters, text = append(characters, character), rest
	}
	return string(characters)
}
