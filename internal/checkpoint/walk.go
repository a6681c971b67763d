package checkpoint

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// walker finds and names the tensors in an unpickled value. It looks into each container once.
// One that it meets again has its tensors listed under the new name too, as state_dict does for
// a shared module, unless the walk is still inside it: that is a cycle.
type walker struct {
	file      *File
	storages  storageTable
	seen      map[pickle.Value]listing
	path      []string
	pathBytes int // with a dot after each step
	inPart    bool
	depth     int
	aliases   int
	nameBytes int
}

// listing is the range of File.Tensors found in a container, and how much of each name is the path to it.
type listing struct {
	start, end, prefix int32
	inPart             bool // it was met as a part of another tensor
}

func newWalker(file *File) *walker {
	storages := storageTable{file: file, byKey: map[string]*torchStorage{}}
	return &walker{file: file, storages: storages, seen: map[pickle.Value]listing{}}
}

func (w *walker) visit(v pickle.Value) error {
	switch v := v.(type) {
	case *pickle.Sequence:
		return w.once(v, func() error { return w.items(v.Items) })
	case *pickle.Dict:
		return w.once(v, func() error { return w.entries(v.Entries) })
	case *pickle.Object:
		return w.once(v, func() error { return w.object(v) })
	case *pickle.Persistent:
		return w.bareStorage(v)
	}
	return nil
}

// mayHoldTensors spares the walk from naming each number in a long list.
func mayHoldTensors(v pickle.Value) bool {
	switch v := v.(type) {
	case *pickle.Sequence:
		return len(v.Items) > 0
	case *pickle.Dict:
		return len(v.Entries) > 0
	case *pickle.Object, *pickle.Persistent:
		return true
	}
	return false
}

func (w *walker) child(name string, v pickle.Value) error {
	w.path, w.pathBytes = append(w.path, name), w.pathBytes+len(name)+1
	err := w.visit(v)
	w.path, w.pathBytes = w.path[:len(w.path)-1], w.pathBytes-len(name)-1
	return err
}

func (w *walker) once(container pickle.Value, look func() error) error {
	if !mayHoldTensors(container) {
		return nil
	}
	if earlier, ok := w.seen[container]; ok {
		return w.listAgain(earlier)
	}
	if w.depth++; w.depth > maxNesting {
		return fmt.Errorf("its values are nested deeper than the limit of %d", maxNesting)
	}
	w.seen[container] = listing{}
	start := len(w.file.Tensors)
	err := look()
	if end := len(w.file.Tensors); end > start {
		w.seen[container] = listing{start: int32(start), end: int32(end), prefix: int32(max(w.pathBytes-1, 0)), inPart: w.inPart}
	}
	w.depth--
	return err
}

func (w *walker) listAgain(earlier listing) error {
	if w.aliases += int(earlier.end - earlier.start); w.aliases > maxAliases {
		return fmt.Errorf("its shared references repeat more than the limit of %d tensors", maxAliases)
	}
	for _, t := range w.file.Tensors[earlier.start:earlier.end] {
		name, rest := w.name(), strings.TrimPrefix(t.Name[earlier.prefix:], ".")
		if name != "" && rest != "" {
			name += "."
		}
		t.Name, t.Part = name+rest, w.inPart || t.Part && !earlier.inPart
		if err := w.addNamed(t); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) items(items []pickle.Value) error {
	for i, item := range items {
		if !mayHoldTensors(item) {
			continue
		}
		if err := w.child(strconv.Itoa(i), item); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entries(entries []pickle.Entry) error {
	for i, entry := range entries {
		if err := w.entry(i, entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entry(i int, entry pickle.Entry) error {
	if !mayHoldTensors(entry.Key) && !mayHoldTensors(entry.Value) {
		return nil
	}
	name := label(entry.Key)
	if _, isText := entry.Key.(string); !isText && name == unlabelled {
		name = strconv.Itoa(i)
	}
	// An optimizer's state has tensors for keys.
	if mayHoldTensors(entry.Key) {
		if err := w.child(name+".key", entry.Key); err != nil {
			return err
		}
	}
	return w.child(name, entry.Value)
}

// record looks into an object of a class that is not known.
func (w *walker) record(o *pickle.Object) error {
	if err := w.arguments(o); err != nil {
		return err
	}
	parts := []pickle.Value{o.Callable, o.Keywords}
	if o.Items != nil {
		parts = append(parts, o.Items)
	}
	if o.Entries != nil {
		parts = append(parts, o.Entries)
	}
	for _, part := range parts {
		if err := w.visit(part); err != nil {
			return err
		}
	}
	return w.state(o.State)
}

func (w *walker) arguments(o *pickle.Object) error {
	if len(o.Args.Items) != 1 {
		return w.visit(o.Args)
	}
	only := o.Args.Items[0]
	if o.Callable != (pickle.Global{Module: "collections", Name: "OrderedDict"}) {
		return w.visit(only)
	}
	// Python 2 writes an OrderedDict as a list of pairs.
	return w.once(only, func() error {
		for i, item := range pickle.Items(only) {
			pair := pickle.Items(item)
			if err := w.entry(i, pickle.Entry{Key: pickle.At(pair, 0), Value: pickle.At(pair, 1)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// state looks into an object's attributes. With __slots__ they come as a pair of dicts.
func (w *walker) state(state pickle.Value) error {
	pair := pickle.Items(state)
	if _, hasSlots := pickle.At(pair, 1).(*pickle.Dict); !hasSlots || len(pair) != 2 {
		return w.attributes(state)
	}
	if err := w.attributes(pair[0]); err != nil {
		return err
	}
	return w.attributes(pair[1])
}

// attributes names a module's tensors as its state_dict would.
func (w *walker) attributes(state pickle.Value) error {
	dict, ok := state.(*pickle.Dict)
	if !ok {
		return w.visit(state)
	}
	return w.once(dict, func() (err error) {
		for i, entry := range dict.Entries {
			switch entry.Key {
			case "_parameters", "_buffers", "_modules":
				err = w.visit(entry.Value)
			default:
				err = w.entry(i, entry)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *walker) name() string { return strings.Join(w.path, ".") }

func (w *walker) add(t Tensor) error {
	t.Name, t.Part = w.name(), w.inPart
	return w.addNamed(t)
}

func (w *walker) addNamed(t Tensor) error {
	if w.nameBytes += len(t.Name); w.nameBytes > maxNameBytes {
		return fmt.Errorf("its tensors' names take more than the limit of %d MiB", maxNameBytes>>20)
	}
	return w.file.add(t)
}
