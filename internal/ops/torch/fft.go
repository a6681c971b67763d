package torch

import "github.com/tlayout/tlayout/internal/ops"

func fftOps() []ops.Op {
	return nil
}
