package solver

// A Budget is how many steps of reasoning are left. Once it is exhausted, states stop searching for what follows from
// their literals: they conclude less, but nothing false. A nil Budget has no limit.
type Budget int

// What work costs, so that a step takes about as long whatever it is spent on: some 25 ns.
const (
	visitCost      = 2  // to look at a variable or a fact
	RewriteCost    = 12 // to build a polynomial, for each variable in it
	CallCost       = 32 // to build a small one
	entriesPerStep = 4  // of a linear system
)

// Spend takes steps from b.
func (b *Budget) Spend(steps int) {
	if b != nil {
		*b -= Budget(steps)
	}
}

// Exhausted reports whether no steps are left.
func (b *Budget) Exhausted() bool { return b != nil && *b <= 0 }
