package layout

import "github.com/tlayout/tlayout/internal/dim"

// LoopOrderTorch returns the order in which PyTorch's elementwise loop nests the dims of this one operand.
func (l Layout) LoopOrderTorch(env *dim.Env) Order { return torchOrder(env, l) }
