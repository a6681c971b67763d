package dim

// Env answers comparisons between Dims.
type Env struct {
	names []*variable
	err   error
}

type state struct{}

func (*state) span(Dim) interval { return everything() }

// Name declares or fetches a named size.
func (e *Env) Name(name string) Dim {
	for _, v := range e.names {
		if v.name == name {
			return v.dim()
		}
	}
	e.names = append(e.names, &variable{name: name, order: len(e.names), limits: interval{1, unbounded}})
	return e.Name(name)
}

// Names lists the declared names.
func (e *Env) Names() []string {
	if e == nil {
		return nil
	}
	return nameStrings(e.names)
}

// Err reports a comparison that had no answer.
func (e *Env) Err() error {
	if e == nil {
		return nil
	}
	return e.err
}

func (e *Env) sign(a, b Dim) int64 {
	if a.p == nil && b.p == nil {
		switch {
		case a.n < b.n:
			return -1
		case a.n > b.n:
			return 1
		}
		return 0
	}
	d := a.Sub(b)
	if d.Err() != nil && e != nil {
		e.err = d.Err()
	}
	if t := d.terms(); len(t) > 0 {
		return t[0].coef
	}
	return 0
}

// Eq reports whether a == b.
func (e *Env) Eq(a, b Dim) bool { return e.sign(a, b) == 0 }

// Less reports whether a < b.
func (e *Env) Less(a, b Dim) bool { return e.sign(a, b) < 0 }

// LessEq reports whether a <= b.
func (e *Env) LessEq(a, b Dim) bool { return e.sign(a, b) <= 0 }

// NeedEq is Eq for a requirement.
func (e *Env) NeedEq(a, b Dim) bool { return e.Eq(a, b) }

// NeedLessEq is LessEq for a requirement.
func (e *Env) NeedLessEq(a, b Dim) bool { return e.LessEq(a, b) }

// NeedDivisible reports whether b divides a.
func (e *Env) NeedDivisible(a, b Dim) bool { return e.NeedEq(a.Mod(b), Dim{}) }

// Assumes lists the assumptions made.
func (e *Env) Assumes() []string { return nil }

// Simplify tidies d for display.
func (e *Env) Simplify(d Dim) Dim { return d }
