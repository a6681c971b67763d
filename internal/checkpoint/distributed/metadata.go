package distributed

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// entry is one value of the state dict.
type entry struct {
	name   string
	dtype  string
	shape  []int64 // nil if it is not a tensor
	pieces []*piece
}

// piece is a range of a shard. It holds a chunk of a tensor, or a value that is not a tensor.
type piece struct {
	name           string
	start, shape   []int64 // of a chunk
	shard          string
	offset, length int64
	content        *listing.File // nil until it is read
}

// pieceKey has a chunk's start as text, which is empty for a value that is not a tensor.
type pieceKey struct{ name, start string }

func keyOf(name string, start []int64) pieceKey {
	if start == nil {
		return pieceKey{name: name}
	}
	text := []byte{'@'}
	for _, n := range start {
		text = binary.AppendVarint(text, n)
	}
	return pieceKey{name, string(text)}
}

var errMalformed = errors.New("corrupt: it is not the metadata that torch.distributed.checkpoint writes")

// metadataReader gives each piece its place in a shard.
type metadataReader struct {
	unclaimed map[pieceKey]pickle.Value
	tally     listing.Tally // of places, entries and chunks alike, since a pickle can repeat any of them at no cost
}

// readMetadata returns the entries in the order that they were saved.
func readMetadata(r *io.SectionReader) ([]entry, error) {
	metadata, err := pickle.NewDecoder(r, new(listing.Budget)).Decode()
	if err != nil {
		return nil, err
	}
	values, places := metadata.Field("state_dict_metadata"), metadata.Field("storage_data")
	if values.Kind() != pickle.Dict || places.Kind() != pickle.Dict {
		return nil, errMalformed
	}
	m := metadataReader{unclaimed: map[pieceKey]pickle.Value{}}
	for i := range places.Entries() {
		index, place := places.Entry(i)
		name, start := index.Field("fqn").Text(), index.Field("offset").Ints()
		if err := m.tally.Count(name, start); err != nil {
			return nil, err
		}
		m.unclaimed[keyOf(name, start)] = place
	}
	var entries []entry
	for i := range values.Entries() {
		name, value := values.Entry(i)
		if name.Kind() != pickle.String {
			return nil, errMalformed
		}
		entries = append(entries, entry{name: name.Text()})
		if err := m.read(&entries[i], value); err != nil {
			return nil, listing.TensorError(name.Text(), err)
		}
	}
	return entries, nil
}

func (m *metadataReader) read(e *entry, value pickle.Value) error {
	properties := value.Field("properties")
	if properties.Kind() != pickle.Object {
		return m.claim(e, nil, nil)
	}
	dtype := properties.Call().State.At(0)
	if dtype.Kind() != pickle.Global { // older versions pickled the properties by name
		dtype = properties.Field("dtype")
	}
	if e.dtype, e.shape = dtype.Name(), value.Field("size").Ints(); dtype.Kind() != pickle.Global || e.shape == nil {
		return listing.ErrMalformed
	}
	if err := cmp.Or(listing.ValidateShape(e.shape), m.tally.Count("", e.shape)); err != nil {
		return err
	}
	chunks := value.Field("chunks")
	for i := range chunks.Len() {
		start, shape := chunks.At(i).Field("offsets").Ints(), chunks.At(i).Field("sizes").Ints()
		if !fits(start, shape, e.shape) {
			return fmt.Errorf("corrupt: a chunk of shape %v at %v does not fit in its shape, %v", shape, start, e.shape)
		}
		if err := cmp.Or(m.tally.Count("", shape), m.claim(e, start, shape)); err != nil {
			return err
		}
	}
	return nil
}

// fits reports whether a chunk lies within a tensor. An empty chunk may start past the end.
func fits(start, shape, whole []int64) bool {
	if start == nil || shape == nil || len(start) != len(whole) || len(shape) != len(whole) {
		return false
	}
	for i := range whole {
		if start[i] < 0 || shape[i] < 0 || shape[i] > 0 && listing.Sum(start[i], shape[i]) > whole[i] {
			return false
		}
	}
	return true
}

// claim adds a piece with its place in a shard. Each place is used once, which bounds the number of pieces.
func (m *metadataReader) claim(e *entry, start, shape []int64) error {
	key := keyOf(e.name, start)
	place, found := m.unclaimed[key]
	if !found && shape != nil && listing.Product(shape...) == 0 {
		return nil // empty chunks can have the same start, and so one place between them
	}
	delete(m.unclaimed, key)
	shard := place.Field("relative_path")
	offset, hasOffset := place.Field("offset").Int()
	length, hasLength := place.Field("length").Int()
	if shard.Kind() != pickle.String || !hasOffset || !hasLength || offset < 0 || length < 0 {
		return errors.New("corrupt: the metadata does not say where its data is")
	}
	if transform := place.Field("transform_descriptors").At(0); transform.Kind() == pickle.String {
		return fmt.Errorf("its data is compressed or otherwise encoded by %.40q, which tlayout does not read", transform.Text())
	}
	e.pieces = append(e.pieces, &piece{name: e.name, start: start, shape: shape, shard: filepath.Clean(shard.Text()), offset: offset, length: length})
	return nil
}
