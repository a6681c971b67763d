package trace

import (
	"cmp"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed tracer/*.py tracer/tlayout_tracer/*.py
var tracerSource embed.FS

// recordsFolder is where, in the tracer's folder, sitecustomize.py tells the tracer to write.
const recordsFolder = "records"

// unpackTracer writes the tracer to a private temporary folder. The caller must remove that, even after an error.
func unpackTracer(settings Settings) (folder string, err error) {
	parent, err := filepath.Abs(os.TempDir()) // The program may change its working folder.
	if err != nil {
		return "", err
	}
	if folder, err = os.MkdirTemp(parent, "tlayout-trace-"); err != nil {
		return "", err
	}
	source, _ := fs.Sub(tracerSource, "tracer") // It fails only on a malformed name.
	records := filepath.Join(folder, recordsFolder)
	write := func(name string, value any) error {
		text, err := json.Marshal(value)
		return cmp.Or(err, os.WriteFile(filepath.Join(records, name), text, 0o600))
	}
	err = cmp.Or(os.CopyFS(folder, source), os.Mkdir(records, 0o700), write("settings.json", settings))
	if err == nil && len(settings.Patches) > 0 { // These are needed before torch is imported.
		err = write("patches.json", settings.Patches)
	}
	return folder, err
}

// environmentWith returns our environment with a folder first on PYTHONPATH. If a name is set twice, exec uses the last.
func environmentWith(folder string) []string {
	if existing := os.Getenv("PYTHONPATH"); existing != "" {
		folder += string(os.PathListSeparator) + existing
	}
	return append(os.Environ(), "PYTHONPATH="+folder)
}
