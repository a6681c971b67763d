package condition

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

// sorted orders the parts of f for reading: short ones first, then by name. One that may divide by zero goes last,
// after the test of its divisor.
func (f formula) sorted() formula {
	for i, part := range f.parts {
		f.parts[i] = part.sorted()
	}
	slices.SortStableFunc(f.parts, compareFormulas)
	return f
}

func compareFormulas(a, b formula) int {
	if a.op == leaf && b.op == leaf {
		return cmp.Or(compareBools(a.mayDivideByZero(), b.mayDivideByZero()), compareForReading(a.literal, b.literal))
	}
	return cmp.Or(a.length()-b.length(), slices.CompareFunc(a.parts, b.parts, compareFormulas))
}

// compareBools puts false before true.
func compareBools(a, b bool) int { return cmp.Compare(solver.TruthOf(a), solver.TruthOf(b)) }

// compareForReading groups literals by the name on their left, as in S != B, S > 1, S < 9, S < T.
func compareForReading(a, b solver.Literal) int {
	return cmp.Or(
		readingPosition(a)-readingPosition(b),
		slices.CompareFunc(poly.AddNames(nil, a.Expr), poly.AddNames(nil, b.Expr), poly.CompareVariables),
		a.Expr.Complexity()-b.Expr.Complexity(),
		cmp.Compare(a.Is, b.Is),
		poly.Compare(b.Expr, a.Expr),
	)
}

// readingPosition gives each name three positions: for == and != with other names, for comparisons with numbers,
// and for bounds by earlier names.
func readingPosition(l solver.Literal) int {
	first, last := poly.NameIndices(l.Expr)
	switch {
	case first == last:
		return 3*first + 1
	case l.Is == solver.NonNegative:
		return 3*last + 2
	}
	return 3 * first
}

func (f formula) mayDivideByZero() bool {
	return slices.ContainsFunc(f.parts, formula.mayDivideByZero) || f.literal.Expr.ContainsFunc(func(v *poly.Variable) bool {
		return v.IsDivision() && !new(solver.State).IsNonZero(v.Divisor)
	})
}

// python returns f as a Python expression to be evaluated where known holds. For clarity, an and inside an or has
// parentheses too.
func (f formula) python(known *solver.State) string {
	if f.op == leaf {
		return comparison(f.literal, known)
	}
	texts := make([]string, len(f.parts))
	for i, part := range f.parts {
		if texts[i] = part.python(known); part.op != leaf {
			texts[i] = "(" + texts[i] + ")"
		} else if slices.ContainsFunc(f.parts[i+1:], formula.mayDivideByZero) {
			// Python short-circuits, so this part may show that a later divisor is not 0.
			if f.op == or {
				part = part.not()
			}
			known = cmp.Or(known.Assume(part.literal), known)
		}
	}
	if f.op == or {
		return cmp.Or(strings.Join(texts, " or "), "False")
	}
	return cmp.Or(strings.Join(texts, " and "), "True")
}

// comparison returns l in Python, with its terms on whichever side reads best.
func comparison(l solver.Literal, known *solver.State) string {
	left, right := splitBySign(l.Expr)
	if v, k, c := poly.AsRemainder(l.Expr); v != nil && known.IsNonZero(v.Divisor) {
		if left, right = v.Remainder(), poly.Of(c).Neg(); k < 0 {
			left, right = poly.Of(c), v.Remainder()
		}
	}
	operator, swapped := " >= ", " <= "
	switch {
	case l.Is == solver.NonZero:
		operator, swapped = " != ", " != "
	case l.Is == solver.Zero, known.Range(l.Expr).Hi == 0 && len(l.Expr.VariableTerms()) == 1:
		operator, swapped = " == ", " == "
	case !readsBetterStrict(left, right):
	case left.IsNumber():
		operator, swapped, left = " > ", " < ", left.Plus(1)
	default:
		operator, swapped, right = " > ", " < ", right.Plus(-1)
	}
	if readsBetterSwapped(left, right, l.Is) {
		left, right, operator = right, left, swapped
	}
	return poly.Format(left, known) + operator + poly.Format(right, known)
}

// splitBySign returns two sums of positive terms whose difference is d.
func splitBySign(d poly.Expr) (left, right poly.Expr) {
	for _, t := range d.Terms() {
		if t.Coef > 0 {
			left = left.Add(t.Vars.Scale(t.Coef))
		} else {
			right = right.Sub(t.Vars.Scale(t.Coef))
		}
	}
	return left, right
}

// readsBetterStrict says whether to write left >= right with > instead. It keeps round numbers, as in T >= 512,
// and otherwise prefers T > 1 and S < T.
func readsBetterStrict(left, right poly.Expr) bool {
	isRound := func(n int64) bool { return n >= 8 && n%2 == 0 }
	switch {
	case right.IsNumber():
		return right.Number() > 0 && !isRound(right.Number())
	case left.IsNumber():
		return !isRound(left.Number()) && left.Number() < solver.MaxFinite
	}
	return right.Constant() > 0
}

// readsBetterSwapped puts a number on the right and the simpler side on the left. In a bound, the name declared
// later goes on the left, as in S <= T, because it is usually an op's argument.
func readsBetterSwapped(left, right poly.Expr, relation solver.Relation) bool {
	leftName, _ := poly.NameIndices(left)
	rightName, _ := poly.NameIndices(right)
	switch {
	case left.IsNumber() || right.IsNumber():
		return left.IsNumber()
	case left.Complexity() != right.Complexity():
		return left.Complexity() > right.Complexity()
	case relation == solver.NonNegative:
		return leftName < rightName
	}
	return leftName > rightName
}
