package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/python/lib"
	"github.com/tlayout/tlayout/internal/syntax"
)

var printBuiltin = &interp.Builtin{Name: "print", Run: print}

func builtin(name string) (Value, bool) {
	if name == "print" {
		return printBuiltin, true
	}
	return lib.Builtin(name)
}

// usualImport returns what a name usually stands for, so that pasted code needs no imports. member may be empty.
func usualImport(name string) (module, member string) {
	switch name {
	case "torch", "numpy", "einops", "math":
		return name, ""
	case "np":
		return "numpy", ""
	case "nn":
		return "torch.nn", ""
	case "F":
		return "torch.nn.functional", ""
	case "no_grad", "inference_mode":
		return "torch", name
	case "record_function":
		return "torch.profiler", name
	case "rearrange", "repeat", "reduce":
		return "einops", name
	case "sliding_window_view", "as_strided":
		return "numpy.lib.stride_tricks", name
	}
	return "", ""
}

// Global implements interp.Host.
func (h host) Global(th *interp.Thread, name string, use interp.Use) (Value, bool) {
	frame := th.Frame()
	switch {
	case name == "__name__":
		return ops.Str(frame.Module.Name), true
	case frame.Module.IsLibrary:
		if v, found := builtin(name); found {
			return v, true
		}
		return h.lazyClass(frame.Module, name)
	case name == "__file__":
		return ops.Str(frame.Source.Name), true
	case use == interp.AsValue && frame.Module == h.main && slices.Contains(h.Env.Names(), name) && !h.Env.IsDataSize(name):
		return h.namedSize(name), true
	}
	inText := use == interp.AsValue && h.declaresHere()
	v, found := builtin(name)
	// In a shape, input and filter name sizes. Only the classes that ops take as dtypes keep their meaning.
	found = found && !slices.Contains(h.unboundParams, name) && (name != "input" || use == interp.AsCallee) &&
		(!inText || ops.HasWord("int float bool complex Ellipsis", name))
	// F means torch.nn.functional only before a dot. Elsewhere it can name a size.
	if module, member := usualImport(name); module != "" && (name != "F" || use == interp.AsOwner) {
		if v, found = h.library(module), true; member != "" {
			v = th.Attr(v, member)
		}
	}
	if !found && (inText && !h.declaring.never || !inText && use == interp.AsValue && h.declaresInOp()) {
		return h.namedSize(name), true
	}
	return v, found
}

// Missing implements interp.Host.
func (h host) Missing(th *interp.Thread, e syntax.Expr, use interp.Use) Value {
	name := syntax.Dotted(e)
	if th.Guarded("NameError") {
		th.Raise(interp.NameError, "%s has no value", name)
	}
	if use == interp.AsValue && h.isIgnoredArgument() {
		return nil
	}
	// In x.view(3), it is x that has no value.
	if missing := withoutTensorAttributes(e); missing != e {
		e, name, use = missing, syntax.Dotted(missing), interp.AsValue
	}
	h.checkMixedChain(e, name)
	if th.Frame().Node = e; name == "" {
		th.Stop(diag.Errorf(diag.Limit, "a dotted name has more than %d parts", syntax.MaxNameParts))
	}
	if use == interp.AsCallee && h.hasCalls() && h.declaresHere() {
		th.Stop(h.notDefined(name))
	}
	if use == interp.AsCallee {
		u := th.NewUnknown("tlayout cannot know what %s returns", diag.Clip(name))
		u.Name = name
		h.noteUnbound(u.Err)
		return u
	}
	err := h.noValue(name)
	h.noteUnbound(err)
	th.Stop(err)
	return nil
}

func (m *machine) noteUnbound(err *diag.Error) {
	if m.unbound == nil {
		m.unbound = map[*diag.Error]bool{}
	}
	m.unbound[err] = true
}

// withoutTensorAttributes returns x for x.T.view, and self.weight for self.weight.shape.
func withoutTensorAttributes(e syntax.Expr) syntax.Expr {
	shortest := e
	for attribute, ok := e.(*syntax.Attribute); ok; attribute, ok = attribute.Of.(*syntax.Attribute) {
		if catalog.Exists(attribute.Name.Text) && syntax.Dotted(attribute.Of) != "self" || isLayerMethod(attribute.Name.Text) {
			shortest = attribute.Of
		}
	}
	return shortest
}

func isLayerMethod(name string) bool {
	return ops.HasWord("parameters buffers modules children state_dict", strings.TrimPrefix(name, "named_"))
}

// isIgnoredArgument reports whether a constructor's device or generator is being evaluated. Neither changes a layout.
func (m *machine) isIgnoredArgument() bool {
	arguments := m.Frame().Arguments
	if len(arguments) == 0 {
		return false
	}
	last := arguments[len(arguments)-1]
	callee, isOp := last.Callee.(*opFunction)
	return isOp && callee.op.Copies == ops.Creates && (last.Keyword == "device" || last.Keyword == "generator")
}

// checkMixedChain recognises the right side of "x[0] | T" or "x[0] | reshape(12)".
func (m *machine) checkMixedChain(e syntax.Expr, name string) {
	before := m.Frame().Source.Text[:e.Where().Start]
	if !m.Python || !strings.HasSuffix(strings.TrimSpace(before), "|") || !catalog.Exists(name) || m.inBinding {
		return
	}
	m.Frame().Node = e
	m.Stop(diag.Errorf(diag.Syntax, "%s can be written like this only in a chain, and this is Python code", diag.Clip(name)).WithHint(syntax.MixedHint))
}

func (m *machine) noValue(name string) *diag.Error {
	name = diag.Clip(name)
	err := diag.Errorf(diag.Syntax, "%s has no value", name)
	switch {
	case !m.Python:
		return err.With(diag.Bind("write a number or bind the name", name+"=8"))
	case m.Frame().Module != m.main:
		return err.WithHint("import or define it in this file")
	case name == "self" || name == "model":
		return err.With(diag.Bind("bind it to a layer", name+guessLayer.value))
	case strings.HasSuffix(name, "device"):
		return err.With(diag.Bind("bind it", name+"=cuda", name+"=cpu"))
	}
	err.With(diag.Bind("bind it to a tensor or a number", name+"=3x4", name+"=8"))
	var known []string
	for _, names := range [...]*interp.Dict{m.Locals(), m.main.Attrs} {
		for key := range names.All() {
			known = append(known, m.Str(key))
		}
	}
	if nearest, ok := diag.Nearest(name, known); ok && len(name) > 3 && !strings.Contains(name, ".") {
		err.Hint.Meant = nearest
	}
	return err
}
