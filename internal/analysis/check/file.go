package check

import (
	"bufio"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// maxLets is the most different names that one .tl file may bind. Each one adds to the cost of every chain.
const maxLets = 1000

// formatVersion is the newest version of the .tl format.
const formatVersion = "1"

// chainFile is the state of a .tl file: what the statements so far have set for the chains below them.
type chainFile struct {
	eval.Options
	own int // how many of the bindings are the file's; the checker's come after them, and so override them
}

// chains checks a .tl file.
func (c *Checker) chains(name string, input *bufio.Reader) error {
	file := chainFile{Options: c.options}
	file.Lets = slices.Clone(file.Lets)
	folder := filepath.Dir(name)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved // so that ../model.pt is the same file when a link leads to this folder
	}
	for source, readErr := range entries(name, input) {
		if readErr != nil {
			return readErr
		}
		e := readEntry(source.Text)
		e.folder = folder
		var err *diag.Error
		switch e.keyword {
		case letKeyword:
			err = file.let(source, e)
		case frameworkKeyword:
			err = file.setFramework(e)
		case versionKeyword:
			err = checkVersion(e)
		default:
			if err = checkStart(e); err == nil {
				c.check(source, e, file.Options)
			}
		}
		if err != nil {
			c.AddError(ErrorFinding(source, err.At(e.span())))
			c.handOver()
		}
		if err != nil && (e.keyword == versionKeyword || e.keyword == frameworkKeyword || file.own > maxLets) {
			break // what follows would be checked by the wrong rules
		}
	}
	return nil
}

func (f *chainFile) let(source *diag.Source, e entry) *diag.Error {
	let, err := syntax.ParseLet(&diag.Source{Text: e.text})
	if err != nil {
		return err
	}
	let.Source, let.Span = source, e.span()
	if usesItself(let, e.text) {
		return diag.Errorf(diag.Syntax, "%s cannot be defined in terms of itself", let.Name).WithHint("give the new value another name")
	}
	for _, chain := range let.Tensors {
		if rules := rulesIn(&syntax.Program{Chain: chain}); rules != nil {
			return diag.Errorf(diag.Syntax, "a let cannot contain an assertion, since it runs only where it is used").
				WithHint("start a chain with %s, and assert there", let.Name).At(rules[0].Span)
		}
		e.resolvePath(chain)
	}
	if i := slices.IndexFunc(f.Lets[:f.own], func(l syntax.Let) bool { return l.Name == let.Name && l.Call == let.Call }); i >= 0 {
		f.Lets[i] = let
		return nil
	}
	f.Lets = slices.Insert(f.Lets, f.own, let)
	if f.own++; f.own > maxLets {
		return diag.Errorf(diag.Limit, "more than %d names are defined, which is the limit for one file", maxLets)
	}
	return nil
}

// usesItself catches "let B = 2*B", in which the second B would be a new named size, not the old value.
func usesItself(let syntax.Let, text string) bool {
	if let.Value == nil {
		return slices.ContainsFunc(let.Tensors, func(chain *syntax.Chain) bool {
			name := startingName(chain)
			return name != nil && name.Text == let.Name
		})
	}
	span := let.Value.Where()
	isOperator := func(r rune) bool { return strings.ContainsRune(" \t+-*/%()[],", r) }
	return slices.Contains(strings.FieldsFunc(syntax.Fold(text[span.Start:span.End]), isOperator), let.Name)
}

// value returns the word after a statement's keyword.
func (e entry) value() string { return strings.ToLower(strings.TrimSpace(syntax.Fold(e.text))) }

func (f *chainFile) setFramework(e entry) *diag.Error {
	frameworks := []string{string(ops.Torch), string(ops.NumPy)}
	if !slices.Contains(frameworks, e.value()) {
		return diag.Errorf(diag.Syntax, "the framework must be torch or numpy").Suggesting(e.value(), frameworks)
	}
	f.Framework = ops.Framework(e.value())
	return nil
}

func checkVersion(e entry) *diag.Error {
	if e.value() != formatVersion {
		return diag.Errorf(diag.Unsupported, "this tlayout reads version %s of .tl files, not %q", formatVersion, diag.Clip(e.value()))
	}
	return nil
}

// checkStart reports the mistakes that are possible only in a .tl file.
func checkStart(e entry) *diag.Error {
	switch text := strings.TrimSpace(syntax.Fold(e.text)); {
	case text == "":
		return diag.Errorf(diag.Syntax, "no chain follows the name %s", diag.Clip(e.name))
	case strings.HasPrefix(text, "|"):
		return diag.Errorf(diag.Syntax, "there is no chain for this | to continue").WithHint("start with a shape, as in 3x4 | T")
	case strings.HasPrefix(text, "assert "):
		return diag.Errorf(diag.Syntax, "this assertion is outside any chain").WithHint("put a | before it to continue the chain above")
	}
	return nil
}
