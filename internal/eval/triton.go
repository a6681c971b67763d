package eval

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

func isTritonKernel(callee *interp.Unknown) bool {
	return strings.HasPrefix(callee.Decorator, "triton.")
}

// launch stands for a Triton kernel's launch, which may write to its tensors but returns none.
func (m *machine) launch(args interp.Args) Value {
	var strided []string
	for i, arg := range args {
		if t, ok := arg.Value.(*tensor); ok && t.lost == nil && !t.now().Contiguous(m.Env) {
			strides, _ := t.now().Strides()
			strided = append(strided, fmt.Sprintf("argument %d is not contiguous, with strides %v", i+1, ops.Shape(strides)))
		}
	}
	m.pass(args)
	err := diag.Errorf(diag.Unsupported, "tlayout does not read Triton kernels")
	if strided != nil {
		err.Message += ", but " + diag.And(strided)
		err.WithHint("a kernel gets only a tensor's address, so pass it the strides too, or call contiguous() first")
	}
	return m.notFollowed(err, false)
}
