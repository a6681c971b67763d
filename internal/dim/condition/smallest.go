package condition

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
	"github.com/tlayout/tlayout/internal/each"
)

// Assignment gives each name a size, in the order of their declaration.
type Assignment []Size

// Size is the value of one name.
type Size struct {
	Name  string
	Value int64
}

// String returns the sizes as in "B=2 T=2 H=2 D=1".
func (a Assignment) String() string {
	parts := each.Map(a, func(size Size) string { return size.Name + "=" + strconv.FormatInt(size.Value, 10) })
	return strings.Join(parts, " ")
}

// Map returns the sizes by name.
func (a Assignment) Map() map[string]int64 {
	sizes := make(map[string]int64, len(a))
	for _, size := range a {
		sizes[size.Name] = size.Value
	}
	return sizes
}

// Smallest returns sizes at which the condition holds: those with the least product, and among them the least in
// the earlier names. A search that runs out of steps may return larger ones. It reports false if it finds none.
func (c Condition) Smallest() (Assignment, bool) {
	if c.Never() {
		return nil, false
	}
	p := c.partition
	var queue []region // the smallest last
	for i, verdict := range c.verdicts {
		if verdict == solver.Yes {
			queue = append(queue, p.newRegion(p.Paths[i], i))
		}
	}
	slices.SortFunc(queue, largestFirst)
	defer p.startDescribing()()
	spent, mostPerPath := make([]solver.Budget, len(c.verdicts)), p.Budget/3
	for len(queue) > 0 {
		r, before := queue[len(queue)-1], p.Budget
		queue = queue[:len(queue)-1]
		unmet := p.firstUnmet(r.known.Assumed, r.minimum)
		if unmet < 0 {
			return r.minimum, true
		}
		if spent[r.path] > mostPerPath || before.Exhausted() {
			continue
		}
		for _, known := range r.split(r.known.Assumed[unmet]) {
			half := p.newRegion(known, r.path)
			i, _ := slices.BinarySearchFunc(queue, half, largestFirst)
			queue = slices.Insert(queue, i, half)
		}
		spent[r.path] += before - p.Budget
	}
	return nil, false
}

// A region is part of a path, with a lower bound for each name.
type region struct {
	known   *solver.State
	path    int
	minimum Assignment
	product float64 // of the minimum
}

func (p *Partition) newRegion(known *solver.State, path int) region {
	r := region{known: known, path: path, minimum: make(Assignment, len(p.Names)), product: 1}
	for i, v := range p.Names {
		r.minimum[i] = Size{v.Name, known.RangeOfName(v).Lo}
		r.product *= float64(max(r.minimum[i].Value, 1))
	}
	return r
}

func largestFirst(a, b region) int {
	if a.product != b.product {
		return cmp.Compare(b.product, a.product)
	}
	return slices.CompareFunc(b.minimum, a.minimum, func(x, y Size) int { return cmp.Compare(x.Value, y.Value) })
}

// split divides r in two along the first name in l whose size is not yet fixed. It leaves out an impossible half.
func (r region) split(l solver.Literal) []*solver.State {
	const fewSizes = 8
	for _, v := range poly.AddNames(nil, l.Expr) {
		values := r.known.RangeOfName(v)
		if values.Lo >= values.Hi || values.Lo == solver.MaxFinite {
			continue
		}
		cut := values.Lo
		if cut > fewSizes {
			cut += min(values.Lo, (values.Hi-values.Lo)/2)
		}
		lower, upper := solver.Interval{Lo: values.Lo, Hi: cut}, solver.Between(cut+1, values.Hi)
		halves := []*solver.State{r.known.Narrowed(v, lower), r.known.Narrowed(v, upper)}
		return slices.DeleteFunc(halves, func(half *solver.State) bool { return half == nil })
	}
	return nil
}

// firstUnmet returns the index of the first literal that does not hold at the sizes, or -1 if all do.
func (p *Partition) firstUnmet(literals []solver.Literal, sizes Assignment) int {
	size := func(name *poly.Variable) (int64, bool) {
		if i := slices.Index(p.Names, name); i >= 0 {
			return sizes[i].Value, sizes[i].Value <= name.Max
		}
		return 0, false
	}
	return slices.IndexFunc(literals, func(l solver.Literal) bool {
		p.Budget.Spend(1 + l.Expr.Complexity())
		return l.HoldsAt(size) != solver.Yes
	})
}

// holdAtMinimum reports whether the literals and the path all hold at the least sizes that their bounds allow.
// They usually do, and trying is far cheaper than asking the solver.
func (p *Partition) holdAtMinimum(path *solver.State, literals []solver.Literal) bool {
	sizes := p.newRegion(path, 0).minimum
	for _, l := range literals {
		if v, k := l.Expr.Linear(); k == 1 && v.IsName() && l.Is != solver.NonZero && v.Index < len(sizes) {
			sizes[v.Index].Value = max(sizes[v.Index].Value, -l.Expr.Constant())
		}
	}
	return p.firstUnmet(literals, sizes) < 0 && p.firstUnmet(path.Assumed, sizes) < 0
}
