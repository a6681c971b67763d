package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// Unknown code can do anything to what it is given, but nearly all of it only reads. This file has the calls whose
// names or arguments show that they do more. For the rest, the report says what is assumed.

// noteEffects makes unknown what a call that cannot be followed is likely to change.
func (m *machine) noteEffects(callee *interp.Unknown, args interp.Args, result *interp.Unknown) {
	name, isAssumed := callee.Name[strings.LastIndex(callee.Name, ".")+1:], false
	rebuilds := rebuildsLayers(callee.Name)
	for i, arg := range args {
		if arg.Keyword == "out" { // PyTorch resizes an out that has another shape
			m.eachTensor(arg.Value, func(t *tensor) {
				if t.now().Framework == ops.Torch && m.Env.IsZero(t.now().Count()) {
					t.lost = result
				}
			})
		}
		switch v := arg.Value.(type) {
		case *tensor:
			if i == 0 && ops.HasWord("resize_ resize_as_ set_", name) || name == "resize" && callee.Receiver == Value(v) || name == "swap_tensors" {
				v.lost = result
			}
		case *interp.Function, *interp.Method, *interp.Iterator, *interp.Generator:
			m.HandOver(v, result)
		case *interp.List:
			if isAssumed = true; name == "shuffle" {
				v.Edit(m.Thread)
				v.Items = slices.Repeat([]Value{result}, len(v.Items))
			}
		case *interp.Object, *interp.Dict, *interp.Set:
			isAssumed = true
		}
		m.Spend(eachReachable([]Value{arg.Value}, func(o *interp.Object) { m.lendLayer(o, result, rebuilds) }))
	}
	if isAssumed && m.importing == 0 {
		m.assume("tlayout assumes that this call does not change the containers and objects that it is given")
	}
	if m.importing == 0 && m.Handles(nil) {
		m.assume("tlayout assumes that this call does not raise an exception")
	}
}

// lendLayer notes that unknown code may have added attributes to an object, if that is a layer.
func (m *machine) lendLayer(o *interp.Object, result *interp.Unknown, rebuilds bool) {
	if _, isLayer := o.Attrs.Named("_modules"); !isLayer || o.Added != nil && !rebuilds {
		return
	}
	if o.Added = (&interp.Unknown{Err: result.Err, Place: result.Place, Absent: !rebuilds}); rebuilds {
		o.Attrs.SetNamed(m.Thread, "_is_rebuilt", interp.Bool(true))
		m.eachTensor(o.Attrs, func(t *tensor) { t.lost = result })
	}
}

// rebuildsLayers reports whether a function is one of PyTorch's that replace a layer's weights.
func rebuildsLayers(name string) bool {
	return !strings.Contains(name, "clip_grad") && slices.ContainsFunc([]string{"torch.nn.utils.", "torch.ao.", "torch.quantization."},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// apart calls a function that really runs on other tensors: other items of a dataset, or a worker's copies.
func (m *machine) apart(function Value, args interp.Args) Value {
	first := len(m.Steps)
	isOlder := func(t *ops.Tensor) bool { return m.Maker(t) < first || m.Steps[m.Maker(t)].Op == nil } // a stored tensor's step comes late
	result, isOwn := m.Call(function, args), true
	for i := first; i < len(m.Steps); i++ {
		if t := m.Steps[i].Tensor; m.Steps[i].InPlace && isOlder(t) {
			m.forget(t)
		}
	}
	m.Spend(eachReachable([]Value{result}, func(t *tensor) { // a worker sends an array packed
		isOwn = isOwn && !isOlder(t.now()) && (t.now().Framework == ops.Torch || t.now().Contiguous(m.Env))
	}))
	if isOwn {
		return result
	}
	m.pass(interp.Positional(result))
	return m.notFollowed(diag.Errorf(diag.Unsupported, "with workers or a random order, tlayout follows only batches of new tensors"), true)
}
