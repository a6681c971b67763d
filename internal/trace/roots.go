package trace

import (
	"os"
	"path/filepath"

	"github.com/tlayout/tlayout/internal/trace/journal"
)

// roots are the working folder's paths, with and without links resolved.
// Files below it are reported relative to it, so that a report is the
// same in every checkout.
type roots []string

func workingFolders() roots {
	folder, err := os.Getwd()
	if err != nil {
		return nil
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return roots{folder, resolved}
	}
	return roots{folder}
}

func (r roots) locate(line journal.Line) Location {
	return Location{File: r.name(line.File), Line: line.Line, Function: line.Function, Code: line.Code}
}

func (r roots) locateCaller(place *journal.Place) *Location {
	if place.Caller == nil {
		return nil
	}
	return new(r.locate(*place.Caller))
}

func (r roots) name(path string) string {
	for _, root := range r {
		if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(path)
}
