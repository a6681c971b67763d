package torch

import "github.com/tlayout/tlayout/internal/ops"

func specialOps() []ops.Op {
	return nil
}
