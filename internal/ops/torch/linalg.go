package torch

import "github.com/tlayout/tlayout/internal/ops"

func linalgOps() []ops.Op {
	return nil
}
