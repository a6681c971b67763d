package syntax

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"math/big"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

// reference is a text with CPython's tree for it, from testdata/trees.py.
type reference struct{ Path, Text, Tree string }

func eachReference(t testing.TB, lines io.Reader, use func(reference)) (count int) {
	for decoder := json.NewDecoder(lines); decoder.More(); count++ {
		var r reference
		if err := decoder.Decode(&r); err != nil {
			t.Fatal(err)
		}
		use(r)
	}
	if count == 0 {
		t.Fatal("there are no trees to compare")
	}
	return count
}

func eachSnippet(t testing.TB, use func(reference)) {
	lines, err := os.ReadFile("testdata/snippets.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	eachReference(t, bytes.NewReader(lines), use)
}

func TestRecordedTreesAreCPythons(t *testing.T) {
	eachSnippet(t, func(r reference) { r.compare(t, Parse) })
}

// SYNTAX_PYTHON names the Python to compare with. SYNTAX_FILES says how many files to sample from its library, or
// from the folders that SYNTAX_FOLDERS lists.
func TestLiveTreesAreCPythons(t *testing.T) {
	python := os.Getenv("SYNTAX_PYTHON")
	if python == "" {
		t.Skip("make test-live runs this")
	}
	run := func(parse parseFunc, count string, args ...string) {
		args = append([]string{"testdata/trees.py", "--seed", cmp.Or(os.Getenv("SEED"), "1"), "--count", count}, args...)
		command := exec.Command(python, args...)
		command.Stderr = os.Stderr
		lines, err := command.StdoutPipe()
		if err = cmp.Or(err, command.Start()); err != nil {
			t.Fatal(err)
		}
		t.Log(eachReference(t, lines, func(r reference) { r.compare(t, parse) }), args[5])
		if err := command.Wait(); err != nil {
			t.Error(err)
		}
	}
	run(ParsePython, cmp.Or(os.Getenv("SYNTAX_MUTANTS"), "10000"), "mutants") // some are also chains
	run(parseFile, cmp.Or(os.Getenv("SYNTAX_FILES"), "200"), append([]string{"files"}, filepath.SplitList(os.Getenv("SYNTAX_FOLDERS"))...)...)
}

type parseFunc func(string) (*Program, *diag.Error)

// parseFile lets Parse decide what a file is, unless it has no code.
func parseFile(text string) (*Program, *diag.Error) {
	if !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return !IsBlank(line) }) {
		return ParsePython(text)
	}
	return Parse(text)
}

func (r reference) compare(t *testing.T, parse parseFunc) {
	t.Helper()
	name := cmp.Or(r.Path, r.Text)
	program, err := parse(r.Text)
	if err != nil || program.Chain != nil {
		t.Errorf("%s\nis a chain, or has an error: %#v", name, err)
		return
	}
	if got := dump(program.Statements); got != r.Tree {
		same := 0
		for same < min(len(got), len(r.Tree)) && got[same] == r.Tree[same] {
			same++
		}
		from := max(same-80, 0)
		t.Errorf("%s\n got …%.200s\nwant …%.200s", name, got[from:], r.Tree[from:])
	}
	checkWalk(t, r.Text, program.Statements)
}

// part is a node in the form that is compared.
type part struct {
	name, span string
	fields     map[string]any
}

// dump prints a tree as trees.py prints CPython's.
func dump(node any) string {
	switch n := node.(type) {
	case Name:
		return dump(n.Text)
	case *Paren:
		return dump(n.Value)
	case string:
		return url.QueryEscape(n)
	case part:
		var fields []string
		for _, key := range slices.Sorted(maps.Keys(n.fields)) {
			if text := dump(n.fields[key]); text != "" {
				fields = append(fields, key+"="+text)
			}
		}
		return n.name + n.span + "(" + strings.Join(fields, " ") + ")"
	}
	value := reflect.ValueOf(node)
	switch kind := value.Kind(); {
	case node == nil || kind != reflect.Struct && value.IsZero() || kind == reflect.Slice && value.Len() == 0:
		return ""
	case kind == reflect.Bool:
		return "1"
	case kind == reflect.Float64:
		return fmt.Sprintf("%016x", math.Float64bits(value.Float()))
	case kind == reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			items[i] = cmp.Or(dump(value.Index(i).Interface()), "_")
		}
		return "[" + strings.Join(items, " ") + "]"
	case kind == reflect.Pointer || kind == reflect.Struct:
		return dump(asInCPython(node))
	}
	return fmt.Sprint(node)
}

func partOf(node any) part {
	value := reflect.Indirect(reflect.ValueOf(node))
	p := part{name: value.Type().Name(), fields: map[string]any{}}
	for field, content := range value.Fields() {
		if n, ok := content.Interface().(Node); ok {
			p.span = fmt.Sprintf("@%d-%d", n.Span.Start, n.Span.End)
		} else if field.Name != "Parens" && field.Name != "Brackets" {
			p.fields[field.Name] = content.Interface()
		}
	}
	return p
}

func withoutSpan(p part) part { return part{p.name, "", p.fields} }

// asInCPython covers the places where our tree differs from CPython's by design.
func asInCPython(node any) part {
	p := partOf(node)
	switch n := node.(type) {
	case *Huge:
		value, _ := new(big.Int).SetString(n.Text, 0)
		p.fields = map[string]any{"Value": value.String()}
	case *Binary:
		if n.Op == "and" || n.Op == "or" {
			return part{"Logic", p.span, map[string]any{"Op": n.Op, "Operands": operands(n, n.Op)}}
		}
		if first, _, _ := strings.Cut(n.Op, " "); precedenceOf(&token{kind: wordToken, text: first}) == comparePrecedence {
			return asInCPython(&Comparisons{n.Node, []*Binary{n}})
		}
	case *Comparisons:
		ops, values := []string{}, []Expr{n.Links[0].Left}
		for _, link := range n.Links {
			ops, values = append(ops, link.Op), append(values, link.Right)
		}
		p.fields = map[string]any{"Ops": ops, "Operands": values}
	case *Subscript:
		if tuple, ok := withoutParens(n.Index).(*Tuple); ok && !tuple.List {
			p.fields["Index"] = withoutSpan(partOf(tuple))
		}
	case Field:
		if n.Spec != nil {
			p.fields["Spec"] = withoutSpan(partOf(n.Spec))
		}
	case *Assert:
		p.span, _, _ = strings.Cut(p.span, "-")
	case *Comprehension:
		p.fields["Scope"] = scopePart(n.Scope, 0)
	case *Function:
		if p.fields["Scope"] = scopePart(n.Scope, len(n.Params)); n.IsLambda {
			p.fields["Body"] = []part{withoutSpan(partOf(n.Body[0]))}
		}
	}
	return p
}

func operands(e Expr, op string) []Expr {
	if b, ok := e.(*Binary); ok && b.Op == op {
		return append(operands(b.Left, op), b.Right)
	}
	return []Expr{e}
}

func scopePart(scope Scope, params int) part {
	names := append([]string{}, scope.Locals...)
	slices.Sort(names[params:])
	globals := slices.Sorted(slices.Values(scope.Globals))
	return part{"Scope", "", map[string]any{"First": names[:params], "Others": names[params:], "Globals": globals, "Yields": scope.Yields}}
}
