package torch

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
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
	storages   map[string]*storage // by key
	seen       map[pickle.Value]contents
	path       []string
	pathBytes  int // with a dot after each step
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

func newWalker(file *listing.File) *walker {
	return &walker{file: file, storages: map[string]*storage{}, seen: map[pickle.Value]contents{}}
}

// check records an error about the current tensor, if there is one.
func (w *walker) check(err error) {
	if w.err == nil && err != nil {
		w.err = listing.TensorError(w.name(), err)
	}
}

func (w *walker) visit(v pickle.Value) {
	switch v := v.(type) {
	case *pickle.Sequence:
		w.once(v, func() {
			for i, item := range v.Items {
				if mayHoldTensors(item) {
					w.child(strconv.Itoa(i), item)
				}
			}
		})
	case *pickle.Dict:
		w.once(v, func() {
			for i, entry := range v.Entries {
				w.entry(i, entry)
			}
		})
	case *pickle.Object:
		w.once(v, func() { w.object(v) })
	case *pickle.Persistent:
		w.bareStorage(v)
	}
}

// mayHoldTensors spares the walk from naming each number in a long list.
func mayHoldTensors(v pickle.Value) bool {
	switch v := v.(type) {
	case *pickle.Sequence:
		return v != nil && len(v.Items) > 0
	case *pickle.Dict:
		return v != nil && len(v.Entries) > 0
	case *pickle.Object, *pickle.Persistent:
		return true
	}
	return false
}

func (w *walker) child(name string, v pickle.Value) {
	w.path, w.pathBytes = append(w.path, name), w.pathBytes+len(name)+1
	w.visit(v)
	w.path, w.pathBytes = w.path[:len(w.path)-1], w.pathBytes-len(name)-1
}

// once calls search the first time that it meets a container, and reuses the result after that.
func (w *walker) once(container pickle.Value, search func()) {
	if w.err != nil || !mayHoldTensors(container) {
		return
	}
	if earlier, ok := w.seen[container]; ok {
		w.listAgain(earlier)
		return
	}
	if w.depth++; w.depth > maxNesting {
		w.err = fmt.Errorf("its values are nested deeper than the limit of %d", maxNesting)
		return
	}
	w.seen[container] = contents{}
	start := len(w.file.Tensors)
	search()
	if end := len(w.file.Tensors); end > start {
		w.seen[container] = contents{start: int32(start), end: int32(end), prefix: int32(max(w.pathBytes-1, 0)), inPart: w.inPart}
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

func (w *walker) entry(i int, entry pickle.Entry) {
	if w.err != nil || !mayHoldTensors(entry.Key) && !mayHoldTensors(entry.Value) {
		return
	}
	name := label(entry.Key)
	if _, isText := entry.Key.(pickle.String); !isText && name == unlabelled {
		name = strconv.Itoa(i)
	}
	// An optimizer's state has tensors for keys.
	if mayHoldTensors(entry.Key) {
		w.child(name+".key", entry.Key)
	}
	w.child(name, entry.Value)
}

// instance searches an object of a class that is not known.
func (w *walker) instance(o *pickle.Object) {
	switch args := o.Args.Items; {
	case len(args) != 1:
		w.visit(o.Args)
	case o.Callable == pickle.Global{Module: "collections", Name: "OrderedDict"}:
		// Python 2 writes its entries as a list of pairs.
		w.once(args[0], func() {
			for i, item := range pickle.Items(args[0]) {
				pair := pickle.Items(item)
				w.entry(i, pickle.Entry{Key: pickle.At(pair, 0), Value: pickle.At(pair, 1)})
			}
		})
	default:
		w.visit(args[0])
	}
	w.visit(o.Callable)
	w.visit(o.Keywords)
	w.visit(o.Items)
	w.visit(o.Entries)
	w.state(o.State)
}

// state searches an object's attributes. With __slots__ they come as a pair of dicts.
func (w *walker) state(state pickle.Value) {
	pair := pickle.Items(state)
	if _, hasSlots := pickle.At(pair, 1).(*pickle.Dict); hasSlots && len(pair) == 2 {
		w.attributes(pair[0])
		w.attributes(pair[1])
	} else {
		w.attributes(state)
	}
}

// attributes names a module's tensors as its state_dict would.
func (w *walker) attributes(state pickle.Value) {
	dict, ok := state.(*pickle.Dict)
	if !ok {
		w.visit(state)
		return
	}
	w.once(dict, func() {
		for i, entry := range dict.Entries {
			switch key, _ := entry.Key.(pickle.String); key {
			case "_parameters", "_buffers", "_modules":
				w.visit(entry.Value)
			default:
				w.entry(i, entry)
			}
		}
	})
}

func (w *walker) name() string { return strings.Join(w.path, ".") }

func (w *walker) add(t listing.Tensor) {
	t.Name, t.Part = w.name(), w.inPart
	w.addNamed(t)
}

func (w *walker) addNamed(t listing.Tensor) {
	if w.err == nil {
		w.err = w.file.Add(t)
	}
}

// unlabelled stands for a value that has no short spelling.
const unlabelled = "?"

// label writes a dict's key as part of a name.
func label(key pickle.Value) string {
	const longestTuple = 8
	items := pickle.Items(key)
	if len(items) == 0 || len(items) > longestTuple {
		return scalarLabel(key)
	}
	labels := each.Map(items, func(item pickle.Value) string { return fmt.Sprintf("%.64s", scalarLabel(item)) })
	return "(" + strings.Join(labels, ",") + ")"
}

func scalarLabel(key pickle.Value) string {
	switch key := key.(type) {
	case pickle.String:
		return string(key)
	case pickle.Int, pickle.Float:
		return fmt.Sprint(key)
	case pickle.Bool:
		return ops.Bool(key).String()
	case nil:
		return "None"
	case pickle.Global:
		return key.Name
	}
	return unlabelled
}
