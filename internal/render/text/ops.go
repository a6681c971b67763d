package text

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
)

// OpList writes a table of ops for each framework and family.
func (p *Page) OpList(list []*ops.Op, withDTypes bool) {
	for _, framework := range []ops.Framework{ops.Torch, ops.NumPy} {
		families := byFamily(list, framework)
		for _, family := range families {
			p.Heading(framework.Title() + ": " + family[0].Family)
			p.opTable(family)
		}
		if withDTypes && len(families) > 0 {
			p.Heading(framework.Title() + ": Dtype names")
			p.dtypeTable(framework)
		}
	}
}

// OpNames writes each family's names, and no more.
func (p *Page) OpNames(list []*ops.Op) {
	for _, family := range slices.Concat(byFamily(list, ops.Torch), byFamily(list, ops.NumPy)) {
		names := strings.Fields(strings.Join(each.Map(family, func(op *ops.Op) string { return op.Names }), " "))
		slices.Sort(names)
		p.Heading(family[0].Framework.Title() + ": " + family[0].Family)
		p.Say("%s", strings.Join(slices.Compact(names), " "))
	}
}

// byFamily groups one framework's ops, in the order in which the families first appear.
func byFamily(list []*ops.Op, framework ops.Framework) [][]*ops.Op {
	own := slices.DeleteFunc(slices.Clone(list), func(op *ops.Op) bool { return op.Framework != framework })
	return each.Group(own, func(op *ops.Op) string { return op.Family })
}

func (p *Page) opTable(list []*ops.Op) {
	table := &page.Table{Columns: []page.Column{{Title: "op", Narrowest: 24}, {Title: "copies"}, {Title: "what it does", Narrowest: 28}}}
	for _, op := range list {
		help := op.Help
		if aliases := strings.Fields(op.Names)[1:]; len(aliases) > 0 {
			help += " Also: " + strings.Join(aliases, ", ") + "."
		}
		table.Rows = append(table.Rows, []page.Cell{plain(op.Usage()), plain(string(op.Copies)), plain(help)})
	}
	p.Table(table)
}

func (p *Page) dtypeTable(framework ops.Framework) {
	table := &page.Table{Columns: []page.Column{{Title: "dtype"}, {Title: "size", Right: true}, {Title: "also", Narrowest: 20}}}
	for _, dtype := range layout.DTypes() {
		if framework.Has(dtype) {
			size := diag.Bytes(dtype.Size())
			table.Rows = append(table.Rows, []page.Cell{plain(dtype.String()), plain(size), plain(strings.Join(ops.DTypeAliases(framework, dtype), " "))})
		}
	}
	p.Table(table)
}

// Op describes one op in full.
func (p *Page) Op(op *ops.Op) {
	p.Gap()
	p.Lead(page.Strong, op.Name()+" ("+op.Framework.Title()+"):", "%s", op.Help)
	if op.InChains() {
		p.Detail(page.Strong, "chain", "%s", op.Usage())
	} else {
		p.Detail(page.Strong, "takes", "%s", op.Usage())
	}
	p.Detail(page.Strong, "code", "%s", op.Python())
	p.Detail(page.Strong, "copy", "%s", op.Copies.Meaning())
	if aliases := strings.Fields(op.Names)[1:]; len(aliases) > 0 {
		p.Detail(page.Strong, "also", "%s", strings.Join(aliases, ", "))
	}
	if op.Counterpart != "" {
		p.Detail(page.Strong, "see", "%s's equivalent: %s", op.Framework.Other().Title(), op.Counterpart)
	}
}
