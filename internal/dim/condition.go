package dim

import "slices"

// A space is all choices of sizes, divided into the paths of an exploration.
type space struct {
	names []*variable
	paths []*state
	work  *int

	table   *table            // built when a condition is first printed
	printed map[string]string // conditions, by their verdicts
}

// Condition is a set of sizes. The zero value is the empty set.
type Condition struct {
	space    *space
	verdicts []Truth // for each path
}

// Never reports whether the condition provably holds at no size.
func (c Condition) Never() bool { return !slices.Contains(c.verdicts, Yes) }

// Always reports whether the condition provably holds at every size that
// matters. It is false if none does.
func (c Condition) Always() bool { return !c.Never() && !slices.Contains(c.verdicts, No) }

// Needs lists, in order, the names that could be 1 but are provably above it
// wherever the property is Yes. A test that sets one of them to 1 misses it.
func (c Condition) Needs() []string {
	if c.Never() {
		return nil
	}
	var needed []*variable
	for _, v := range c.space.names {
		if v.limits.lo <= 1 && c.implies(literal{atLeast, v.self.plus(-2)}) {
			needed = append(needed, v)
		}
	}
	return nameStrings(needed)
}

func (c Condition) implies(l literal) bool {
	for i, path := range c.space.paths {
		if c.verdicts[i] == Yes && !path.implies(l) {
			return false
		}
	}
	return true
}

// String returns the condition in Python, such as "B > 1 and H > 1" or "False".
// It has a value at all sizes: nothing in it can divide by zero.
func (c Condition) String() string {
	switch {
	case c.Never():
		return "False"
	case c.Always():
		return "True"
	}
	if c.space.table == nil {
		c.space.table, c.space.printed = newTable(c.space), map[string]string{}
	}
	key := make([]byte, len(c.verdicts))
	for i, verdict := range c.verdicts {
		key[i] = byte(verdict)
	}
	text, ok := c.space.printed[string(key)]
	if !ok {
		text = c.space.table.shortestFormula(c.verdicts).String()
		c.space.printed[string(key)] = text
	}
	return text
}
