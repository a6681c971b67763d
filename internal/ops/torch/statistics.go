package torch

import "github.com/tlayout/tlayout/internal/ops"

func statisticOps() []ops.Op {
	return nil
}
