package dim

import "slices"

// The limits of the search for a contradiction. Past them, none is found.
const (
	maxRows         = 120 // inequalities at any stage of an elimination
	maxEliminations = 40  // systems tried for one state
)

// linearlyImpossible looks for a contradiction among the facts, treating each
// monomial as one unknown.
func (s *state) linearlyImpossible() bool {
	var divisions []*variable
	related := 0
	for _, fact := range s.facts {
		divisions = fact.p.appendDivisions(divisions)
		if fact.rel != unequal && len(fact.p.varying()) > 1 {
			related++
		}
	}
	if len(divisions) == 0 && related < 2 {
		return false
	}
	var nonnegative, nonzero []Dim
	for _, fact := range s.facts {
		switch fact.rel {
		case unequal:
			nonzero = append(nonzero, fact.p)
		case equal:
			nonnegative = append(nonnegative, fact.p, fact.p.Neg())
		case atLeast:
			nonnegative = append(nonnegative, fact.p)
		}
	}
	for _, v := range divisions {
		if s.span(v.divisor).lo > 0 {
			remainder := s.substitute(v.remainder())
			nonnegative = append(nonnegative, remainder, s.substitute(v.divisor).Sub(remainder).plus(-1))
			if len(divisions) > 1 && s.dividesByFact(v) {
				nonnegative = append(nonnegative, remainder.Neg())
			}
		}
	}
	system := linearSystem{state: s, tries: maxEliminations}
	return system.impossible(nonnegative, nonzero)
}

// dividesByFact reports whether an equation shows that the division v is exact,
// as B*T % 4 == 0 does for B*T//2.
func (s *state) dividesByFact(v *variable) bool {
	return slices.ContainsFunc(s.facts, func(fact literal) bool {
		if fact.rel != equal {
			return false
		}
		exact, _, c := fact.p.remainderForm()
		if exact == nil || c != 0 {
			return false
		}
		times, ok := divideExactly(v.numerator, exact.numerator)
		if ok {
			_, ok = divideExactly(times.Mul(exact.divisor), v.divisor)
		}
		return ok
	})
}

// A row says that a sum is at least 0. It holds a number, then a coefficient for
// each column.
type row []int64

type linearSystem struct {
	state   *state
	columns []monomial
	tries   int
}

func (sys *linearSystem) impossible(nonnegative, nonzero []Dim) bool {
	for _, d := range nonnegative {
		for _, t := range d.varying() {
			if sys.column(t.vars) < 0 {
				sys.columns = append(sys.columns, t.vars)
			}
		}
	}
	rows := sys.columnRows()
	for _, d := range nonnegative {
		if r, ok := sys.row(d); ok {
			rows = append(rows, r)
		}
		rows = append(rows, sys.multiples(d)...)
	}
	// Each sum that is not 0 is above it or below it.
	var choices [][2]row
	for _, d := range nonzero {
		above, aboveOK := sys.row(d.plus(-1))
		below, belowOK := sys.row(Of(-1).Sub(d))
		if aboveOK && belowOK {
			choices = append(choices, [2]row{above, below})
		}
	}
	return sys.everyChoiceImpossible(rows, choices)
}

func (sys *linearSystem) column(m monomial) int {
	return slices.IndexFunc(sys.columns, func(column monomial) bool { return compareMonomials(m, column) == 0 })
}

// row returns d >= 0, if every monomial of d has a column.
func (sys *linearSystem) row(d Dim) (row, bool) {
	r := make(row, len(sys.columns)+1)
	r[0] = d.constant()
	for _, t := range d.varying() {
		i := sys.column(t.vars)
		if i < 0 {
			return nil, false
		}
		r[i+1] = t.coef
	}
	return r, d.Err() == nil
}

// multiples returns the rows that follow from d >= 0 when it is multiplied by
// a size, as W*H >= H*H does from W >= H.
func (sys *linearSystem) multiples(d Dim) []row {
	terms := d.varying()
	if len(terms) < 2 {
		return nil
	}
	var rows []row
	for _, column := range sys.columns {
		factor, ok := column.over(terms[0].vars)
		if !ok || len(factor) == 0 || sys.state.spanOfTerm(term{1, factor}).lo < 0 {
			continue
		}
		if r, ok := sys.row(d.Mul(monomialDim(1, factor))); ok {
			rows = append(rows, r)
		}
	}
	return rows
}

// columnRows bounds each column, by numbers and by the columns that divide it.
func (sys *linearSystem) columnRows() []row {
	var rows []row
	// bound says that sign*(entry i - factor*entry j) is at least 0.
	bound := func(i, j int, sign, factor int64) {
		if magnitude(factor) != unbounded {
			r := make(row, len(sys.columns)+1)
			r[i], r[j] = sign, -sign*factor
			rows = append(rows, r)
		}
	}
	between := func(i, j int, factor interval) {
		bound(i, j, 1, factor.lo)
		bound(i, j, -1, factor.hi)
	}
	for i, m := range sys.columns {
		between(i+1, 0, sys.state.spanOfTerm(term{1, m}))
		for j, part := range sys.columns {
			if rest, ok := m.over(part); ok && i != j && sys.state.spanOfTerm(term{1, part}).lo >= 0 {
				between(i+1, j+1, sys.state.spanOfTerm(term{1, rest}))
			}
		}
	}
	return rows
}

func (sys *linearSystem) everyChoiceImpossible(rows []row, choices [][2]row) bool {
	if sys.tries == 0 {
		return false
	}
	sys.tries--
	if sys.eliminate(slices.Clone(rows)) {
		return true
	}
	return len(choices) > 0 &&
		sys.everyChoiceImpossible(append(rows, choices[0][0]), choices[1:]) &&
		sys.everyChoiceImpossible(append(rows, choices[0][1]), choices[1:])
}

// eliminate is Fourier–Motzkin elimination, rounded to integers at each step.
// It reports whether that ends in a negative number being at least 0.
func (sys *linearSystem) eliminate(rows []row) bool {
	for len(rows) <= maxRows {
		sys.state.spend(1 + len(rows)/8)
		column := cheapestColumn(rows)
		if column < 0 {
			return slices.ContainsFunc(rows, func(r row) bool { return r[0] < 0 })
		}
		var next []row
		for _, r := range rows {
			if r[column] == 0 {
				next = keepStrongest(next, r)
			}
			if r[column] <= 0 {
				continue
			}
			for _, opposite := range rows {
				if opposite[column] < 0 && len(next) <= maxRows {
					next = keepStrongest(next, combine(r, opposite, column))
				}
			}
		}
		rows = next
	}
	return false
}

// cheapestColumn returns the column whose elimination makes the fewest rows, or -1
// if all are empty. One with no coefficient but ±1 loses nothing to rounding.
func cheapestColumn(rows []row) int {
	const roundingPenalty = 40
	best, bestCost := -1, 0
	for column := 1; len(rows) > 0 && column < len(rows[0]); column++ {
		var above, below, penalty int
		for _, r := range rows {
			if r[column] > 0 {
				above++
			} else if r[column] < 0 {
				below++
			}
			if magnitude(r[column]) > 1 {
				penalty = roundingPenalty
			}
		}
		if cost := above*below + penalty; above+below > 0 && (best < 0 || cost < bestCost) {
			best, bestCost = column, cost
		}
	}
	return best
}

// combine adds the multiples of two rows in which a column cancels. It returns
// nil on overflow.
func combine(above, below row, column int) row {
	sum := make(row, len(above))
	var g int64
	for i := range sum {
		entry, ok := Of(below[i]).Scale(above[column]).Sub(Of(above[i]).Scale(below[column])).Int()
		if !ok {
			return nil
		}
		sum[i] = entry
		if i > 0 {
			g = GCD64(g, entry)
		}
	}
	for i := 0; g > 1 && i < len(sum); i++ {
		sum[i] = FloorDiv64(sum[i], g)
	}
	return sum
}

// keepStrongest adds r to rows, where only the number can differ from an earlier one.
func keepStrongest(rows []row, r row) []row {
	if r == nil || len(rows) > maxRows {
		return rows
	}
	for i, earlier := range rows {
		if slices.Equal(earlier[1:], r[1:]) {
			if r[0] < earlier[0] {
				rows[i] = r
			}
			return rows
		}
	}
	return append(rows, r)
}
