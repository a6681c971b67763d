package listing

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/bits"
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
)

// Limits on one file, in every format.
const (
	MaxTensors     = 1_000_000
	MaxHeaderBytes = 100_000_000        // a JSON header, an index, a zip's directory, a compressed pickle, or an npz's headers
	MaxSizes       = layout.MaxRank + 1 // reading this much of a shape is enough to refuse it
	TooLarge       = math.MaxInt64      // what [Sum] and [Product] return instead of overflowing
	maxNameBytes   = 128 << 20          // all tensors' names together
)

// Errors that several readers give.
var (
	ErrTooManyTensors = errors.New("it holds more than the limit of 1000000 tensors")
	ErrOverflow       = errors.New("corrupt: its sizes overflow 64 bits")
	ErrOutsideFolder  = errors.New("it is outside the checkpoint's folder, so tlayout does not open it")
	ErrMalformed      = errors.New("corrupt: its dtype, sizes, strides or offset are malformed")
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

// ShardErrors collects the shards that could not be read, so that the others can still be listed.
type ShardErrors []string

// Add records err, unless it is nil.
func (e *ShardErrors) Add(shard string, err error) {
	if err != nil {
		*e = append(*e, fmt.Sprintf("shard %.200q: %v", shard, err))
	}
}

// Err names the first few failures. It is nil if there are none.
func (e ShardErrors) Err() error {
	const named = 3
	switch {
	case len(e) == 0:
		return nil
	case len(e) > named:
		return fmt.Errorf("%s; and %d more", strings.Join(e[:named], "; "), len(e)-named)
	}
	return errors.New(strings.Join(e, "; "))
}

// WithoutPath removes the path from a file system error, since the caller names the file.
func WithoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
