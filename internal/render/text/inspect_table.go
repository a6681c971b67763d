package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
)

// storedRow is the text of one stored tensor, before it is arranged in columns.
type storedRow struct {
	name, dtype, shape, strides, offset, contiguous, storage string
}

// notApplicable fills the cells for what a tensor lacks, as a sparse one does strides.
const notApplicable = "-"

// narrowestName is the width below which a name is not broken.
const narrowestName = 20

// storedTensors draws the table of a file's selected tensors, in the roomiest arrangement that fits.
func (p *Page) storedTensors(r *checkpoint.Report) {
	rows := make([]storedRow, len(r.Selected))
	for i, t := range r.Selected {
		rows[i] = newStoredRow(r.File, t)
	}
	way, table := p.roomiest(func(way arrangement) *page.Table { return storedTable(rows, way) })
	if way == stacked {
		widths := p.ColumnWidths(table)
		room := max(widths[0]-p.Excess(widths), narrowestName)
		for i, row := range rows {
			table.Rows[i][0].Lines = append(breakName(p.Clean(row.name), room), row.dtype)
		}
	}
	p.Table(table)
}

// breakName breaks a name that is wider than the room after its dots.
func breakName(name string, room int) []string {
	var lines []string
	line := ""
	for part := range strings.SplitAfterSeq(name, ".") {
		if line != "" && page.Width(line+part) > room {
			lines, line = append(lines, line), " "
		}
		line += part
	}
	return append(lines, line)
}

func newStoredRow(file *checkpoint.File, t *checkpoint.Tensor) storedRow {
	row := storedRow{
		name: cmp.Or(t.Name, checkpoint.Unnamed), dtype: t.DType,
		shape: notApplicable, strides: notApplicable, offset: notApplicable, contiguous: notApplicable, storage: notApplicable,
	}
	if t.Kind != checkpoint.Strided && t.Kind != checkpoint.Objects {
		row.dtype = strings.TrimSpace(string(t.Kind) + " " + row.dtype)
	}
	if t.BigEndian {
		row.dtype += " big-endian"
	}
	env := new(dim.Env)
	if t.Shape != nil {
		row.shape = tuple(env, checkpoint.Dims(t.Shape))
	}
	if t.Strides != nil {
		row.strides, row.offset = tuple(env, checkpoint.Dims(t.Strides)), strconv.FormatInt(t.Offset, 10)
		row.contiguous = contiguity(env, &ops.Tensor{Layout: t.Geometry(), Framework: t.Framework()})
	}
	if t.Storage != checkpoint.NoStorage {
		row.storage = fmt.Sprintf("#%d %s", t.Storage, diag.Bytes(file.Storages[t.Storage]))
	}
	return row
}

func storedTable(rows []storedRow, way arrangement) *page.Table {
	table := newTableOf(rows)
	if way == stacked {
		table.add(page.Column{Title: "name / dtype", Narrowest: narrowestName}, func(r *storedRow) page.Cell { return plain(r.name, r.dtype) })
		table.add(page.Column{Title: "shape / strides", Narrowest: 22}, func(r *storedRow) page.Cell { return plain(r.shape, r.strides) })
	} else {
		table.add(page.Column{Title: "name"}, func(r *storedRow) page.Cell { return plain(r.name) })
		table.add(page.Column{Title: "dtype"}, func(r *storedRow) page.Cell { return plain(r.dtype) })
		table.add(page.Column{Title: "shape"}, func(r *storedRow) page.Cell { return plain(r.shape) })
		table.add(page.Column{Title: "strides"}, func(r *storedRow) page.Cell { return plain(r.strides) })
	}
	if way == roomy || slices.ContainsFunc(rows, func(r storedRow) bool { return r.offset != "0" && r.offset != notApplicable }) {
		table.add(page.Column{Title: "offset", Right: true}, func(r *storedRow) page.Cell { return plain(r.offset) })
	}
	table.add(page.Column{Title: way.contiguity("contiguous")}, func(r *storedRow) page.Cell { return plain(way.contiguity(r.contiguous)) })
	table.add(page.Column{Title: "storage"}, func(r *storedRow) page.Cell {
		if way == stacked {
			return plain(strings.SplitN(r.storage, " ", 2)...)
		}
		return plain(r.storage)
	})
	return table.Table
}
