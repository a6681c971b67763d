package trace

import (
	"cmp"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed tracer/*.py tracer/tlayout_tracer/*.py
var tracerSource embed.FS

// tracerFolder is a private temporary folder that holds the tracer, and the records that it writes.
type tracerFolder string

// unpackTracer returns a folder to remove, even with an error.
func unpackTracer() (tracerFolder, error) {
	parent, err := filepath.Abs(os.TempDir()) // The program may change its working folder.
	if err != nil {
		return "", err
	}
	path, err := os.MkdirTemp(parent, "tlayout-trace-")
	if err != nil {
		return "", err
	}
	folder := tracerFolder(path)
	source, _ := fs.Sub(tracerSource, "tracer") // It fails only on a malformed name.
	return folder, cmp.Or(os.CopyFS(path, source), os.Mkdir(folder.records(), 0o700))
}

// records is where sitecustomize.py tells the tracer to write.
func (f tracerFolder) records() string { return filepath.Join(string(f), "records") }

// environment is our own, with the folder first on PYTHONPATH. Of two settings of one name, exec keeps the later.
func (f tracerFolder) environment() []string {
	path := string(f)
	if existing := os.Getenv("PYTHONPATH"); existing != "" {
		path += string(os.PathListSeparator) + existing
	}
	return append(os.Environ(), "PYTHONPATH="+path)
}

func (f tracerFolder) remove() { _ = os.RemoveAll(string(f)) }
