// Package catalog finds an op by its name, and explains why a name is not found.
package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/numpy"
	"github.com/tlayout/tlayout/internal/ops/torch"
)

// table is a part of one framework's ops. Each is indexed on first use, because indexing them all would take a sixth
// of a command's time.
type table struct {
	framework ops.Framework
	families  func() []ops.Family

	once   sync.Once
	all    []*ops.Op
	byName map[string][]*ops.Op
}

var tables = [...]table{
	{framework: ops.Torch, families: torch.LayoutOps},
	{framework: ops.Torch, families: torch.PythonOps},
	{framework: ops.NumPy, families: numpy.LayoutOps},
	{framework: ops.NumPy, families: numpy.PythonOps},
	{framework: ops.Torch, families: torch.ComputeOps},
	{framework: ops.NumPy, families: numpy.ComputeOps},
	{framework: ops.Torch, families: torch.RareOps},
	{framework: ops.NumPy, families: numpy.RareOps},
}

func (t *table) indexed() *table {
	t.once.Do(func() {
		families, rows := t.families(), 0
		for _, family := range families {
			rows += len(family.Ops)
		}
		catalog := &ops.Catalog{Find: Find, ForChain: ForChain}
		t.all, t.byName = make([]*ops.Op, 0, rows), make(map[string][]*ops.Op, rows+rows/4)
		for _, family := range families {
			for i := range family.Ops {
				op := &family.Ops[i]
				op.AddTo(catalog, t.framework, family.Title)
				t.all = append(t.all, op)
				for name := range strings.SplitSeq(op.Names, " ") {
					if earlier := t.byName[name]; earlier != nil {
						t.byName[name] = append(earlier, op)
					} else { // most names have one row, and need no slice of their own
						t.byName[name] = slices.Clip(t.all[len(t.all)-1:])
					}
				}
			}
		}
	})
	return t
}

// first returns the framework's first op of this name that matches, or nil.
func first(framework ops.Framework, name string, matches func(*ops.Op) bool) *ops.Op {
	for i := range tables {
		if t := &tables[i]; t.framework == framework {
			named := t.indexed().byName[name]
			if found := slices.IndexFunc(named, matches); found >= 0 {
				return named[found].CalledAs(name)
			}
		}
	}
	return nil
}

// All lists every op, family by family.
func All() []*ops.Op {
	var all []*ops.Op
	for i := range tables {
		all = append(all, tables[i].indexed().all...)
	}
	return all
}

// Exists reports whether either framework has an op of this name or alias.
func Exists(name string) bool {
	return Find(ops.Torch, name, ops.AnyForm) != nil || Find(ops.NumPy, name, ops.AnyForm) != nil
}

// Find returns the framework's op that has this name in one of the forms, or nil.
func Find(framework ops.Framework, name string, forms ops.Form) *ops.Op {
	return first(framework, name, func(op *ops.Op) bool { return op.Forms&forms != 0 })
}

// ForChain returns the op that a chain's stage names. It ignores case only if there is no exact match. pattern says that
// the first argument is an einops pattern, which chooses einops' repeat over the framework's.
func ForChain(framework ops.Framework, name string, pattern bool) (*ops.Op, *diag.Error) {
	fits := func(op *ops.Op) bool { return op.InChains() && (op.Forms == ops.Einops) == pattern }
	if op := first(framework, name, fits); op != nil {
		return op, nil
	}
	if op := first(framework, name, (*ops.Op).InChains); op != nil {
		return op, nil
	}
	if !Exists(name) {
		if respelled := respell(framework, name); respelled != name {
			return ForChain(framework, respelled, pattern)
		}
	}
	if op := Find(framework, name, ops.AnyForm); op != nil {
		return nil, diag.Errorf(diag.Unsupported, "%s does not turn one tensor into another, so it cannot be a step of a chain", name).
			WithHint("write Python instead, as in %s", op.Python())
	}
	return nil, Unknown(framework, name, ops.AnyForm)
}

func respell(framework ops.Framework, name string) string {
	for _, candidate := range Names(framework, ops.AnyForm) {
		if strings.EqualFold(candidate, strings.ReplaceAll(name, "-", "_")) && Find(framework, candidate, ops.AnyForm).InChains() {
			return candidate
		}
	}
	return name
}

// Unknown explains why the framework has no op of this name in these forms.
func Unknown(framework ops.Framework, name string, forms ops.Form) *diag.Error {
	if op := Find(framework, name, ops.AnyForm); op != nil {
		return diag.Errorf(diag.Unsupported, "tlayout does not know %s's %s in this form", framework.Title(), name).
			WithHint("it knows %s", op.Python())
	}
	// Python may call a real op that tlayout lacks. So a name that contains a known one is not treated as a typo, and the
	// other framework's op is mentioned only if its row names a counterpart.
	other, inPython := Find(framework.Other(), name, ops.AnyForm), forms != ops.AnyForm
	if other == nil || inPython && (other.Counterpart == "" || forms != ops.Method && forms != ops.Attribute) {
		names := slices.DeleteFunc(Names(framework, forms), func(known string) bool { return inPython && strings.Contains(name, known) })
		return diag.Errorf(diag.Unsupported, "unknown op %s", diag.Clip(name)).With(diag.Set("list the ops", diag.OpList)).Suggesting(name, names)
	}
	if ops.HasWord(unmodelled[framework], name) {
		return diag.Errorf(diag.Unsupported, "tlayout does not know %s's %s as an op on a tensor", framework.Title(), name).With(diag.Set("list the ops", diag.OpList))
	}
	err := diag.Errorf(diag.Unsupported, "%s is a %s op, and this tensor follows %s", name, other.Framework.Title(), framework.Title())
	if other.Counterpart == "" {
		return err.With(ops.SwitchTo(other.Framework, ""))
	}
	return err.With(ops.SwitchTo(other.Framework, framework.Title()+"'s equivalent: "+other.Counterpart))
}

// unmodelled lists the names that a framework has too, though only the other's is an op here.
var unmodelled = map[ops.Framework]string{
	ops.Torch: "indices equal random resize frombuffer",
	ops.NumPy: "data bool short histogramdd half meshgrid byte char result_type double from_dlpack long cdouble",
}

// Names lists the names and aliases of the framework's ops that have one of the forms.
func Names(framework ops.Framework, forms ops.Form) []string {
	var names []string
	for _, op := range All() {
		if op.Framework == framework && op.Forms&forms != 0 {
			names = append(names, strings.Fields(op.Names)...)
		}
	}
	return names
}
