package syntax

import (
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestDeferredFunctionsOfTheLibraryParseAsInAWholeFile(t *testing.T) {
	library, deferred := os.DirFS("../python/lib/py"), 0
	err := fs.WalkDir(library, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".py") {
			return err
		}
		text, err := fs.ReadFile(library, path)
		want, fault := ParsePython(string(text))
		got, alsoFault := ParseLibrary(string(text))
		if fault != nil || alsoFault != nil {
			t.Fatal(path, fault, alsoFault)
		}
		var loopEnd int
		WalkAll(got.Statements, func(node Statement) bool {
			if Is[*For](node) || Is[*While](node) {
				loopEnd = max(loopEnd, node.Where().End)
			}
			f, ok := node.(*Function)
			if !ok || f.Whole == nil {
				return true
			}
			if deferred++; f.Span.Start < loopEnd {
				t.Errorf("%s: %s is defined in a loop, but its defaults are evaluated only when it is first called", path, f.Name.Text)
			}
			*f = *f.Whole()
			return false
		})
		if !reflect.DeepEqual(got.Statements, want.Statements) {
			t.Errorf("%s parses differently", path)
		}
		return err
	})
	if err != nil || deferred == 0 {
		t.Fatal(deferred, err)
	}
}
