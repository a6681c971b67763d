package checkpoint

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// tuple is a Python tuple; a list is []any.
type tuple []any

// literalParser reads the Python literals that a .npy header is made of: dicts, lists, tuples,
// strings, integers and booleans, as Python 2 or 3 prints them.
type literalParser struct {
	rest  string
	depth int
}

func parseLiteral(text string) (any, error) {
	p := &literalParser{rest: text}
	value, err := p.value()
	if p.skipSpace(); err == nil && p.rest != "" {
		err = p.unexpected()
	}
	return value, err
}

func (p *literalParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

// accept consumes token if it comes next.
func (p *literalParser) accept(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *literalParser) unexpected() error {
	if p.rest == "" {
		return errors.New("it ends early")
	}
	return fmt.Errorf("unexpected %.16q", p.rest)
}

func (p *literalParser) value() (any, error) {
	switch {
	case p.accept("{"):
		dict := map[string]any{}
		return dict, p.separated("}", func() error { return p.entry(dict) })
	case p.accept("["):
		return p.items("]")
	case p.accept("("):
		inside := p.rest
		items, err := p.items(")")
		inside = strings.TrimSuffix(inside[:len(inside)-len(p.rest)], ")")
		if len(items) == 1 && !strings.HasSuffix(strings.TrimSpace(inside), ",") {
			return items[0], err // without a comma, parentheses make no tuple
		}
		return tuple(items), err
	case p.accept("True"):
		return true, nil
	case p.accept("False"):
		return false, nil
	case p.accept("None"):
		return nil, nil
	}
	if number := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "-0123456789"))]; number != "" {
		return p.integer(number)
	}
	return p.string()
}

func (p *literalParser) separated(closer string, item func() error) error {
	if p.depth++; p.depth > maxNPYNesting {
		return fmt.Errorf("it is nested deeper than the limit of %d", maxNPYNesting)
	}
	for !p.accept(closer) {
		if err := item(); err != nil {
			return err
		}
		if !p.accept(",") && !strings.HasPrefix(p.rest, closer) {
			return p.unexpected()
		}
	}
	p.depth--
	return nil
}

func (p *literalParser) items(closer string) ([]any, error) {
	var items []any
	err := p.separated(closer, func() error {
		item, err := p.value()
		items = append(items, item)
		return err
	})
	return items, err
}

func (p *literalParser) entry(dict map[string]any) error {
	key, err := p.string()
	if err != nil {
		return err
	}
	if !p.accept(":") {
		return p.unexpected()
	}
	dict[key], err = p.value()
	return err
}

func (p *literalParser) integer(digits string) (int64, error) {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%.30s is not a 64-bit integer", digits)
	}
	p.rest = strings.TrimPrefix(p.rest[len(digits):], "L")
	return n, nil
}

// string leaves escapes as they are: only the names of fields have any, and those are not used.
func (p *literalParser) string() (string, error) {
	p.skipSpace()
	text := strings.TrimLeft(p.rest, "ub")
	if text == "" || text[0] != '\'' && text[0] != '"' {
		return "", p.unexpected()
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			p.rest = text[i+1:]
			return text[1:i], nil
		}
	}
	return "", errors.New("a string does not end")
}
