package listing

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"
)

// TooLarge is what [Sum] and [Product] return instead of overflowing.
const TooLarge = math.MaxInt64

// Errors that several readers give.
var (
	ErrOverflow  = errors.New("corrupt: its sizes overflow 64 bits")
	ErrMalformed = errors.New("corrupt: its dtype, sizes, strides or offset are malformed")
)

// UnsupportedError describes a file that is in none of the formats that are read.
type UnsupportedError struct {
	Description string
	HasWeights  bool // the format exists to hold tensors, so a search of a folder must not pass over it
}

func (e *UnsupportedError) Error() string { return e.Description }

// Sum adds two numbers that are not negative.
func Sum(a, b int64) int64 { return a + min(b, TooLarge-a) }

// Product multiplies numbers that are not negative.
func Product(factors ...int64) int64 {
	result := uint64(1)
	for _, factor := range factors {
		high, low := bits.Mul64(result, uint64(factor))
		result = min(low, TooLarge)
		if high != 0 {
			result = TooLarge
		}
	}
	return int64(result)
}

// ReadAt reads part of a header. It allocates only if the file has that many bytes.
func ReadAt(r *io.SectionReader, offset, length int64) ([]byte, error) {
	if length > r.Size()-offset {
		return nil, CutOff("the header", Sum(offset, length), r.Size())
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(r, offset, length), data)
	return data, WithoutPath(err)
}

// CutOff returns the error for something that ends past the end of the file.
func CutOff(what string, end, size int64) error {
	return fmt.Errorf("cut off: %s should end at byte %d, but there are only %d bytes", what, end, size)
}

// TensorError adds a tensor's name to an error.
func TensorError(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("tensor %.200q: %w", name, err)
}

// Misplaced returns the error for a tensor whose data does not start where it should.
func Misplaced(name string, start, covered int64) error {
	return TensorError(name, fmt.Errorf("corrupt: its data starts at %d, but the data before it ends at %d", start, covered))
}

// Extent is where a storage lies in a file's data.
type Extent struct {
	Storage    int
	Start, End int64
}

// SortExtents sorts by start, with empty extents first.
func SortExtents(extents []Extent) {
	slices.SortFunc(extents, func(a, b Extent) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End), a.Storage-b.Storage)
	})
}

// ReadShards calls read for each shard in order, by its path from the checkpoint's folder. It goes on past a shard that
// fails, so that the others can still be listed, and names the first few failures.
func ReadShards[T any](shards map[string]T, read func(path string, content T) error) error {
	const named = 3
	var failures []string
	for _, path := range slices.Sorted(maps.Keys(shards)) {
		err := errors.New("it is outside the checkpoint's folder, so tlayout does not open it")
		if filepath.IsLocal(path) {
			err = read(path, shards[path])
		}
		if err != nil {
			failures = append(failures, fmt.Sprintf("shard %.200q: %v", path, err))
		}
		if len(failures) > maxBadShards {
			return fmt.Errorf("%s; and tlayout stopped at the limit of %d unreadable shards", strings.Join(failures[:named], "; "), maxBadShards)
		}
	}
	switch {
	case len(failures) == 0:
		return nil
	case len(failures) > named:
		return fmt.Errorf("%s; and %d more", strings.Join(failures[:named], "; "), len(failures)-named)
	}
	return errors.New(strings.Join(failures, "; "))
}

// WithoutPath removes the path from a file system error, since the caller names the file.
func WithoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
