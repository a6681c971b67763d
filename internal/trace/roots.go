package trace

import (
	"os"
	"path/filepath"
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

func (r roots) locate(location Location) Location {
	for _, root := range r {
		if relative, err := filepath.Rel(root, location.File); err == nil && filepath.IsLocal(relative) {
			location.File = relative
			break
		}
	}
	location.File = filepath.ToSlash(location.File)
	return location
}
