package ops

import (
	"slices"
	"strings"
	"sync"
)

// family is a table of related ops.
type family struct {
	framework Framework
	title     string
	ops       []Op
}

// layoutFamilies lists the tables that most chains need alone.
func layoutFamilies() []family {
	return []family{
		{Torch, "Order of dims", torchOrderOps()},
		{Torch, "Shape", slices.Concat(torchShapeOps(), atLeastOps())},
		{Torch, "Parts", slices.Concat(indexOps(torchIndex), torchPartOps(), torchSplitOps(), sectionOps(Torch))},
		{Torch, "Copies", torchCopyOps()},
		{Torch, "Dtypes", slices.Concat(torchDTypeOps(), torchCastOps())},
		{Torch, "einops", einopsOps()},
		{Torch, "To NumPy", toNumPyOps()},
		{Torch, "New tensors", slices.Concat(torchCreateOps(), torchAdoptOps())},
		{Torch, "Questions", torchQueryOps()},
		{NumPy, "Order of dims", numpyOrderOps()},
		{NumPy, "Shape", slices.Concat(numpyShapeOps(), atLeastOps())},
		{NumPy, "Parts", slices.Concat(indexOps(numpyIndex), numpyPartOps(), sectionOps(NumPy))},
		{NumPy, "Copies", numpyCopyOps()},
		{NumPy, "Dtypes", numpyDTypeOps()},
		{NumPy, "einops", einopsOps()},
		{NumPy, "To PyTorch", toTorchOps()},
		{NumPy, "New arrays", numpyCreateOps()},
		{NumPy, "Questions", numpyQueryOps()},
	}
}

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

// table indexes the ops in two parts. Each is built on first use, and a signature is parsed on its op's first use,
// because building them all would be a sixth of a command's time.
type table struct{ parts [2]func() *part }

type part struct {
	all    []*Op
	byName map[string][]*Op
}

var theTable = sync.OnceValue(func() *table {
	t := new(table)
	for i, families := range [...]func() []family{layoutFamilies, computingFamilies} {
		t.parts[i] = sync.OnceValue(func() *part { return t.index(families()) })
	}
	return t
})

func (t *table) index(families []family) *part {
	const room = 224
	p := &part{all: make([]*Op, 0, room), byName: make(map[string][]*Op, room)}
	for _, f := range families {
		for i := range f.ops {
			op := &f.ops[i]
			op.Framework, op.Family, op.table, op.parsed = f.framework, f.title, t, new(parsedSignature)
			p.all = append(p.all, op)
			for name := range strings.SplitSeq(op.Names, " ") {
				p.byName[name] = append(p.byName[name], op)
			}
		}
	}
	return p
}

// first returns the first op of this name that is wanted, or nil.
func (t *table) first(name string, wanted func(*Op) bool) *Op {
	for _, part := range t.parts {
		for _, op := range part().byName[name] {
			if wanted(op) {
				return op.calledBy(name)
			}
		}
	}
	return nil
}

func (t *table) find(framework Framework, name string, forms Form) *Op {
	return t.first(name, func(op *Op) bool { return op.Framework == framework && op.Forms&forms != 0 })
}

// All lists every op, family by family.
func All() []*Op { return slices.Concat(theTable().parts[0]().all, theTable().parts[1]().all) }

// Exists reports whether either framework has an op of this name or alias.
func Exists(name string) bool { return theTable().first(name, func(*Op) bool { return true }) != nil }

// Find returns the framework's op that has this name in one of the forms, or nil.
func Find(framework Framework, name string, forms Form) *Op {
	return theTable().find(framework, name, forms)
}
