package torch

import "github.com/tlayout/tlayout/internal/ops"

func otherLayerOps() []ops.Op {
	return nil
}
