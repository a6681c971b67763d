package syntax

import (
	"reflect"
	"slices"
	"testing"
)

// checkWalk requires that Walk visits each node that reflection finds, once, and the names in source order.
func checkWalk(t *testing.T, text string, statements []Statement) {
	t.Helper()
	unvisited := map[Statement]bool{}
	findNodes(reflect.ValueOf(statements), unvisited)
	last := 0
	WalkAll(statements, func(node Statement) bool {
		span := node.Where()
		if !unvisited[node] || span.Start < 0 || span.Start > span.End || span.End > len(text) {
			t.Fatalf("%.200q: %T at %v is visited twice, or is outside the text", text, node, span)
		}
		if delete(unvisited, node); Is[*Name](node) {
			if span.Start < last {
				t.Fatalf("%.200q: the name at %v is visited late", text, span)
			}
			last = span.Start
		}
		return true
	})
	for node := range unvisited {
		t.Fatalf("%.200q: %T at %v is not visited", text, node, node.Where())
	}
}

func findNodes(value reflect.Value, found map[Statement]bool) {
	switch value.Kind() {
	case reflect.Interface:
		findNodes(value.Elem(), found)
	case reflect.Pointer:
		if node := value.Interface().(Statement); !value.IsNil() && !found[node] {
			found[node] = true
			if !Is[*Directive](node) {
				findNodes(value.Elem(), found)
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			findNodes(reflect.Indirect(value.Index(i)), found) // a link of Comparisons is no node
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			findNodes(field, found)
		}
	}
}

func TestWalkSkipsTheChildrenOfARefusedNode(t *testing.T) {
	var names []string
	Walk(mustParse(t, "if a.b: c(lambda d=e: f, g)").Statements[0], func(node Statement) bool {
		if name, ok := node.(*Name); ok {
			names = append(names, name.Text)
		}
		return !Is[*Function](node)
	})
	if !slices.Equal(names, []string{"a", "c", "g"}) {
		t.Errorf("got %q", names)
	}
}

// FuzzParse requires that no text panics, that errors point into the text, and that every tree can be walked.
func FuzzParse(f *testing.F) {
	eachSnippet(f, func(r reference) { f.Add(r.Text) })
	f.Add("3x4 | [lambda: 1] | view f'{a}' {1: 2} | assert shape=[i for i in s]")
	f.Add(">>> if x: # tlayout: call f(1)\n...   y（“a”，１if b else 2） # tlayout: assert no-copy\n# tlayout: ignore")
	f.Fuzz(func(t *testing.T, text string) {
		hasDirective := HasDirective(text)
		if value, err := ParseExpression(text); err == nil {
			checkWalk(t, text, []Statement{value})
		}
		for _, parse := range []parseFunc{Parse, ParsePython} {
			program, err := parse(text)
			if err != nil && (err.Span.Start < 0 || err.Span.Start > err.Span.End || err.Span.End > len(text)) {
				t.Fatalf("%v is at %v", err, err.Span)
			}
			checkWalk(t, text, program.Statements)
			if code, _ := withoutPrompts(text); code == text && program.Calls != nil && !hasDirective {
				t.Fatal("HasDirective missed a call")
			}
		}
	})
}
