package cli

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

// storedFiles loads the tensors that chains name in checkpoint files.
type storedFiles struct{ cache checkpoint.Cache }

func (s *storedFiles) load(path, name string) (*ops.Tensor, error) {
	file, err := s.cache.Read(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	stored, err := tensorNamed(file, name)
	if err != nil {
		return nil, err
	}
	t, err := file.Loaded(stored)
	if err != nil {
		return nil, diag.Errorf(diag.Unsupported, "this tensor cannot start a chain: %v", err)
	}
	return t, nil
}

// loadAll is load for a program that loads the whole file.
func (s *storedFiles) loadAll(path string) ([]eval.Stored, error) {
	file, err := s.cache.Read(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	if ops.HasWord("torchscript torch-export torch-distributed gguf", string(file.Format)) {
		return nil, diag.Errorf(diag.Unsupported, "%s is in the %s format, which this function does not load as tensors", path, file.Format)
	}
	all, storages := make([]eval.Stored, len(file.Tensors)), map[int]*ops.Storage{}
	for i := range file.Tensors {
		stored := &file.Tensors[i]
		all[i].Name = stored.Name
		if t, err := file.Loaded(stored); err == nil {
			t.Storage = cmp.Or(storages[stored.Storage], t.Storage)
			all[i].Tensor, storages[stored.Storage] = t, t.Storage
		}
	}
	return all, nil
}

// tensorNamed needs no name if the file has only one tensor.
func tensorNamed(file *checkpoint.File, name string) (*checkpoint.Tensor, error) {
	var found []*checkpoint.Tensor
	for i := range file.Tensors {
		if t := &file.Tensors[i]; t.Name == name || name == "" && len(file.Tensors) == 1 {
			found = append(found, t)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, diag.Errorf(diag.Syntax, "%d tensors in %s are named %q", len(found), file.Path, diag.Clip(name))
	case len(file.Tensors) == 0:
		return nil, diag.Errorf(diag.Syntax, "%s holds no tensors", file.Path)
	case name == "":
		return nil, diag.Errorf(diag.Syntax, "%s holds %d tensors", file.Path, len(file.Tensors)).
			WithHint("name one, as in %s:%s; for its sizes and waste, run tlayout inspect %[1]s", file.Path, diag.Clip(file.Tensors[0].Name))
	}
	return nil, noSuchTensor(file, name)
}

func noSuchTensor(file *checkpoint.File, name string) error {
	err := diag.Errorf(diag.Syntax, "%s has no tensor named %q", file.Path, diag.Clip(name))
	var near []string
	for i := range file.Tensors {
		candidate := file.Tensors[i].Name
		if strings.HasSuffix(candidate, "."+name) {
			return err.With(diag.Hint{Meant: candidate})
		}
		if len(candidate) <= 2*len(name) {
			near = append(near, candidate)
		}
	}
	return err.WithHint("tlayout inspect --all %s lists them", file.Path).Suggesting(name, near)
}
