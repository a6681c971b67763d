package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/bench"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// Bench writes what each loop took, and whether a copy would pay.
func (p *Page) Bench(r *bench.Result) {
	p.Lead(page.Strong, fmt.Sprintf("%s %v,", tuple(nil, r.Layout.Shape()), r.Layout.DType), "strides %s, offset %s, %s",
		p.strides(nil, r.Layout), p.offset(nil, r.Layout), wording.Bytes(r.Layout.Bytes()))
	p.Table(p.benchTable(r))
	p.payOff(r)
	p.Gap()
	p.Say("Measured on one thread of %s: %s of each loop, results checked.", r.CPU, diag.Count(len(r.Timings[bench.Copy].Seconds), "run"))
	if r.Noisy() {
		p.Lead(page.Costly, "note:", "the runs vary widely; the machine may be busy.")
	}
	if r.AddsAs != r.Layout.DType {
		p.Lead(page.Strong, "note:", "the add is timed on %[2]v instead of %[1]v, which moves the same bytes.", r.Layout.DType, r.AddsAs)
	}
}

func (p *Page) benchTable(r *bench.Result) *page.Table {
	names := [...]string{
		bench.Contiguous: "add, contiguous", bench.RowMajor: "add, this layout",
		bench.MemoryOrder: "add, in memory order", bench.Copy: "copy to contiguous",
	}
	table := &page.Table{Columns: []page.Column{
		{Title: "loop", Narrowest: len(" contiguous")}, {Title: "median", Right: true}, {Title: "spread", Right: true},
		{Title: "GB/s", Right: true}, {Title: "ratio"},
	}}
	slowest, padded := 0.0, len("999.9")
	if p.Markdown {
		padded = 0 // bold text cannot start with a space
	}
	for kind, timing := range r.Timings {
		style, ratio := page.Plain, r.Ratio(bench.Kind(kind))
		if slowest = max(slowest, ratio); ratio >= 2 && bench.Kind(kind) != bench.Copy {
			style = page.Costly
		}
		table.Rows = append(table.Rows, []page.Cell{
			plain(names[kind]), plain(duration(timing.Median())), plain(fmt.Sprintf("%.0f%%", 100*timing.Spread())),
			plain(threeDigits(timing.GBPerSecond())), page.Text(style, fmt.Sprintf("%*.1f×", padded, ratio)),
		})
	}
	const longestBar = 30
	room, block := min(-p.Excess(p.ColumnWidths(table))-len(" "), longestBar), "█"
	if p.ASCII {
		block = "#"
	}
	for kind, row := range table.Rows {
		if length := math.Ceil(float64(room) * (r.Ratio(bench.Kind(kind)) / slowest)); length > 0 {
			row[len(row)-1].Lines[0] += " " + strings.Repeat(block, int(length))
		}
	}
	return table
}

func (p *Page) payOff(r *bench.Result) {
	passes, ever := r.PaysOffAfter()
	switch {
	case r.Layout.Contiguous(nil):
		p.Lead(page.Good, "It is contiguous already:", "a copy gains nothing. bench times the final tensor, so to time a step that copies, end the chain before it.")
	case !ever:
		p.Lead(page.Good, "Copying first does not pay off:", "this layout is not measurably slower.")
	case passes == 1:
		p.Lead(page.Costly, "Copying first pays off", "from the first pass.")
	default:
		p.Lead(page.Costly, "Copying first pays off", "after %d passes.", passes)
	}
	if ever && r.Ratio(bench.MemoryOrder) < r.Ratio(bench.RowMajor)/2 {
		p.Say("If the other operand and the output have these strides too, no copy is needed: the add then takes %.1f× the contiguous time.", r.Ratio(bench.MemoryOrder))
	}
}

// duration writes seconds in the unit that suits them.
func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "us"} {
		if seconds >= 1 {
			return threeDigits(seconds) + " " + unit
		}
		seconds *= 1000
	}
	return threeDigits(seconds) + " ns"
}

// threeDigits writes a positive number to three significant digits, or two decimals if it is below 1.
func threeDigits(x float64) string {
	decimals := 2 - int(math.Log10(max(x, 1)))
	return strconv.FormatFloat(x, 'f', max(decimals, 0), 64)
}
