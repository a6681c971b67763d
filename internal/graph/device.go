package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
)

// markUntested notes a step that runs a kernel on another device than the CPU, where no rule was tested.
func (g *Graph) markUntested(step *Step) {
	device := step.Tensor.Device
	for i := 0; i < len(step.Inputs) && device == ""; i++ {
		device = g.Steps[step.Inputs[i]].Tensor.Device
	}
	if device == "" || step.Effect != ops.Copy && step.Effect != ops.Compute || step.HasNote(ops.DeviceDependent) {
		return
	}
	step.Notes = append(slices.Clip(step.Notes),
		ops.Because(ops.DeviceDependent, "this is what happens on the CPU; it was not verified on %s, where the strides and the copies may differ", device))
}
