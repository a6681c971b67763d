package syntax

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// show writes a tree as Type(field field), without spans, and with _ for an absent part.
func show(node any) string {
	switch n := node.(type) {
	case nil:
		return "_"
	case Name:
		return n.Text
	case Assign:
		return fmt.Sprintf("Assign(%s %s)", show(n.Targets), show(n.Value))
	case Function:
		return fmt.Sprintf("def %s%s", n.Name.Text, show(n.Body))
	case With:
		return "with" + show(n.Body)
	case Directive:
		return "#" + show(n.Rules)
	case Int:
		return fmt.Sprint(n.Value)
	case String:
		return fmt.Sprintf("%q", n.Value)
	case Arg:
		return strings.TrimPrefix(n.Keyword+"=", "=") + show(n.Value)
	case Binary:
		return fmt.Sprintf("(%s %s %s)", show(n.Left), n.Op, show(n.Right))
	case Tuple:
		return map[bool]string{false: "Tuple", true: "List"}[n.List] + show(n.Items)
	case Subscript:
		return fmt.Sprintf("Subscript(%s %s)", show(n.Of), show(n.Index))
	case Rule:
		return strings.TrimSuffix(n.Name+"="+n.Text, "=")
	case Stage:
		if n.Rules != nil {
			return "assert" + show(n.Rules)
		}
		return n.Name + show(n.Args)
	}
	var parts []string
	switch value := reflect.ValueOf(node); value.Kind() {
	case reflect.Pointer:
		if value.IsNil() {
			return "_"
		}
		return show(value.Elem().Interface())
	case reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, show(value.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for i := range value.NumField() {
			if value.Type().Field(i).Name != "Node" {
				parts = append(parts, show(value.Field(i).Interface()))
			}
		}
		return value.Type().Name() + "(" + strings.Join(parts, " ") + ")"
	}
	return fmt.Sprint(node)
}

func mustParse(t *testing.T, text string) *Program {
	t.Helper()
	program, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return program
}

// parsed returns a program's statements, or a chain's source and stages with | between them.
func parsed(t *testing.T, text string) string {
	t.Helper()
	program := mustParse(t, text)
	if program.Chain != nil {
		return showChain(program.Chain)
	}
	list := show(program.Statements)
	return list[1 : len(list)-1]
}

func showChain(chain *Chain) string {
	text := show(chain.Source)
	for _, stage := range chain.Stages {
		text += " | " + show(stage)
	}
	return text
}

func expectTrees(t *testing.T, tests [][2]string) {
	t.Helper()
	for _, test := range tests {
		if got := parsed(t, test[0]); got != test[1] {
			t.Errorf("%q\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func textOf(text string, node Expr) string { return text[node.Where().Start:node.Where().End] }
