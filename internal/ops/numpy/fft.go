package numpy

import "github.com/tlayout/tlayout/internal/ops"

func fftOps() []ops.Op {
	return nil
}
