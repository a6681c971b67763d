package solver

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// The limits of the search for a contradiction. Beyond them, the state counts as possible.
const (
	maxRows         = 120 // inequalities at any stage of an elimination
	maxEliminations = 40  // systems tried for one state
)

// refutedByElimination treats the facts as a linear system with one unknown for each monomial, and reports whether
// that has no solution.
func (s *State) refutedByElimination() bool {
	var divisions []*poly.Variable
	sums := 0
	for _, fact := range s.facts {
		divisions = poly.AddDivisions(divisions, fact.Expr)
		if fact.Is != NonZero && len(fact.Expr.VariableTerms()) > 1 {
			sums++
		}
	}
	if len(divisions) == 0 && sums < 2 {
		return false
	}
	var nonnegative, nonzero []poly.Expr
	for _, fact := range s.facts {
		switch fact.Is {
		case NonZero:
			nonzero = append(nonzero, fact.Expr)
		case Zero:
			nonnegative = append(nonnegative, fact.Expr, fact.Expr.Neg())
		case NonNegative:
			nonnegative = append(nonnegative, fact.Expr)
		}
	}
	for _, v := range divisions {
		if s.isPositive(v.Divisor) { // 0 <= remainder < divisor
			remainder := s.Substitute(v.Remainder())
			nonnegative = append(nonnegative, remainder, s.Substitute(v.Divisor).Sub(remainder).Plus(-1))
			if len(divisions) > 1 && slices.ContainsFunc(s.facts, func(fact Literal) bool { return fact.makesExact(v) }) {
				nonnegative = append(nonnegative, remainder.Neg())
			}
		}
	}
	system := linearSystem{state: s, triesLeft: maxEliminations}
	return system.isInfeasible(nonnegative, nonzero)
}

// makesExact reports whether l implies that the division v has no remainder, as B*T % 4 == 0 does for B*T//2.
func (l Literal) makesExact(v *poly.Variable) bool {
	if l.Is != Zero {
		return false
	}
	exact, _, c := poly.AsRemainder(l.Expr)
	if exact == nil || c != 0 {
		return false
	}
	factor, ok := poly.DivideExactly(v.Numerator, exact.Numerator)
	if ok {
		_, ok = poly.DivideExactly(factor.Mul(exact.Divisor), v.Divisor)
	}
	return ok
}

// A row says that a sum is at least 0. It holds the constant, then a coefficient for each column.
type row []int64

type linearSystem struct {
	state     *State
	columns   []poly.Monomial
	triesLeft int
}

func (sys *linearSystem) isInfeasible(nonnegative, nonzero []poly.Expr) bool {
	for _, d := range nonnegative {
		for _, t := range d.VariableTerms() {
			if !slices.ContainsFunc(sys.columns, t.Vars.Equal) {
				sys.columns = append(sys.columns, t.Vars)
			}
		}
	}
	rows := sys.columnBounds()
	for _, d := range nonnegative {
		rows = sys.appendMultiples(sys.appendRow(rows, d), d)
	}
	// d != 0 is a choice between d > 0 and d < 0.
	var choices [][]row
	for _, d := range nonzero {
		if choice := sys.appendRow(sys.appendRow(nil, d.Plus(-1)), poly.Of(-1).Sub(d)); len(choice) == 2 {
			choices = append(choices, choice)
		}
	}
	return sys.isEveryChoiceInfeasible(rows, choices)
}

// appendRow appends d >= 0, if every monomial of d has a column.
func (sys *linearSystem) appendRow(rows []row, d poly.Expr) []row {
	if d.Err() != nil {
		return rows
	}
	sys.state.Budget.Spend(visitCost * len(sys.columns) * len(d.Terms()))
	r := make(row, len(sys.columns)+1)
	r[0] = d.Constant()
	for _, t := range d.VariableTerms() {
		i := slices.IndexFunc(sys.columns, t.Vars.Equal)
		if i < 0 {
			return rows
		}
		r[i+1] = t.Coef
	}
	return append(rows, r)
}

// appendMultiples appends d >= 0 multiplied by sizes: W >= H gives W*H >= H*H.
func (sys *linearSystem) appendMultiples(rows []row, d poly.Expr) []row {
	terms := d.VariableTerms()
	if len(terms) < 2 {
		return rows
	}
	for _, column := range sys.columns {
		if factor, ok := column.Divide(terms[0].Vars); ok && len(factor) > 0 && sys.state.rangeOfProduct(1, factor).Lo >= 0 {
			rows = sys.appendRow(rows, d.Mul(factor.Scale(1)))
		}
	}
	return rows
}

// columnBounds bounds each column by numbers, and by multiples of the columns that divide it.
func (sys *linearSystem) columnBounds() (rows []row) {
	// bound says that sign*(entry i - factor*entry j) is at least 0.
	bound := func(i, j int, sign, factor int64) {
		if poly.Abs64(factor) != Infinity {
			r := make(row, len(sys.columns)+1)
			r[i], r[j] = sign, -sign*factor
			rows = append(rows, r)
		}
	}
	between := func(i, j int, factor Interval) {
		bound(i, j, 1, factor.Lo)
		bound(i, j, -1, factor.Hi)
	}
	for i, m := range sys.columns {
		between(i+1, 0, sys.state.rangeOfProduct(1, m))
		for j, part := range sys.columns {
			if rest, ok := m.Divide(part); ok && i != j && sys.state.rangeOfProduct(1, part).Lo >= 0 {
				between(i+1, j+1, sys.state.rangeOfProduct(1, rest))
			}
		}
	}
	return rows
}

func (sys *linearSystem) isEveryChoiceInfeasible(rows []row, choices [][]row) bool {
	if sys.triesLeft == 0 {
		return false
	}
	sys.triesLeft--
	return sys.eliminate(slices.Clone(rows)) || len(choices) > 0 &&
		sys.isEveryChoiceInfeasible(append(rows, choices[0][0]), choices[1:]) &&
		sys.isEveryChoiceInfeasible(append(rows, choices[0][1]), choices[1:])
}

// eliminate is Fourier–Motzkin elimination, rounded to integers at each step. It reports whether that reaches a
// contradiction, such as -1 >= 0. It reorders rows.
func (sys *linearSystem) eliminate(rows []row) bool {
	var positive, negative []row
	for len(rows) <= maxRows {
		sys.state.Budget.Spend(len(rows) * len(sys.columns) / entriesPerStep)
		column := cheapestColumn(rows)
		if column < 0 {
			return slices.ContainsFunc(rows, func(r row) bool { return r[0] < 0 })
		}
		all := rows
		positive, negative, rows = positive[:0], negative[:0], rows[:0]
		for _, r := range all {
			switch {
			case r[column] > 0:
				positive = append(positive, r)
			case r[column] < 0:
				negative = append(negative, r)
			default:
				rows = append(rows, r)
			}
		}
		for _, r := range positive {
			for _, opposite := range negative {
				if len(rows) <= maxRows {
					sys.state.Budget.Spend(visitCost + (2*len(r)+len(rows))/entriesPerStep)
					rows = addOrTighten(rows, cancelColumn(r, opposite, column))
				}
			}
		}
	}
	return false
}

// cheapestColumn returns the column whose elimination makes the fewest rows, or -1 if all are zero. It prefers
// columns whose coefficients are ±1, because eliminating those is exact over the integers.
func cheapestColumn(rows []row) int {
	const roundingPenalty = 40
	best, bestCost := -1, 0
	for column := 1; len(rows) > 0 && column < len(rows[0]); column++ {
		var positive, negative, penalty int
		for _, r := range rows {
			if r[column] > 0 {
				positive++
			} else if r[column] < 0 {
				negative++
			}
			if poly.Abs64(r[column]) > 1 {
				penalty = roundingPenalty
			}
		}
		if cost := positive*negative + penalty; positive+negative > 0 && (best < 0 || cost < bestCost) {
			if best, bestCost = column, cost; cost == 0 {
				break
			}
		}
	}
	return best
}

// cancelColumn adds multiples of two rows so that a column becomes 0. It returns nil on overflow.
func cancelColumn(positive, negative row, column int) row {
	sum := make(row, len(positive))
	var g int64
	for i := range sum {
		if positive[i] == 0 && negative[i] == 0 {
			continue
		}
		entry, ok := poly.Of(negative[i]).Scale(positive[column]).Sub(poly.Of(positive[i]).Scale(negative[column])).Int()
		if !ok {
			return nil
		}
		if sum[i] = entry; i > 0 && g != 1 {
			g = poly.GCD64(g, entry)
		}
	}
	for i := 0; g > 1 && i < len(sum); i++ {
		sum[i] = poly.FloorDiv64(sum[i], g)
	}
	return sum
}

// addOrTighten adds r to rows. Of two rows that differ only in the constant, it keeps the stronger.
func addOrTighten(rows []row, r row) []row {
	if r == nil {
		return rows
	}
	// Most entries are 0, so one that is not tells most rows apart.
	telling := slices.IndexFunc(r[1:], func(entry int64) bool { return entry != 0 }) + 1
	for i, earlier := range rows {
		if (telling == 0 || earlier[telling] == r[telling]) && slices.Equal(earlier[1:], r[1:]) {
			if r[0] < earlier[0] {
				rows[i] = r
			}
			return rows
		}
	}
	return append(rows, r)
}
