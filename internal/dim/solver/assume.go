package solver

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// maxDeductions stops bounds that would narrow one another by a little at a time, as A < B and B < A do.
const maxDeductions = 200

// Assume returns s with more literals assumed, or nil if it finds a contradiction.
func (s *State) Assume(literals ...Literal) *State {
	next := s.Deduce(literals)
	if next == nil || !s.Budget.Exhausted() && (next.refutedByElimination() || next.refutedByEnumeration()) {
		return nil
	}
	return next
}

// Deduce is a cheaper Assume that does not search for a contradiction, and so finds fewer.
func (s *State) Deduce(literals []Literal) *State {
	d := deduction{State: *s}
	d.Assumed = slices.Concat(s.Assumed, literals)
	s.Budget.Spend(4 * CallCost)
	d.divisions = slices.Clone(s.divisions)
	d.bounds = append(make(bounds, 0, len(s.bounds)+len(literals)), s.bounds...)
	d.bindings = slices.Clone(s.bindings)
	d.facts = slices.Clone(s.facts)
	d.queue = append(make([]Literal, 0, len(literals)+len(s.facts)), literals...)
	for steps := 0; len(d.queue) > 0 && steps < maxDeductions+len(literals) && !s.Budget.Exhausted(); steps++ {
		next := d.queue[0]
		d.queue = d.queue[1:]
		if !d.add(next) {
			return nil
		}
	}
	d.addFacts(d.queue...)
	d.queue = nil
	return &d.State
}

// Implies reports whether l provably holds wherever s does.
func (s *State) Implies(l Literal) bool {
	if truth := s.Check(l); truth != Either {
		return truth == Yes
	}
	return s.Assume(l.Not()) == nil
}

// A deduction is a state under construction. Its methods that return a bool return false on a contradiction.
type deduction struct {
	State
	queue []Literal // true, but not yet added
}

func (d *deduction) add(l Literal) bool {
	if l.Expr.Err() != nil {
		return true
	}
	l = d.reduce(d.Simplify(l))
	if truth := d.CheckSimplified(l); truth != Either {
		return truth == Yes
	}
	if l = d.tighten(l); l.Expr.Err() != nil {
		return true
	}
	if l.Is == NonZero {
		d.addNonZero(l)
		return true
	}
	if v, _ := l.Expr.Linear(); v != nil {
		return d.propagateBounds(l)
	}
	if l.Is == Zero {
		if v, value := d.solveForName(l.Expr); v != nil {
			d.bind(v, value)
			return true
		}
	}
	d.requeue(func(fact Literal) bool {
		if l.Is == Zero {
			_, shortens := d.reduceBy(fact, l)
			return shortens
		}
		return fact.Is == NonZero && (poly.RelativeSign(fact.Expr, l.Expr) != 0 || poly.MayFactor(fact.Expr))
	})
	d.addFacts(l)
	return d.propagateBounds(l)
}

// tighten strengthens l if 0 is at one end of its range: given S <= T, S != T becomes S < T, and S >= T becomes S == T.
func (s *State) tighten(l Literal) Literal {
	values := s.Range(l.Expr)
	switch {
	case l.Is == NonZero && values.Lo == 0:
		return s.tighten(Literal{NonNegative, l.Expr.Plus(-1)})
	case l.Is == NonZero && values.Hi == 0:
		return s.tighten(Literal{NonNegative, poly.Of(-1).Sub(l.Expr)})
	case l.Is == NonNegative && values.Hi == 0:
		return Literal{Zero, l.Expr}.Normalized()
	}
	return l
}

// addNonZero records p != 0. If p is a product, it records that for each factor instead.
func (d *deduction) addNonZero(l Literal) {
	if _, factors := poly.Factor(l.Expr); len(factors) > 1 {
		for _, factor := range factors {
			d.queue = append(d.queue, Literal{NonZero, factor})
		}
		return
	}
	d.requeue(func(fact Literal) bool { return fact.Is == Zero && poly.MayFactor(fact.Expr) })
	d.addFacts(l)
}

func (d *deduction) addFacts(facts ...Literal) {
	d.facts, d.divisions = append(d.facts, facts...), d.divisions[:0]
}

// requeue moves the facts that pass the test back to the queue, because more may now follow from them.
func (d *deduction) requeue(test func(Literal) bool) {
	queued := len(d.queue)
	for _, fact := range d.facts {
		if test(fact) {
			d.queue = append(d.queue, fact)
		}
	}
	if moved := d.queue[queued:]; len(moved) > 0 {
		d.facts = slices.DeleteFunc(d.facts, func(fact Literal) bool { return slices.ContainsFunc(moved, fact.Equal) })
		d.divisions = d.divisions[:0]
	}
}

// reduce shortens l by subtracting multiples of known equations: given B*T == H*D, B*T*C == H*D becomes C == 1.
func (s *State) reduce(l Literal) Literal {
	for _, fact := range s.facts {
		if shorter, ok := s.reduceBy(l, fact); ok {
			return s.reduce(shorter)
		}
	}
	return l
}

func (s *State) reduceBy(l, equation Literal) (Literal, bool) {
	// A result with many more terms hardly ever has the factors that would make it shorter, and they are slow to find.
	most := len(l.Expr.Terms()) + 2
	if equation.Is != Zero || len(equation.Expr.Terms()) >= 2*most || s.Budget.Exhausted() {
		return l, false
	}
	s.Budget.Spend(visitCost * len(l.Expr.Terms()) * len(equation.Expr.Terms()))
	var tried []poly.Monomial
	for _, pivot := range equation.Expr.VariableTerms() {
		for _, t := range l.Expr.VariableTerms() {
			rest, ok := t.Vars.Divide(pivot.Vars)
			if !ok || s.Budget.Exhausted() || slices.ContainsFunc(tried, rest.Equal) {
				continue
			}
			// Scale l by a positive number, so that a multiple of the equation cancels t.
			sign := poly.Of(int64(cmp.Compare(pivot.Coef, 0)))
			scaled, multiple := l.Expr.Mul(sign.Scale(pivot.Coef)), equation.Expr.Mul(rest.Scale(t.Coef).Mul(sign))
			s.Budget.Spend(CallCost + RewriteCost*(len(scaled.Terms())+len(multiple.Terms())))
			difference := scaled.Sub(multiple)
			if len(difference.Terms()) > most {
				continue
			} else if len(difference.Terms()) < len(scaled.Terms())+len(multiple.Terms())-4 {
				tried = append(tried, rest) // each of the many terms that cancel would lead here again
			}
			result := s.cancelFactors(Literal{l.Is, difference}.Normalized())
			if result.Expr.Err() == nil && result.Expr.Complexity() < l.Expr.Complexity() {
				return result, true
			}
		}
	}
	return l, false
}

// solveForName rearranges p == 0 as name == value, for the last declared name that allows it.
func (d *deduction) solveForName(p poly.Expr) (name *poly.Variable, value poly.Expr) {
	for _, t := range slices.Backward(p.VariableTerms()) {
		name = t.Vars[0]
		if len(t.Vars) > 1 || name.IsDivision() || poly.Abs64(t.Coef) != 1 {
			continue
		}
		// The value may contain the name if substituting it again changes nothing: C % H == 0 gives C = H*(C//H).
		value = name.Expr.Sub(p.Scale(t.Coef))
		if value.Err() == nil && poly.Identical(d.replace(value, name, value), value) {
			return name, value
		}
	}
	return nil, poly.Expr{}
}

// bind eliminates v, and queues what was known about v so that it is added again in terms of the value.
// A number must already be known to lie in v's range.
func (d *deduction) bind(v *poly.Variable, value poly.Expr) {
	if !value.IsNumber() {
		d.queue = append(d.queue, d.rangeOf(v).literals(v)...)
	}
	for _, b := range d.bounds {
		if b.v.IsDivision() && !b.v.Equal(v) && b.v.Expr.Contains(v) {
			d.queue = append(d.queue, b.values.literals(b.v)...)
		}
	}
	d.requeue(func(fact Literal) bool { return fact.Expr.Contains(v) })
	kept := d.bindings[:0]
	for _, b := range d.bindings {
		b.value = d.replace(b.value, v, value)
		if b.value.Err() == nil && !poly.Identical(b.value, b.v.Expr) && !b.v.Equal(v) {
			kept = append(kept, b)
		}
	}
	d.bindings = append(kept, binding{v, value})
}

// propagateBounds narrows each term of an equation or a >= by the ranges of the other terms.
func (d *deduction) propagateBounds(l Literal) bool {
	terms := l.Expr.VariableTerms()
	for i, t := range terms {
		allowed := l.rangeOfVariableTerms()
		for j, other := range terms {
			if j != i && allowed != unbounded() {
				allowed = allowed.add(d.rangeOfProduct(other.Coef, other.Vars).neg())
			}
		}
		if !d.narrowTerm(t, allowed) {
			return false
		}
	}
	return true
}

// narrowTerm narrows each variable of t, given that t lies in allowed.
func (d *deduction) narrowTerm(t poly.Term, allowed Interval) bool {
	coef := exactly(t.Coef)
	if t.Coef < 0 {
		coef, allowed = coef.neg(), allowed.neg()
	}
	for i, v := range t.Vars {
		others := coef
		for j, w := range t.Vars {
			if j != i {
				others = others.mul(d.rangeOf(w))
			}
		}
		if others.Lo == 0 && others.Hi > 0 && allowed.excludesZero() {
			others.Lo = 1
		}
		if others.isEmpty() || others.Lo > 0 && !d.narrow(v, allowed.exactDiv(others)) {
			return false
		}
	}
	return true
}

func (d *deduction) narrow(v *poly.Variable, values Interval) bool {
	before := d.rangeOf(v)
	values = values.intersect(before)
	if values.isEmpty() || values == before {
		return !values.isEmpty()
	}
	d.setRange(v, values)
	if v.IsDivision() && d.isPositive(v.Divisor) { // lo <= a//b <= hi means lo*b <= a < (hi + 1)*b
		if values.Lo != -Infinity {
			d.queue = append(d.queue, Literal{NonNegative, v.Numerator.Sub(v.Divisor.Scale(values.Lo))})
		}
		if values.Hi != Infinity {
			d.queue = append(d.queue, Literal{NonNegative, v.Divisor.Scale(values.Hi + 1).Sub(v.Numerator).Plus(-1)})
		}
	}
	if values.isPoint() {
		d.bind(v, poly.Of(values.Lo))
	} else {
		d.requeue(func(fact Literal) bool { return fact.Expr.Contains(v) })
	}
	return true
}
