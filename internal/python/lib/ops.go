package lib

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// LazyTable is the name of a dict in a library module. It maps other modules to the names, separated by spaces, that
// this one takes from them on first use.
const LazyTable = "__lazy__"

// Ops describes the layers and the composite functions as rows of the op table, which cannot be run. A row comes from
// a definition that torch, F or nn loads lazily and that has a docstring.
func Ops() []*ops.Op {
	var rows []*ops.Op
	for _, table := range [...]struct {
		module string
		form   ops.Form
	}{{"torch", ops.Function}, {"torch.nn.functional", ops.Functional}, {"torch.nn.modules", ops.NN}} {
		lazy := definition(Find(table.module), LazyTable).(*syntax.Assign).Value.(*syntax.Dict)
		for i, home := range lazy.Keys {
			for name := range strings.FieldsSeq(lazy.Values[i].(*syntax.String).Value) {
				if listed := slices.IndexFunc(rows, func(op *ops.Op) bool { return op.Names == name }); listed >= 0 {
					rows[listed].Forms |= table.form
				} else if row := rowOf(Find(home.(*syntax.String).Value), name, table.form); row != nil {
					rows = append(rows, row)
				}
			}
		}
	}
	return rows
}

func rowOf(file *File, name string, form ops.Form) *ops.Op {
	row, family := &ops.Op{Names: name, Forms: form}, ""
	switch found := definition(file, name).(type) {
	case *syntax.Function:
		row.Help, row.Signature, row.Copies, family = docstring(found.Body), signatureOf(file, found.Params), ops.Computes, "Composite functions"
	case *syntax.Class:
		if form == ops.NN {
			row.Help, row.Signature, row.Copies, family = docstring(found.Body), constructorOf(file, name), ops.Asks, "Modules"
		}
	}
	if row.Help == "" {
		return nil
	}
	row.AddTo(nil, ops.Torch, family)
	return row
}

// definition returns the top-level statement that gives a name its value, or nil.
func definition(file *File, name string) syntax.Statement {
	return definitionIn(file.Tree.Statements, name)
}

func definitionIn(block []syntax.Statement, name string) syntax.Statement {
	for _, statement := range block {
		defines := false
		switch s := statement.(type) {
		case *syntax.Function:
			if s.Name.Text == name {
				return s.Whole()
			}
		case *syntax.Class:
			defines = s.Name.Text == name
		case *syntax.Assign:
			defines = syntax.Dotted(s.Targets[0]) == name
		case *syntax.Import:
			defines = slices.ContainsFunc(s.Names, func(alias syntax.Alias) bool { return alias.Path == name })
		}
		if defines {
			return statement
		}
	}
	return nil
}

func docstring(body []syntax.Statement) string {
	if text, ok := body[0].(*syntax.String); ok {
		return text.Value
	}
	return ""
}

// constructorOf returns the signature of a class's __init__, which may come from its first base.
func constructorOf(file *File, name string) string {
	switch found := definition(file, name).(type) {
	case *syntax.Import:
		return constructorOf(Find(found.Module), name)
	case *syntax.Class:
		if constructor, ok := definitionIn(found.Body, "__init__").(*syntax.Function); ok {
			return signatureOf(file, constructor.Params[1:])
		}
		return constructorOf(file, syntax.Dotted(found.Bases[0].Value))
	}
	return ""
}

func signatureOf(file *File, params []syntax.Param) string {
	var written []string
	for _, p := range params {
		text := p.Name.Text + ": any"
		switch {
		case p.Kind == syntax.VarKeywords:
			continue
		case p.Kind == syntax.VarArgs:
			text = p.Name.Text + ": sizes = None"
		case p.Default != nil:
			text += " = " + strings.Trim(file.Source.Slice(p.Default.Where()), `"`)
		}
		if p.Kind == syntax.KeywordOnly || p.Name.Text == "device" {
			written = append(written, "*")
		}
		written = append(written, text)
	}
	return strings.Join(written, ", ")
}
