package torch

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// Limits on the walk.
const (
	maxNesting = 1000
	maxAliases = 100_000 // tensors listed again because their container is referred to again
)

// walker finds and names the tensors in an unpickled value. It looks into each container once.
// One that it meets again has its tensors listed under the new name too, as state_dict does for
// a shared module, unless the walk is still inside it: that is a cycle.
type walker struct {
	file       *listing.File
	budget     *listing.Budget
	storages   map[string]*storage // by key
	inOrder    []*storage
	dtypes     map[string]string // by the class of a storage
	seen       []int32           // by a container's number: 0 until it is met, then an index into found
	found      []contents
	path       path
	inPart     bool
	depth      int
	aliases    int
	metUntyped bool  // some storage has no dtype
	err        error // the first failure, after which nothing is visited or added
}

// contents is the range of File.Tensors found in a container, and how much of each name is the path to it.
type contents struct {
	start, end, prefix int32
	inPart             bool // it was met as a part of another tensor
}

// nothingFound is the index of the contents of every container that has no tensors, or is still being searched.
const nothingFound = 1

func newWalker(file *listing.File, budget *listing.Budget) *walker {
	return &walker{file: file, budget: budget, storages: map[string]*storage{}, dtypes: map[string]string{}, found: make([]contents, nothingFound+1)}
}

// check records an error about the current tensor, if there is one.
func (w *walker) check(err error) {
	if w.err == nil && err != nil {
		w.err = listing.TensorError(w.name(), err)
	}
}

func (w *walker) visit(v pickle.Value) {
	switch v.Kind() {
	case pickle.Tuple, pickle.List:
		w.once(v, func() {
			for i := range v.Len() {
				w.child(step{position: i}, v.At(i))
			}
		})
	case pickle.Dict:
		w.once(v, func() {
			for i := range v.Entries() {
				key, value := v.Entry(i)
				w.entry(i, key, value)
			}
		})
	case pickle.Object:
		w.once(v, func() { w.object(v.Call()) })
	case pickle.Persistent:
		w.bareStorage(v)
	}
}

func mayHoldTensors(v pickle.Value) bool {
	return v.Kind() == pickle.Object || v.Kind() == pickle.Persistent || v.Len() > 0 || v.Entries() > 0
}

func (w *walker) child(s step, v pickle.Value) {
	if mayHoldTensors(v) {
		w.path.push(s)
		w.visit(v)
		w.path.pop()
	}
}

// once calls search the first time that it meets a container, and reuses the result after that.
func (w *walker) once(container pickle.Value, search func()) {
	if w.err != nil || !mayHoldTensors(container) {
		return
	}
	number := container.Number()
	if more := number + 1 - len(w.seen); more > 0 {
		w.seen = listing.Doubled(w.seen, more)[:number+1]
	}
	if w.seen[number] != 0 {
		w.listAgain(w.found[w.seen[number]])
		return
	}
	if w.depth++; w.depth > maxNesting {
		w.err = fmt.Errorf("its values are nested deeper than the limit of %d", maxNesting)
		return
	}
	w.seen[number] = nothingFound
	start := len(w.file.Tensors)
	search()
	if end := len(w.file.Tensors); end > start {
		w.seen[number] = int32(len(w.found))
		w.found = append(listing.Doubled(w.found, 1), contents{int32(start), int32(end), int32(len(w.path.spell())), w.inPart})
	}
	w.depth--
}

func (w *walker) listAgain(earlier contents) {
	if w.aliases += int(earlier.end - earlier.start); w.aliases > maxAliases {
		w.err = fmt.Errorf("its shared references repeat more than the limit of %d tensors", maxAliases)
	}
	for i := earlier.start; i < earlier.end && w.err == nil; i++ {
		t := w.file.Tensors[i]
		t.Name = listing.JoinNames(w.name(), strings.TrimPrefix(t.Name[earlier.prefix:], "."))
		t.Part = w.inPart || t.Part && !earlier.inPart
		w.addNamed(t)
	}
}

func (w *walker) entry(i int, key, value pickle.Value) {
	// An optimizer's state has tensors for keys.
	w.child(step{key: key, keyed: true, position: i, suffix: ".key"}, key)
	w.child(step{key: key, keyed: true, position: i}, value)
}

// instance searches an object of a class that is not known.
func (w *walker) instance(o pickle.Call) {
	switch first := o.Args.At(0); {
	case o.Args.Len() != 1:
		w.visit(o.Args)
	case o.Callable.Module() == "collections" && o.Callable.Name() == "OrderedDict":
		// Python 2 writes its entries as a list of pairs.
		w.once(first, func() {
			for i := range first.Len() {
				w.entry(i, first.At(i).At(0), first.At(i).At(1))
			}
		})
	default:
		w.visit(first)
	}
	w.visit(o.Callable)
	w.visit(o.Keywords)
	w.visit(o.Appended)
	w.visit(o.Assigned)
	w.state(o.State)
}

// state searches an object's attributes. With __slots__ they come as a pair of dicts.
func (w *walker) state(state pickle.Value) {
	if state.Len() == 2 && state.At(1).Kind() == pickle.Dict {
		w.attributes(state.At(0))
		state = state.At(1)
	}
	w.attributes(state)
}

// attributes names a module's tensors as its state_dict would.
func (w *walker) attributes(state pickle.Value) {
	if state.Kind() != pickle.Dict {
		w.visit(state)
		return
	}
	w.once(state, func() {
		for i := range state.Entries() {
			switch key, value := state.Entry(i); key.Text() {
			case "_parameters", "_buffers", "_modules":
				w.visit(value)
			default:
				w.entry(i, key, value)
			}
		}
	})
}

func (w *walker) name() string { return string(w.path.spell()) }

func (w *walker) add(t listing.Tensor) {
	t.Name, t.Part = w.name(), w.inPart
	w.addNamed(t)
}

func (w *walker) addNamed(t listing.Tensor) {
	if w.err == nil {
		w.err = w.file.Add(t)
	}
}
