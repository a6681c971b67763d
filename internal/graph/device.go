package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
)

// markUntested notes a step that runs a kernel on another device than the CPU, where no copy was measured.
func (g *Graph) markUntested(step *Step) {
	device := step.Tensor.Device
	for i := 0; i < len(step.Inputs) && device == ""; i++ {
		device = g.Steps[step.Inputs[i]].Tensor.Device
	}
	if device == "" || step.Effect != ops.Copy && step.Effect != ops.Compute || step.HasNote(ops.DeviceDependent) {
		return
	}
	note := ops.Because(ops.DeviceDependent, "this is what happens on the CPU; it was not verified on %s, where the strides and the copies may differ", device)
	if device == ops.Meta {
		note = ops.Because(ops.DeviceDependent, "the meta device has no data; the copies and bytes are counted as if it had")
	}
	step.Notes = append(slices.Clip(step.Notes), note)
}
