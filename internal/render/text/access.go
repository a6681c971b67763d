package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

func (p *Page) access(g *graph.Graph, steps []access.Step) {
	p.Gap()
	p.Lead(page.Strong, "access:", "the cost of reading each step's tensor in row-major order, with %d-byte cache lines.", steps[0].Line)
	p.Table(accessTable(g, steps))
	p.Say("Sectors is the number of 32-byte memory sectors that a GPU warp reads per request. It is computed, not measured on a GPU.")
	if slices.ContainsFunc(steps, func(s access.Step) bool { return !s.Exact }) {
		p.Say("~ marks an estimate: the dims are interleaved in memory in too many ways to count exactly.")
	}
	listed := 0
	for i, step := range steps {
		// A step that reads just as the one before it is not listed again.
		repeats := i > 0 && sameAdvice(steps[i-1].Cost, step.Cost)
		advises := !repeats && (step.Reordered() || len(step.Backward) > 0 || step.Crowding != nil)
		if !advises && step.Operands == nil {
			continue
		}
		if listed++; listed > mostListed {
			continue
		}
		if p.Gap(); step.Operands != nil {
			p.operandOrders(i, step.Operands)
		}
		if advises {
			p.loopOrder(i, step.Cost)
			p.crowding(i, g.Steps[i].Tensor.Layout, step.Crowding)
		}
	}
	if listed > mostListed {
		p.Gap()
		p.Say("%s has this advice for %s.", p.Flags[diag.JSON], diag.Count(listed-mostListed, "more step"))
	}
}

func sameAdvice(a, b access.Cost) bool {
	sameCrowding := a.Crowding == b.Crowding || a.Crowding != nil && b.Crowding != nil && *a.Crowding == *b.Crowding
	return sameCrowding && slices.Equal(a.LoopOrder, b.LoopOrder) && slices.Equal(a.Backward, b.Backward) &&
		a.SectorsPerRequest == b.SectorsPerRequest
}

func accessTable(g *graph.Graph, steps []access.Step) *page.Table {
	const longest = 200
	table := &page.Table{Columns: []page.Column{
		{Title: "#", Right: true}, {Title: "op", Narrowest: 9}, {Title: "lines", Right: true}, {Title: "used", Right: true},
		{Title: "run", Right: true}, {Title: "sectors (ideal)", Right: true}, {Title: "vector", Right: true},
	}}
	for i, step := range steps {
		switch {
		case i < longest/2 || i >= len(steps)-longest/2:
			table.Rows = append(table.Rows, accessRow(i, describeOp(g, i), step.Cost))
		case i == longest/2:
			skipped := []page.Cell{plain("…"), plain(fmt.Sprintf("%d more", len(steps)-longest))}
			table.Rows = append(table.Rows, append(skipped, make([]page.Cell, len(table.Columns)-len(skipped))...))
		}
	}
	return table
}

func accessRow(i int, op page.Cell, c access.Cost) []page.Cell {
	row := []page.Cell{plain(strconv.Itoa(i)), op}
	if c.Elements == 0 {
		none := page.Text(page.Faint, "-")
		return append(row, plain("0"), none, none, none, none)
	}
	about, sectors := "", page.Plain
	if !c.Exact {
		about = "~"
	}
	if c.SectorsPerRequest >= 2*float64(c.IdealSectors) {
		sectors = page.Costly
	}
	return append(row,
		plain(about+strconv.FormatInt(c.CacheLines, 10)),
		plain(about+shortDecimal(100*c.ShareUsed())+"%"),
		plain(strconv.FormatInt(c.LongestRun, 10)),
		page.Text(sectors, fmt.Sprintf("%s (%d)", shortDecimal(c.SectorsPerRequest), c.IdealSectors)),
		plain(diag.Bytes(c.VectorBytes)))
}

// shortDecimal writes a number to one decimal, which is left out if it is 0.
func shortDecimal(x float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(x, 'f', 1, 64), ".0")
}

func (p *Page) loopOrder(i int, c access.Cost) {
	var ways []string
	if c.Reordered() {
		ways = append(ways, fmt.Sprintf("nest the loops over its dims in the order %s (outermost first)", wording.Numbers(c.LoopOrder)))
	}
	if len(c.Backward) > 0 {
		ways = append(ways, "loop over "+diag.Numbered("dim", c.Backward)+" backward")
	}
	if ways == nil {
		return
	}
	gain := ""
	if before, after := shortDecimal(c.SectorsPerRequest), shortDecimal(c.SectorsInLoopOrder); before != after {
		gain = fmt.Sprintf(" A GPU warp then reads %[2]s sectors per request instead of %[1]s.", before, after)
	}
	p.Lead(page.Strong, fmt.Sprintf("To read step %d in memory order,", i), "%s.%s", strings.Join(ways, " and "), gain)
}

func (p *Page) crowding(i int, l layout.Layout, c *access.Crowding) {
	if c == nil {
		return
	}
	p.Lead(page.Costly, fmt.Sprintf("step %d causes cache conflicts:", i),
		"%d reads at a stride of %d B fall in %d of a typical L1 cache's %d sets, and evict one another.", c.Size, c.Stride, c.Sets, c.AllSets)
	p.Detail(page.Good, "fix", "pad that stride from %s to %s.", p.distance(l, layout.Abs(nil, dim.Of(c.Stride))), p.distance(l, dim.Of(c.PaddedStride)))
}

func (p *Page) operandOrders(i int, operands *access.Operands) {
	if !operands.Disagree {
		p.Lead(page.Good, fmt.Sprintf("step %d's operands agree:", i), "a single loop order reads all of them in memory order.")
		return
	}
	var orders []string
	for _, operand := range operands.List {
		orders = append(orders, fmt.Sprintf("step %d is stored with its dims in the order %s", operand.Step, wording.Numbers(operand.LoopOrder)))
	}
	p.Lead(page.Costly, fmt.Sprintf("step %d's operands disagree:", i), "%s. No single loop order reads all of them in memory order.", strings.Join(orders, "; "))
}
