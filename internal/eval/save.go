package eval

import (
	"path"
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// This file has torch.save, and torch.load of what the program saved. No file is written: the layouts are remembered.

// atStart is the attribute of the library's BytesIO that says whether the next read or write is at position 0.
const atStart = "_at_start"

// fileKey identifies a path, or a BytesIO that is at its start, and moves that on. It is nil for any other file.
func (m *machine) fileKey(file Value) any {
	switch file := file.(type) {
	case ops.Str:
		return path.Clean(string(file))
	case *interp.Object:
		if at, _ := file.Attrs.Named(atStart); at == interp.Bool(true) && !m.OnTrial() {
			file.Attrs.SetNamed(m.Thread, atStart, interp.Bool(false))
			return file
		}
	}
	return nil
}

func save(th *interp.Thread, args interp.Args) Value {
	m := hostOf(th)
	given := th.Unpack(args, "obj", "f", "pickle_module?", "pickle_protocol?", "_use_new_zipfile_serialization?")
	m.Spend(eachReachable([]Value{given[0]}, func(t *tensor) { m.Escape(t.now(), graph.LayoutRead) }))
	m.mayHaveSaved = true
	key := m.fileKey(given[1])
	if key == nil || m.OnTrial() { // it may have replaced any file
		m.saved = nil
	} else if m.saved == nil {
		m.saved = map[any]Value{key: m.asStored(given[0], map[any]any{})}
	} else {
		m.saved[key] = m.asStored(given[0], map[any]any{})
	}
	return nil
}

func load(th *interp.Thread, args interp.Args) Value {
	m := hostOf(th)
	if len(args) == 0 || args[0].Keyword != "" {
		return loader(true)(th, args)
	}
	saved, found := m.saved[m.fileKey(args[0].Value)]
	if !found {
		return loader(true)(th, args)
	}
	if m.hasOtherOptions(args[1:], "weights_only") {
		return m.notFollowed(unknownLoadOptions(), true)
	}
	loaded := m.asStored(saved, map[any]any{})
	if slices.ContainsFunc(args[1:], func(arg ops.Arg) bool { return m.PlainStr(arg.Value) == "cpu" }) {
		m.eachTensor(loaded, func(t *tensor) {
			m.needData(t.at)
			t.at.Device = ""
		})
	}
	return loaded
}

// asStored returns a value as it comes back from a file: each tensor keeps its layout, in a copy of its whole storage.
// made holds the copies of storages and of tensors, so that what was shared stays shared.
func (m *machine) asStored(v Value, made map[any]any) (stored Value) {
	m.Spend(1)
	again := func(item Value) (stored Value) {
		m.Nested(func() { stored = m.asStored(item, made) })
		return stored
	}
	switch v := v.(type) {
	case nil, ops.Str, interp.Bool, interp.Int, interp.Float, *size, dtype, *interp.Unknown:
		return v
	case interp.Tuple:
		return interp.Tuple(each.Map(v, again))
	case *interp.List:
		return m.NewList(each.Map(v.Items, again))
	case *tensor:
		if now := v.now(); v.lost == nil && now.Framework == ops.Torch && now.Borrowed == nil && !m.uncertain[now.Storage] && !m.mayHaveRoomToSpare(now) {
			if made[now.Storage] == nil {
				made[now.Storage] = &ops.Storage{ID: ops.Unnumbered, Bytes: now.Storage.Bytes}
			}
			if made[v.object] == nil {
				t := &ops.Tensor{Layout: now.Layout, Framework: ops.Torch, Storage: made[now.Storage].(*ops.Storage), Step: ops.Unnumbered, Device: now.Device,
					Conjugated: now.Conjugated}
				if now.RequiresGrad() {
					t.Grad = ops.Leaf
				}
				made[v.object] = &tensor{object: &object{isParameter: v.isParameter}, at: t}
			}
			return made[v.object].(*tensor)
		}
	default:
		if entries, ok := m.Base(v).(*interp.Dict); ok && (entries == v || interp.ClassOf(v).Name == "OrderedDict") {
			copied := m.Call(interp.ClassOf(v), nil)
			for key, item := range entries.All() {
				m.SetIndex(copied, key, again(item))
			}
			return copied
		}
	}
	return m.NewUnknown("tlayout does not know how this %s comes back from a file", interp.ClassOf(v).Name)
}
