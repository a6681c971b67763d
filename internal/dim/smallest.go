package dim

import (
	"container/heap"
	"slices"
	"strconv"
	"strings"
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
	parts := make([]string, len(a))
	for i, size := range a {
		parts[i] = size.Name + "=" + strconv.FormatInt(size.Value, 10)
	}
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

// The reasoning that the search for the smallest sizes may spend.
const (
	maxSearchWork        = 300_000
	maxSearchWorkPerPath = 100_000
)

// Smallest returns sizes at which the property is Yes: those with the least
// product, and among them the least in the earlier names. A search that runs long
// settles for larger ones. It reports false if it finds none.
func (c Condition) Smallest() (Assignment, bool) {
	if c.Never() {
		return nil, false
	}
	var queue regions
	for i, verdict := range c.verdicts {
		if verdict == Yes {
			queue = append(queue, c.space.region(c.space.paths[i], i))
		}
	}
	heap.Init(&queue)
	work := c.space.work
	spent, deadline := make([]int, len(c.verdicts)), *work+maxSearchWork
	for len(queue) > 0 {
		r := heap.Pop(&queue).(region)
		obstacle, found := c.space.obstacle(r.corner, r.known.given)
		if !found {
			return c.space.assignment(r.corner), true
		}
		before := *work
		if spent[r.path] > maxSearchWorkPerPath || before > deadline {
			continue
		}
		for _, half := range r.split(obstacle) {
			if half != nil {
				heap.Push(&queue, c.space.region(half, r.path))
			}
		}
		spent[r.path] += *work - before
	}
	return nil, false
}

// A region is part of a path. No sizes in it are below those of its corner.
type region struct {
	known   *state
	path    int
	corner  []int64
	product float64
}

func (sp *space) region(known *state, path int) region {
	r := region{known: known, path: path, corner: make([]int64, len(sp.names)), product: 1}
	for i, v := range sp.names {
		r.corner[i] = r.spanOf(v).lo
		r.product *= float64(max(r.corner[i], 1))
	}
	return r
}

func (r region) spanOf(name *variable) interval {
	return r.known.spanOf(name).intersect(r.known.span(r.known.boundTo(name)))
}

// obstacle returns one of the literals that the sizes do not meet.
func (sp *space) obstacle(sizes []int64, literals []literal) (literal, bool) {
	size := func(name *variable) (int64, bool) {
		if i := slices.Index(sp.names, name); i >= 0 {
			return sizes[i], sizes[i] <= name.limits.hi
		}
		return 0, false
	}
	for _, l := range literals {
		if l.at(size) != Yes {
			return l, true
		}
	}
	return literal{}, false
}

// split divides r by the sizes of a name: one in the obstacle that is still free.
// A half that is impossible is nil.
func (r region) split(obstacle literal) []*state {
	const fewSizes = 8
	for _, v := range obstacle.p.appendNames(nil) {
		values := r.spanOf(v)
		if values.lo >= values.hi || values.lo == horizon {
			continue
		}
		cut := values.lo
		if cut > fewSizes {
			cut += min(values.lo, (values.hi-values.lo)/2)
		}
		return []*state{r.known.narrowed(v, interval{values.lo, cut}), r.known.narrowed(v, between(cut+1, values.hi))}
	}
	return nil
}

// narrowed bounds a name. The bound is kept even if an equation has eliminated
// the name, so that the corner moves. The given literals stay those of the path.
func (s *state) narrowed(name *variable, values interval) *state {
	next := s.deduce(values.about(name))
	if next == nil {
		return nil
	}
	values = values.intersect(next.spanOf(name))
	if values.empty() {
		return nil
	}
	next.given = s.given
	next.setBound(name, values)
	return next
}

func (sp *space) assignment(sizes []int64) Assignment {
	a := make(Assignment, len(sizes))
	for i, size := range sizes {
		a[i] = Size{sp.names[i].name, size}
	}
	return a
}

// regions is a heap, the region with the smallest corner first.
type regions []region

func (h regions) Len() int      { return len(h) }
func (h regions) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *regions) Push(r any)   { *h = append(*h, r.(region)) }

func (h regions) Less(i, j int) bool {
	if h[i].product != h[j].product {
		return h[i].product < h[j].product
	}
	return slices.Compare(h[i].corner, h[j].corner) < 0
}

func (h *regions) Pop() any {
	last := len(*h) - 1
	r := (*h)[last]
	*h = (*h)[:last]
	return r
}
