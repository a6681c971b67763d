package numpy

import "github.com/tlayout/tlayout/internal/ops"

func linalgOps() []ops.Op {
	return nil
}
