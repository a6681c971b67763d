package ops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// ForChain returns the op that a chain's stage names. An exact match comes first, then one in any case.
// A pattern as the first argument tells einops' repeat from the frameworks' own.
func ForChain(framework Framework, name string, pattern bool) (*Op, *diag.Error) {
	isStep := func(op *Op) bool { return op.Framework == framework && op.InChains() }
	fits := func(op *Op) bool { return isStep(op) && (op.Forms == Einops) == pattern }
	if op := theTable().first(name, fits); op != nil {
		return op, nil
	}
	if op := theTable().first(name, isStep); op != nil {
		return op, nil
	}
	if !Exists(name) {
		if respelled := respell(framework, name); respelled != name {
			return ForChain(framework, respelled, pattern)
		}
	}
	if op := Find(framework, name, AnyForm); op != nil {
		return nil, diag.Errorf(diag.Unsupported, "%s does not turn one tensor into another, so it is no step of a chain", name).
			WithHint("write Python instead, as in %s", op.Python())
	}
	return nil, Unknown(framework, name, AnyForm)
}

func respell(framework Framework, name string) string {
	for _, candidate := range Names(framework, AnyForm) {
		if strings.EqualFold(candidate, strings.ReplaceAll(name, "-", "_")) && Find(framework, candidate, AnyForm).InChains() {
			return candidate
		}
	}
	return name
}

// ListingHint is the hint of Unknown when it has none better.
const ListingHint = "`tlayout ops` lists the ops"

// Unknown explains why the framework has no op of this name in these forms.
func Unknown(framework Framework, name string, forms Form) *diag.Error {
	if op := Find(framework, name, AnyForm); op != nil {
		return diag.Errorf(diag.Unsupported, "tlayout does not know %s's %s in this form", framework.Title(), name).
			WithHint("it knows %s", op.Python())
	}
	// Python may name a real op that tlayout lacks, so there a kindred name is no typo, and the other framework's
	// op is no mix-up unless its row says so.
	other, inPython := Find(framework.Other(), name, AnyForm), forms != AnyForm
	if other == nil || inPython && (other.Counterpart == "" || forms != Method && forms != Attribute) {
		names := slices.DeleteFunc(Names(framework, forms), func(known string) bool { return inPython && strings.Contains(name, known) })
		return diag.Errorf(diag.Unsupported, "unknown op %s", diag.Clip(name)).WithHint(ListingHint).Suggesting(name, names)
	}
	err := diag.Errorf(diag.Unsupported, "%s is a %s op, and this tensor follows %s", name, other.Framework.Title(), framework.Title())
	if other.Counterpart == "" {
		return err.WithHint("pass --framework %s", other.Framework)
	}
	return err.WithHint("%s's equivalent: %s (or pass --framework %s)", framework.Title(), other.Counterpart, other.Framework)
}

// Names lists the names and aliases of the framework's ops that have one of the forms.
func Names(framework Framework, forms Form) []string {
	var names []string
	for _, op := range All() {
		if op.Framework == framework && op.Forms&forms != 0 {
			names = append(names, strings.Fields(op.Names)...)
		}
	}
	return names
}

// prefix returns what stands before an op's name in one form, such as "x." or "np.".
func (f Form) prefix(framework Framework) string {
	switch f {
	case Method, Attribute:
		return "x."
	case Functional:
		return "F."
	case Linalg:
		return "torch.linalg."
	case NN:
		return "nn."
	case Tricks:
		return "np.lib.stride_tricks."
	case Random:
		return "np.random."
	case Einops:
		return "einops."
	case Function:
		if framework == NumPy {
			return "np."
		}
		return "torch."
	}
	return ""
}

// Python shows the ways to write the op in Python, such as "x.flip(…) or torch.flip(…)".
func (op *Op) Python() string {
	var ways []string
	for form := Method; form < Builtin; form <<= 1 {
		switch way := form.prefix(op.Framework) + op.Called(); op.Forms & form {
		case Attribute:
			ways = append(ways, way)
		case form:
			ways = append(ways, way+"(…)")
		}
	}
	return cmp.Or(op.Syntax, strings.Join(ways, " or "))
}
