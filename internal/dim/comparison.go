package dim

func (p *printer) comparison(l literal) {
	left, right := sides(l.p)
	if v, k, c := p.remainderForm(l.p); v != nil && k == 1 {
		left, right = v.remainder(), Of(c).Neg()
	} else if v != nil {
		left, right = Of(c), v.remainder()
	}
	operator, mirrored := l.operators()
	if l.rel == atLeast {
		if values := p.guard.span(l.p); values.hi == 0 && len(l.p.varying()) == 1 {
			operator, mirrored = " == ", " == "
		} else if readsBetterStrict(left, right) {
			operator, mirrored = " > ", " < "
			if left.p == nil {
				left = left.plus(1)
			} else {
				right = right.plus(-1)
			}
		}
	}
	if readsBetterMirrored(left, right, l.rel) {
		left, right, operator = right, left, mirrored
	}
	p.expression(left)
	p.write(operator)
	p.expression(right)
}

// operators returns the operator of l, and that for its sides swapped.
func (l literal) operators() (operator, mirrored string) {
	switch l.rel {
	case equal:
		return " == ", " == "
	case unequal:
		return " != ", " != "
	}
	return " >= ", " <= "
}

// sides returns two sums of positive terms whose difference is d.
func sides(d Dim) (left, right Dim) {
	for _, t := range d.terms() {
		if t.coef > 0 {
			left = left.Add(t.dim())
		} else {
			right = right.Sub(t.dim())
		}
	}
	return left, right
}

// readsBetterStrict says whether to write left >= right with > instead. It keeps
// round numbers, as in T >= 512, and otherwise prefers T > 1 and S < T.
func readsBetterStrict(left, right Dim) bool {
	isRound := func(n int64) bool { return n >= 8 && n%2 == 0 }
	switch {
	case right.p == nil:
		return right.n > 0 && !isRound(right.n)
	case left.p == nil:
		return !isRound(left.n) && left.n < horizon
	}
	return right.constant() > 0
}

// readsBetterMirrored puts a number on the right and the simpler side on the left.
// A later name is usually an argument, and so the subject of an inequality: S <= T.
func readsBetterMirrored(left, right Dim, rel relation) bool {
	leftName, _ := nameOrders(left)
	rightName, _ := nameOrders(right)
	switch {
	case left.p == nil || right.p == nil:
		return left.p == nil
	case left.weight() != right.weight():
		return left.weight() > right.weight()
	case rel == atLeast:
		return leftName < rightName
	}
	return leftName > rightName
}
