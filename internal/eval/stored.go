package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// Stored is a tensor in a checkpoint file.
type Stored struct {
	Name   string      // keys and indices joined by dots; empty if the file is one tensor
	Tensor *ops.Tensor // nil if it has no strided layout
}

// loader returns torch.load, np.load or safetensors' load_file. Only the header of the file is read.
func loader(nests bool) func(*interp.Thread, interp.Args) Value {
	return func(th *interp.Thread, args interp.Args) Value {
		m := hostOf(th)
		args, readOnly := withoutMapping(args)
		stored, err := m.readStored(args)
		if err != nil {
			return m.notFollowed(err, true)
		}
		m.SpendOnItems(8 * len(stored))
		all := th.NewDict()
		for _, s := range stored {
			var v Value = th.NewUnknown("tlayout knows no strided layout of %s", diag.Clip(s.Name))
			if s.Tensor != nil {
				s.Tensor.ReadOnly = readOnly && s.Name == "" // an .npz is never mapped
				v = &tensor{object: &object{mayBeView: s.Tensor.Framework == ops.NumPy}, at: s.Tensor}
			}
			if s.Name == "" {
				return v
			}
			all.SetNamed(th, s.Name, v)
		}
		if nests {
			return pickled(th, all, "")
		}
		return all
	}
}

// withoutMapping takes np.load's mmap_mode out of the arguments, and reports whether it makes the array read-only.
func withoutMapping(args interp.Args) (rest interp.Args, readOnly bool) {
	rest = slices.DeleteFunc(slices.Clone(args), func(arg ops.Arg) bool {
		mode, _ := arg.Value.(ops.Str)
		maps := arg.Keyword == "mmap_mode" && ops.HasWord("r r+ c", string(mode))
		readOnly = readOnly || maps && mode == "r"
		return maps
	})
	return rest, readOnly
}

func (m *machine) readStored(args interp.Args) ([]Stored, *diag.Error) {
	switch {
	case len(args) == 0 || !interp.Is[ops.Str](args[0].Value) || m.options.LoadAll == nil:
		return nil, diag.Errorf(diag.Unsupported, "tlayout loads only a file that is given by its name")
	case m.hasOtherOptions(args[1:], "weights_only allow_pickle"):
		return nil, unknownLoadOptions()
	case m.mayHaveSaved:
		return nil, diag.Errorf(diag.Unsupported, "the program may have written this file, but tlayout does not write files when it reads a program")
	}
	const cost = 5000 // of reading a header
	m.Spend(cost)
	stored, err := m.options.LoadAll(m.Text(args[0].Value))
	if err != nil {
		return nil, diag.Errorf(diag.Unsupported, "%v", err)
	}
	return stored, nil
}

// hasOtherOptions reports whether a load is given anything but None, the CPU, and some keywords that change no layout.
func (m *machine) hasOtherOptions(options interp.Args, harmless string) bool {
	return slices.ContainsFunc(options, func(arg ops.Arg) bool {
		return arg.Value != nil && !ops.HasWord(harmless, arg.Keyword) && m.PlainStr(arg.Value) != "cpu"
	})
}

func unknownLoadOptions() *diag.Error {
	return diag.Errorf(diag.Unsupported, "tlayout does not know these options for loading")
}

// pickled returns a container in a file of torch.save. Its tensors can be looked up, but what else it holds is not known.
func pickled(th *interp.Thread, all *interp.Dict, prefix string) *interp.Unknown {
	u := th.NewUnknown("of a PyTorch checkpoint, tlayout knows only the tensors that are looked up by key")
	u.Err.WithHint("tlayout inspect lists them all")
	u.Item = func(key Value) (Value, bool) {
		name := prefix + th.Str(key)
		if slices.ContainsFunc(all.Keys(th), func(known Value) bool { return strings.HasPrefix(th.Text(known), name+".") }) {
			return pickled(th, all, name+"."), true
		}
		return all.Named(name)
	}
	return u
}
