// Package lib is what Python programs find built in: the builtins, the methods of the builtin classes, and the modules
// that tlayout has its own versions of. Most of those are Python, in the folder py.
package lib

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

//go:embed all:py
var files embed.FS

// File is the Python source of a module. It is parsed on first use, and shared by all runs.
type File struct {
	Source    *diag.Source
	Tree      *syntax.Program
	IsPackage bool
	// Classes holds the classes that are made on first use, since a program uses few of a file's. Rest is the other statements.
	Classes map[string]*syntax.Class
	Rest    []syntax.Statement
}

var parsed sync.Map // of a *File, by its module's name

// Find returns the source of a module such as torch.nn, or nil if there is none.
func Find(module string) *File {
	if file, ok := parsed.Load(module); ok {
		return file.(*File)
	}
	base := "py/" + strings.ReplaceAll(module, ".", "/")
	for _, path := range [...]string{base + ".py", base + "/__init__.py"} {
		text, err := fs.ReadFile(files, path)
		if err != nil {
			continue
		}
		source := &diag.Source{Name: path, Text: unsafe.String(unsafe.SliceData(text), len(text))} // ReadFile has made a copy
		tree, fault := syntax.ParseLibrary(source.Text)
		if fault != nil {
			panic(path + ": " + fault.Message) // a test parses every file
		}
		file := &File{Source: source, Tree: tree, IsPackage: path != base+".py", Classes: map[string]*syntax.Class{}}
		for _, s := range tree.Statements {
			if class, ok := s.(*syntax.Class); ok && strings.HasPrefix(module, "torch.nn.modules.") {
				file.Classes[class.Name.Text] = class
			} else if !servesAnnotations(s) {
				file.Rest = append(file.Rest, s)
			}
		}
		known, _ := parsed.LoadOrStore(module, file)
		return known.(*File)
	}
	return nil
}

// servesAnnotations reports whether a statement imports only what the library's annotations need. Those are never
// evaluated, and loading typing takes time.
func servesAnnotations(s syntax.Statement) bool {
	from, ok := s.(*syntax.Import)
	return ok && from.Module == "typing" && !slices.ContainsFunc(from.Names, func(alias syntax.Alias) bool {
		return !ops.HasWord("Any Callable Iterable Iterator NoReturn Self", alias.Path)
	})
}
