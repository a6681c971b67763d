package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/python/lib"
	"github.com/tlayout/tlayout/internal/syntax"
)

// maxFiles bounds the user's files that one program imports.
const maxFiles = 500

// userFile is an imported file, or why it cannot be run.
type userFile struct {
	source *diag.Source
	tree   *syntax.Program
	err    error
}

// Import implements interp.Host.
func (h host) Import(th *interp.Thread, name string, level int) Value {
	importer := th.Frame().Module
	if importer.IsLibrary && level > 0 {
		parts := strings.Split(importer.Name, ".")
		if lib.Find(importer.Name).IsPackage {
			level--
		}
		name, level = strings.TrimSuffix(strings.Join(parts[:len(parts)-level], ".")+"."+name, "."), 0
	}
	root, _, _ := strings.Cut(name, ".")
	isOurs := level == 0 && hasLibrary(root) && (root != bridgeModule || importer.IsLibrary)
	if !importer.IsLibrary && h.options.Read != nil && (!isOurs || h.isShadowed(root)) {
		for _, folder := range h.searchPath(level) {
			if module := h.userModuleAt(folder, name, level > 0); module != nil {
				return module
			}
		}
	}
	if isOurs {
		return h.libraryAt(name)
	}
	return h.notFound(strings.Repeat(".", level) + name)
}

// isShadowed reports whether the user's files may replace a module that tlayout has. A file beside a script does, as in
// Python, but not one that is inside a package.
func (m *machine) isShadowed(root string) bool {
	if _, form := formOf(root); form != 0 || ops.HasWord("math sys time itertools builtins", root) {
		return false
	}
	folder := filepath.Dir(m.Source.Name)
	return root == "timm" || isFile(filepath.Join(folder, root+".py")) && !isFile(filepath.Join(folder, "__init__.py"))
}

// userModuleAt imports a dotted name from a folder, each package before what is in it. It returns nil if it is not there.
func (m *machine) userModuleAt(folder, name string, isRelative bool) (module Value) {
	parts := strings.Split(name, ".")
	for i := range parts {
		if module = m.userModule(filepath.Join(folder, filepath.Join(parts[:i+1]...)), strings.Join(parts[:i+1], "."), isRelative); module == nil {
			break
		}
	}
	return module
}

// libraryAt returns a module of a package that tlayout has, which may be an attribute of its parent, or unknown.
func (m *machine) libraryAt(name string) Value {
	dot := strings.LastIndex(name, ".")
	if hasLibrary(name) {
		return m.library(name)
	}
	if v, found := m.TryAttr(m.libraryAt(name[:dot]), name[dot+1:]); found {
		return v
	}
	return m.unknownInLibrary(name)
}

// notFound stands for a module that is neither tlayout's nor the user's. A program that can do without it is made to.
func (m *machine) notFound(name string) Value {
	root, _, _ := strings.Cut(name, ".")
	if m.importMayFail() && !ops.HasWord(standardModules, root) {
		m.assume("tlayout assumes that %s is not installed", diag.Clip(name))
		m.Raise(interp.ModuleNotFoundError, "there is no module %s", name)
	}
	u := m.NewUnknown("%s is not among your files, and tlayout does not read installed libraries", diag.Clip(name))
	if ops.HasWord("transformers diffusers timm torchvision", root) {
		u.Err.WithHint(traceAdvice)
	}
	u.Name = name
	return u
}

// importMayFail reports whether the program is ready for an import to fail.
func (m *machine) importMayFail() bool {
	return m.Guarded("", "Exception") && m.Frame().IsTopLevel() || m.Guarded("ImportError", "ModuleNotFoundError")
}

// searchPath lists the folders that an import looks in.
func (m *machine) searchPath(level int) []string {
	if level > 0 {
		return []string{filepath.Join(filepath.Dir(m.Frame().Source.Name), strings.Repeat("../", level-1))}
	}
	folder := filepath.Dir(m.Source.Name)
	folders := []string{folder}
	// A file in a package imports from the folder that holds the package.
	for range syntax.MaxNameParts {
		if !isFile(filepath.Join(folder, "__init__.py")) {
			break
		}
		folder = filepath.Join(folder, "..")
	}
	folders = append(folders, folder, ".")
	if sys := m.modules["sys"]; sys != nil {
		added, _ := sys.Attrs.Named("path")
		m.eachLeaf(added, func(entry Value) {
			if path, ok := entry.(ops.Str); ok {
				folders = append(folders, string(path))
			}
		})
	}
	return folders
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// userModule imports base.py or the package in the folder base, and returns nil if there is neither. A folder without
// an __init__.py counts only if it holds Python, or the import is relative.
func (m *machine) userModule(base, name string, isRelative bool) Value {
	const cost = 500 // of looking at the disk
	m.Spend(cost)
	for _, path := range [...]string{filepath.Join(base, "__init__.py"), base + ".py"} {
		if isFile(path) {
			return m.runFile(path, base, name)
		}
	}
	files, _ := filepath.Glob(filepath.Join(base, "*.py"))
	packages, _ := filepath.Glob(filepath.Join(base, "*", "*.py"))
	if info, err := os.Stat(base); err != nil || !info.IsDir() || len(files)+len(packages) == 0 && !isRelative {
		return nil
	}
	return m.newUserModule(base, name)
}

// newUserModule returns a module whose sub-modules, if it is a package, are in a folder.
func (m *machine) newUserModule(folder, name string) *interp.Module {
	module := interp.NewModule(name)
	module.Find = func(th *interp.Thread, member string) (Value, bool) {
		if child := m.userModule(filepath.Join(folder, member), name+"."+member, false); child != nil {
			return child, true
		}
		return askModule(th, module, member)
	}
	return module
}

func (m *machine) runFile(path, base, name string) Value {
	key, _ := filepath.Abs(path)
	if main, _ := filepath.Abs(m.Source.Name); main == key && m.hasCalls() {
		return m.main
	}
	if module := m.modules[key]; module != nil {
		return module
	}
	file := m.program.file(path)
	if len(m.program.files) > maxFiles {
		m.Stop(diag.Errorf(diag.Limit, "the program imports more than %d files", maxFiles).WithHint(traceAdvice))
	}
	if file.err != nil {
		u := m.NewUnknown("%s cannot be read: %v", path, file.err)
		u.Name = name
		return u
	}
	m.Spend(len(file.source.Text) / 4)
	module := m.newUserModule(base, name)
	m.register(key, module)
	m.importing++
	defer func() { m.importing-- }()
	m.Settled(func() { m.Within(module, file.source, func() { m.runDefinitions(file.tree.Statements) }) })
	return module
}

// runDefinitions runs a file that is there for what it defines. A statement that cannot be followed is harmless until
// something that it binds or changes is used.
func (m *machine) runDefinitions(code []syntax.Statement) {
	for i, s := range code {
		err := m.Run(func() { m.Exec(code[i : i+1]) })
		if err == nil {
			continue
		}
		failure := m.failureOf(err)
		if m.endsDefinitions(err, failure) {
			panic(err)
		}
		m.Frame().Node = s
		why := diag.Errorf(diag.Unsupported, "%s", failure.Message()).With(failure.Hint)
		if m.importing == 0 {
			m.Unknown = append(m.Unknown, m.remark(diag.Errorf(diag.Unsupported, "tlayout cannot follow this statement: %s", why.Message)))
		}
		u := &interp.Unknown{Err: why, Place: interp.Place(failure.Place)}
		names := m.namesChangedBy(s)
		m.PassOver(s, u)
		for _, name := range names {
			m.SetVariable(name, u)
		}
	}
}

// endsDefinitions reports whether an error cannot be passed over. Files are not loaded in quite Python's order, so an
// exception in an imported one counts only if it is an op's, or the importer expects it.
func (m *machine) endsDefinitions(err error, failure *graph.Failure) bool {
	if stopped, ok := err.(*interp.Stopped); ok {
		return failure.Kind == diag.Limit && stopped.Needed == nil
	}
	return failure.Kind == diag.Rejected &&
		(m.Frame().Module == m.main || failure.Why != nil || m.Guarded("", "Exception", "ImportError", err.(*interp.Exception).Object.TypeName()))
}

// namesChangedBy lists the variables that a statement binds, and those that it names whose values can change.
func (m *machine) namesChangedBy(s syntax.Statement) (names []string) {
	syntax.Walk(s, func(node syntax.Statement) bool {
		syntax.EachBound(node, func(name string) { names = append(names, name) })
		switch node := node.(type) {
		case *syntax.Function, *syntax.Class:
			return false
		case *syntax.Name:
			switch v, _ := m.Peek(node.Text); v.(type) {
			case *interp.List, *interp.Dict, *interp.Set, *interp.Object, *tensor:
				names = append(names, node.Text)
			}
		}
		return true
	})
	return names
}

// file reads and parses an imported file once for all runs.
func (p *Program) file(path string) *userFile {
	if p.files == nil {
		p.files = map[string]*userFile{}
	}
	if p.files[path] == nil {
		file := new(userFile)
		if file.source, file.err = p.Options.Read(path); file.err == nil {
			var fault *diag.Error
			if file.tree, fault = syntax.ParsePython(file.source.Text); fault != nil {
				file.err = fmt.Errorf("line %d: %w", file.source.LineNumber(fault.Span.Start), fault)
			}
		}
		p.files[path] = file
	}
	return p.files[path]
}
