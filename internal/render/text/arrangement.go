package text

import (
	"strings"

	"github.com/tlayout/tlayout/internal/render/page"
)

// arrangement is a way to lay a table of tensors out. Each after the first gives up something to be narrower.
type arrangement int

const (
	roomy   arrangement = iota
	terse               // short words, and no offsets if all are 0
	stacked             // the strides under the shape
)

// contiguity shortens the title or a cell of the contiguity column, unless there is room.
func (way arrangement) contiguity(words string) string {
	if way == roomy {
		return words
	}
	return strings.Replace(strings.Replace(words, "contiguous", "contig", 1), "channels_last", "CL", 1)
}

// roomiest returns the first arrangement that fits the page, or else the narrowest, with its table.
func (p *Page) roomiest(arrange func(arrangement) *page.Table) (arrangement, *page.Table) {
	for way := roomy; ; way++ {
		if table := arrange(way); way == stacked || p.Fits(table) {
			return way, table
		}
	}
}

// tableOf builds a table column by column, so that an arrangement can leave some out.
type tableOf[Row any] struct {
	*page.Table
	rows []Row
}

func newTableOf[Row any](rows []Row) tableOf[Row] {
	return tableOf[Row]{&page.Table{Rows: make([][]page.Cell, len(rows))}, rows}
}

func (t tableOf[Row]) add(column page.Column, cell func(*Row) page.Cell) {
	t.Columns = append(t.Columns, column)
	for i := range t.rows {
		t.Rows[i] = append(t.Rows[i], cell(&t.rows[i]))
	}
}
