package checkpoint

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/distributed"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/sharded"
)

// Candidate is a file that may be a checkpoint.
type Candidate struct {
	Path     string
	InFolder bool // it was not asked for by name
}

// Find expands folders into the files below them, leaving out hidden ones, and drops the shards of
// any index that it finds. What cannot be listed stays a candidate, so that reading it fails.
func Find(paths []string) []Candidate {
	var candidates []Candidate
	isNamed := map[string]bool{} // the indexes that .distcp files stand for
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			candidates = appendFolder(candidates, path)
			continue
		}
		// A .distcp file has no names in it, and a shell's * leaves out the hidden file that does.
		if index := filepath.Join(filepath.Dir(path), distributed.IndexName); filepath.Ext(path) == ".distcp" && !isNamed[index] {
			if _, err := os.Stat(index); err == nil && !slices.Contains(paths, index) {
				candidates, isNamed[index] = append(candidates, Candidate{Path: index}), true
			}
		}
		candidates = append(candidates, Candidate{Path: path})
	}
	if len(candidates) < 2 {
		return candidates
	}
	shards := shardsOf(candidates)
	return slices.DeleteFunc(candidates, func(c Candidate) bool { return len(shards) > 0 && shards[canonicalPath(c.Path)] })
}

// appendFolder follows links to files, as a model cache is made of, but not to folders, which can loop.
func appendFolder(candidates []Candidate, folder string) []Candidate {
	entries, err := os.ReadDir(folder)
	if err != nil {
		candidates = append(candidates, Candidate{Path: folder})
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") && (entry.Name() != distributed.IndexName || entry.IsDir()):
		case entry.IsDir():
			candidates = appendFolder(candidates, path)
		case isFile(path, entry):
			candidates = append(candidates, Candidate{Path: path, InFolder: true})
		}
	}
	return candidates
}

// isFile counts a broken link as a file if it is named like a checkpoint.
func isFile(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(path)
	if err != nil {
		return namedLikeCheckpoint(path)
	}
	return info.Mode().IsRegular()
}

func shardsOf(candidates []Candidate) map[string]bool {
	shards, indexes := map[string]bool{}, []string{}
	for _, c := range candidates {
		names, isIndex := shardNames(c.Path)
		if isIndex {
			indexes = append(indexes, canonicalPath(c.Path))
		}
		for _, name := range names {
			if filepath.IsLocal(name) {
				shards[canonicalPath(filepath.Join(filepath.Dir(c.Path), name))] = true
			}
		}
	}
	for _, index := range indexes {
		delete(shards, index) // or an index that names itself would go unreported
	}
	return shards
}

// shardNames returns the files that an index lists. A file that fails here fails again when it is read, and is
// reported then.
func shardNames(path string) (names []string, isIndex bool) {
	isIndex, _ = withFile(path, func(head []byte, r *io.SectionReader) (bool, error) {
		switch {
		case sharded.Is(head, r):
			shards, _ := sharded.ReadIndex(r)
			names = slices.Collect(maps.Keys(shards))
		case distributed.Is(head):
			names = distributed.Shards(r)
		default:
			return false, nil
		}
		return true, nil
	})
	return names, isIndex
}

// canonicalPath spells a path the same way however it is reached.
func canonicalPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if _, err := os.Lstat(path); err != nil { // far quicker, and an index can name a million files that are not there
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// ignorable reports whether err, from reading c, only means that a folder holds other files too.
func (c Candidate) ignorable(err error) bool {
	unsupported, ok := errors.AsType[*listing.UnsupportedError](err)
	return ok && c.InFolder && !unsupported.HasWeights && !namedLikeCheckpoint(c.Path)
}

// Is reports whether a file is a checkpoint, by its name or else by its content.
func Is(path string) bool {
	if namedLikeCheckpoint(path) {
		return true
	}
	file, _ := Read(path)
	return file != nil
}

func namedLikeCheckpoint(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	switch filepath.Ext(name) {
	case ".pt", ".pt2", ".pth", ".distcp", ".ckpt", ".safetensors", ".npy", ".npz", ".gguf":
		return true
	case ".bin":
		return strings.Contains(name, "model")
	}
	return strings.HasSuffix(name, ".index.json") || strings.HasSuffix(name, ".pth.tar")
}
