package torch

import "github.com/tlayout/tlayout/internal/ops"

func rearrangeOps() []ops.Op {
	return nil
}
