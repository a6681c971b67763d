package torch

import "github.com/tlayout/tlayout/internal/ops"

func rangeOps() []ops.Op {
	return nil
}
