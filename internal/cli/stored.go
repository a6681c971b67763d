package cli

import (
	"errors"

	"github.com/tlayout/tlayout/internal/ops"
)

// loadStored finds a tensor in a checkpoint file, for a source such as model.pt:fc.weight.
func loadStored(path, name string) (*ops.Tensor, error) {
	return nil, errors.New("stored tensors cannot be read")
}
