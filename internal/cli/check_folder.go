package cli

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tlayout/tlayout/internal/syntax"
)

// checkFolder checks every .tl file below a folder, and if withPython is set, the Python files that are marked for it.
// Links come last, so that findings name a file by its own path.
func (c *checkCommand) checkFolder(folder string, withPython bool) {
	var links []string
	readsPython := map[string]bool{}           // by folder
	top := folder + string(filepath.Separator) // the separator makes the walk enter a folder that is a link
	// Errors become findings, so the walk returns none.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			c.unreadable(path, err)
		case entry.IsDir():
			reads := path == top && withPython || path != top && readsPython[filepath.Dir(path)] && !holdsOthersCode(path)
			readsPython[filepath.Clean(path)] = reads
			if !c.enter(path, reads) {
				return fs.SkipDir
			}
		case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction on Windows is irregular
			links = append(links, path)
		case entry.Type().IsRegular() && c.wants(path, readsPython[filepath.Dir(path)]): // reading a pipe might never end
			c.checkFile(path, path)
		}
		return nil
	})
	for _, link := range links {
		switch info, err := os.Stat(link); {
		case err == nil && info.IsDir():
			c.checkFolder(link, readsPython[filepath.Dir(link)] && !holdsOthersCode(link))
		case (err != nil || info.Mode().IsRegular()) && c.wants(link, readsPython[filepath.Dir(link)] && err == nil):
			c.checkFile(link, link)
		case err != nil:
			c.output.note("%v.", cannotRead(link, err))
		}
	}
}

// enter reports whether a walk has anything new to find in a folder.
func (c *checkCommand) enter(folder string, withPython bool) bool {
	resolved := realPath(folder)
	hadPython, entered := c.folders[resolved]
	c.folders[resolved] = hadPython || withPython
	return !entered || withPython && !hadPython
}

// holdsOthersCode reports whether a folder is hidden, or holds installed packages.
func holdsOthersCode(folder string) bool {
	name := filepath.Base(folder)
	return strings.HasPrefix(name, ".") || name == "site-packages" || name == "node_modules" ||
		exists(filepath.Join(folder, "pyvenv.cfg")) || exists(filepath.Join(folder, "conda-meta"))
}

func (c *checkCommand) wants(path string, withPython bool) bool {
	return hasExtension(path, ".tl") || withPython && isPythonFile(path) && c.isMarked(path)
}

// isMarked reports whether a Python file has a call or an assertion in a comment. A broken file that may have one
// counts, so that its error is reported.
func (c *checkCommand) isMarked(path string) bool {
	if source, err := readSource(c.cmd, path); err == nil {
		return syntax.HasDirective(source.Text)
	}
	data, err := os.ReadFile(path)
	return err != nil || bytes.Contains(bytes.ToLower(data), []byte("tlayout"))
}
