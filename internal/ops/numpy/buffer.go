package numpy

import "github.com/tlayout/tlayout/internal/ops"

func bufferOps() []ops.Op {
	return nil
}
