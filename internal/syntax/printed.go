package syntax

import "slices"

// labelLength returns how many tokens a label such as "strides:" or "stride() =" takes, or 0 if none starts here.
func labelLength(tokens []token, words ...string) int {
	if !tokens[0].isName() || !slices.Contains(words, tokens[0].text) {
		return 0
	}
	n := 1
	if tokens[n].is("(") && tokens[n+1].is(")") {
		n += 2
	}
	if tokens[n].is("=") || tokens[n].is(":") {
		return n + 1
	} else if next := &tokens[n]; next.spaced && next.kind != endToken && !next.separatesStages() || next.opens() {
		return n
	}
	return 0
}

// shapeLabel returns the length of the label in "shape=(4, 5) strides=(1, 4)", or 0. A shape that nothing follows may be
// Python's assignment.
func shapeLabel(tokens []token) int {
	n := labelLength(tokens, "shape", "size", "sizes")
	if n == 0 {
		return 0
	}
	at := n
	if len(tokens) > at+3 && tokens[at].is("torch") && tokens[at+2].is("Size") {
		at += 3
	}
	if !tokens[at].is("(") && !tokens[at].is("[") {
		return 0
	}
	for depth := 0; at < len(tokens)-2; at++ {
		if tokens[at].opens() {
			depth++
		} else if tokens[at].closes() {
			depth--
		}
		if depth > 0 {
			continue
		}
		next := tokens[at+1:]
		if next[0].separatesStages() || next[0].isName() && !isKeyword(&next[0]) || next[0].is(",") && sourceLabel(next[1:]) > 0 {
			return n
		}
		break
	}
	return 0
}

var sourceLabels = [...]string{"stride", "strides", "byte_strides", "offset", "storage_offset", "byte_offset", "dtype"}

func sourceLabel(tokens []token) int { return labelLength(tokens, sourceLabels[:]...) }

// appendSourceArguments reads what follows a chain's shape. It also takes a layout as people print it, as in
// "stride: (1, 4)", or as print(x.shape, x.stride()) does, with no label.
func (p *parser) appendSourceArguments(args []Arg) []Arg {
	for startsValue(p.peek()) {
		if n, label := sourceLabel(p.tokens[p.at:]), p.peek().text; n > 0 {
			p.at += n
			args = append(args, Arg{label, p.expression()})
		} else if p.startsCall() {
			break
		} else if arg := p.argument(); arg.Keyword == "" && Is[*Tuple](arg.Value) && p.tokens[p.at-1].closes() {
			args = append(args, Arg{"strides", arg.Value})
		} else {
			args = append(args, arg)
		}
		p.accept(",")
	}
	return args
}

// startsCall finds view(4, 48) after a source, which needs no | before it.
func (p *parser) startsCall() bool {
	return p.peek().isName() && p.ahead(1).is("(") && !p.ahead(1).spaced
}
