package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/syntax/notebook"
)

// editedFile is a file with its content before and after the edits.
type editedFile struct {
	render.EditedFile
	before, after []byte
	err           error // that keeps it from being written
}

// whyNotWritable says why fix must leave a file alone, or is empty. A link is judged by where it leads.
func whyNotWritable(source *diag.Source) string {
	if !source.IsFile() {
		return "it is not a file"
	}
	path := realPath(source.Name)
	relative, err := filepath.Rel(realPath("."), path)
	isPackages := func(name string) bool { return name == "site-packages" || name == "dist-packages" }
	switch {
	case slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), isPackages):
		return "it is part of an installed package"
	case err != nil || !filepath.IsLocal(relative):
		return "it is not under the current folder"
	}
	return ""
}

func mayWrite(source *diag.Source) bool { return whyNotWritable(source) == "" }

// editedFiles applies edits to each file's own bytes, so that its diff can be given to patch.
func editedFiles(edits []edit.Edit) (files []*editedFile) {
	for _, source := range edit.Files(edits) {
		file := &editedFile{EditedFile: render.EditedFile{Name: source.Name, Kept: whyNotWritable(source)}}
		before, after := source.Text, edit.Apply(source, edits).Text
		if !source.IsFile() {
			file.Name, before, after = "input", strings.TrimSuffix(before, "\n")+"\n", strings.TrimSuffix(after, "\n")+"\n"
		} else if file.err = file.edit(source, edits); file.err == nil {
			before, after = string(file.before), string(file.after)
		}
		name := filepath.ToSlash(filepath.Clean(file.Name))
		if strings.Contains(name, " ") { // patch takes a name to end at a space, unless a tab ends it
			name += "\t"
		}
		if file.Diff = udiff.Unified("a/"+name, "b/"+name, before, after); filepath.IsAbs(file.Name) {
			file.Diff = udiff.Unified(name, name, before, after)
		}
		files = append(files, file)
	}
	return files
}

func (f *editedFile) edit(source *diag.Source, edits []edit.Edit) (err error) {
	if info, err := os.Stat(f.Name); err != nil || !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if f.before, err = os.ReadFile(f.Name); err != nil {
		return listing.WithoutPath(err)
	}
	if source.Cells == nil {
		f.after, err = edit.ApplyToFile(f.before, source, edits)
	} else if current, unread := notebook.Read(bytes.NewReader(f.before)); unread != nil || current.Text != source.Text {
		err = edit.ErrChanged
	} else {
		f.after, err = notebook.Edit(f.before, source, edit.Apply(source, edits))
	}
	return err
}

// writeAll writes the files that may be written: all of them or, as edits may need each other, none.
func writeAll(files []*editedFile) error {
	own := slices.DeleteFunc(slices.Clone(files), func(f *editedFile) bool { return f.Kept != "" })
	for _, f := range own {
		if f.err == nil {
			f.err = checkWritable(f.Name)
		}
		if f.err != nil {
			return fmt.Errorf("no file was written, because of %s: %w", f.Name, f.err)
		}
	}
	for i, f := range own {
		if err := replaceFile(realPath(f.Name), f.after); err != nil {
			for _, done := range own[:i] {
				done.Written = replaceFile(realPath(done.Name), done.before) != nil
			}
			return fmt.Errorf("cannot write %s: %w", f.Name, listing.WithoutPath(err))
		}
		f.Written = true
	}
	return nil
}

// checkWritable respects a file that is marked read-only, which a rename would replace all the same.
func checkWritable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return listing.WithoutPath(err)
	}
	return file.Close()
}
