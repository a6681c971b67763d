package main

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers is the table of docs/architecture.md, top first.
var layers = [][]string{
	{"dist"},
	{"cli"},
	{"render"},
	{"trace", "checkpoint", "bench"},
	{"analysis", "picture"},
	{"indexmap"},
	{"eval"},
	{"values"},
	{"graph"},
	{"python"},
	{"ops"},
	{"syntax"},
	{"layout"},
	{"dim", "diag", "knapsack", "schematest", "corpustest"},
	{"each", "arena"},
}

func layerOf(path string) (feature string, layer int) {
	feature, _, _ = strings.Cut(path, "/")
	return feature, slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, feature) })
}

func TestPackagesImportOnlyLowerLayers(t *testing.T) {
	const root, module = "../../internal", "github.com/tlayout/tlayout/internal/"
	checked := 0
	err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			return nil // a folder without Go files
		}
		checked++
		name, _ := filepath.Rel(root, dir)
		feature, layer := layerOf(filepath.ToSlash(name))
		if layer < 0 {
			t.Errorf("%s is in no layer", name)
		}
		if pkg.Doc == "" {
			t.Errorf("%s has no doc comment", name)
		}
		for _, imported := range pkg.Imports {
			if path, ours := strings.CutPrefix(imported, module); ours {
				if other, below := layerOf(path); other != feature && below <= layer {
					t.Errorf("%s imports %s, which is not below it", name, path)
				}
			} else if feature != "render" && (strings.Contains(imported, "tablewriter") || strings.Contains(imported, "fatih/color")) {
				t.Errorf("%s imports %s, which is for render alone", name, imported)
			}
		}
		return nil
	})
	if err != nil || checked < len(layers)/2 {
		t.Fatalf("checked %d packages: %v", checked, err)
	}
}
