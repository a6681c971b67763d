package ops

import "slices"

// computingFamilies lists the tables of the ops that make new values, and of those that copy elements to new places.
func computingFamilies() []family {
	return []family{
		{Torch, "Joining and gathering", slices.Concat(torchJoinOps(), torchRollOps(), torchPadOps(), torchGatherOps(), torchScatterOps())},
		{Torch, "Operators", operatorOps(Torch)},
		{Torch, "Elementwise", elementwise(slices.Concat(torchElementwiseOps(), torchWriteOps()))},
		{Torch, "Reductions", torchReduceOps()},
		{Torch, "Products", torchProductOps()},
		{Torch, "Layers", slices.Concat(torchLayerOps(), torchAttentionOps(), torchConvOps(), torchResampleOps())},
		{Torch, "Modules", torchModuleOps()},
		{NumPy, "Joining and gathering", slices.Concat(numpyJoinOps(), numpyRollOps(), numpyPadOps())},
		{NumPy, "Operators", operatorOps(NumPy)},
		{NumPy, "Elementwise", elementwise(numpyElementwiseOps())},
		{NumPy, "Reductions", numpyReduceOps()},
		{NumPy, "Products", numpyProductOps()},
	}
}

func elementwise(rows []Op) []Op {
	for i := range rows {
		rows[i].Elementwise = true
	}
	return rows
}
