package distributed

import (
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
	return pieceKey{name, fmt.Sprint(start)}
}

var errMalformed = errors.New("corrupt: it is not the metadata that torch.distributed.checkpoint writes")

func ints(v pickle.Value, field string) []int64 {
	return pickle.Ints(pickle.Field(v, field), listing.MaxSizes)
}

// readMetadata returns the entries in the order that they were saved.
func readMetadata(r *io.SectionReader) ([]entry, error) {
	metadata, err := pickle.NewDecoder(r).Decode()
	if err != nil {
		return nil, err
	}
	values, hasValues := pickle.Field(metadata, "state_dict_metadata").(*pickle.Dict)
	places, hasPlaces := pickle.Field(metadata, "storage_data").(*pickle.Dict)
	if !hasValues || !hasPlaces {
		return nil, errMalformed
	}
	if max(len(values.Entries), len(places.Entries)) > listing.MaxTensors {
		return nil, listing.ErrTooManyTensors
	}
	unclaimed := make(map[pieceKey]pickle.Value, len(places.Entries))
	for _, place := range places.Entries {
		name, _ := pickle.Field(place.Key, "fqn").(pickle.String)
		unclaimed[keyOf(string(name), ints(place.Key, "offset"))] = place.Value
	}
	entries := make([]entry, len(values.Entries))
	for i, value := range values.Entries {
		name, ok := value.Key.(pickle.String)
		if !ok {
			return nil, errMalformed
		}
		entries[i].name = string(name)
		if err := entries[i].read(value.Value, unclaimed); err != nil {
			return nil, listing.TensorError(string(name), err)
		}
	}
	return entries, nil
}

func (e *entry) read(value pickle.Value, unclaimed map[pieceKey]pickle.Value) error {
	properties, isTensor := pickle.Field(value, "properties").(*pickle.Object)
	if !isTensor {
		return e.claim(nil, nil, unclaimed)
	}
	dtype, ok := pickle.At(pickle.Items(properties.State), 0).(pickle.Global)
	if !ok { // older versions pickled the properties by name
		dtype, ok = pickle.Field(properties, "dtype").(pickle.Global)
	}
	e.dtype, e.shape = dtype.Name, ints(value, "size")
	chunks := pickle.Items(pickle.Field(value, "chunks"))
	if !ok || e.shape == nil {
		return listing.ErrMalformed
	}
	if err := listing.ValidateShape(e.shape); err != nil {
		return err
	}
	for _, chunk := range chunks {
		start, shape := ints(chunk, "offsets"), ints(chunk, "sizes")
		if !fits(start, shape, e.shape) {
			return fmt.Errorf("corrupt: a chunk of shape %v at %v does not fit in its shape, %v", shape, start, e.shape)
		}
		if err := e.claim(start, shape, unclaimed); err != nil {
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
func (e *entry) claim(start, shape []int64, unclaimed map[pieceKey]pickle.Value) error {
	key := keyOf(e.name, start)
	place, found := unclaimed[key]
	if !found && shape != nil && listing.Product(shape...) == 0 {
		return nil // empty chunks can have the same start, and so one place between them
	}
	delete(unclaimed, key)
	shard, hasShard := pickle.Field(place, "relative_path").(pickle.String)
	offset, hasOffset := pickle.Field(place, "offset").(pickle.Int)
	length, hasLength := pickle.Field(place, "length").(pickle.Int)
	if !hasShard || !hasOffset || !hasLength || offset < 0 || length < 0 {
		return errors.New("corrupt: the metadata does not say where its data is")
	}
	if transform, ok := pickle.At(pickle.Items(pickle.Field(place, "transform_descriptors")), 0).(pickle.String); ok {
		return fmt.Errorf("it was saved with the extension %.40q, which tlayout cannot undo", transform)
	}
	e.pieces = append(e.pieces, &piece{
		name: e.name, start: start, shape: shape, shard: filepath.Clean(string(shard)), offset: int64(offset), length: int64(length),
	})
	return nil
}
