package listing

import (
	"errors"
	"fmt"

	"github.com/tlayout/tlayout/internal/layout"
)

// Limits in every format. They keep a small file from asking for much time or memory.
const (
	MaxTensors     = 1_000_000
	MaxHeaderBytes = 100_000_000        // a JSON header, an index, a zip's directory, or all that is loaded from a zip
	MaxSizes       = layout.MaxRank + 1 // reading this much of a shape is enough to refuse it

	maxDims        = 5_000_000  // of all tensors together
	maxNameBytes   = 128 << 20  // likewise
	maxOpcodes     = 12_000_000 // a tensor takes about 30
	maxStringBytes = 128 << 20  // of all the strings that pickles keep
	maxNumPyValues = 5_000_000
	maxBadShards   = 10_000
)

// ErrTooManyTensors is the error for more than [MaxTensors].
var ErrTooManyTensors = errors.New("it holds more than the limit of 1000000 tensors")

// Tally counts a checkpoint's tensors against the limits.
type Tally struct{ tensors, dims, nameBytes int }

// Count adds a tensor.
func (t *Tally) Count(name string, shape []int64) error {
	t.tensors, t.dims, t.nameBytes = t.tensors+1, t.dims+len(shape), t.nameBytes+len(name)
	switch {
	case t.tensors > MaxTensors:
		return ErrTooManyTensors
	case t.dims > maxDims:
		return fmt.Errorf("its tensors have more than the limit of %d dims in all", maxDims)
	case t.nameBytes > maxNameBytes:
		return fmt.Errorf("its tensors' names take more than the limit of %d MiB", maxNameBytes>>20)
	}
	return nil
}

// Budget counts the work on one file against the limits. All the pickles and archives inside the file share it.
type Budget struct {
	opcodes, stringBytes, numPyValues int
	loaded                            int64
}

// Opcode counts an instruction of a pickle, with the length of its string.
func (b *Budget) Opcode(stringBytes int) error {
	b.opcodes, b.stringBytes = b.opcodes+1, b.stringBytes+stringBytes
	switch {
	case b.opcodes > maxOpcodes:
		return fmt.Errorf("the file has more than the limit of %d opcodes", maxOpcodes)
	case b.stringBytes > maxStringBytes:
		return fmt.Errorf("the file's strings take more than the limit of %d MiB", maxStringBytes>>20)
	}
	return nil
}

// Load counts bytes of an archive that are decompressed, or parsed as JSON or as .npy headers.
func (b *Budget) Load(bytes uint64) error {
	if b.loaded = Sum(b.loaded, int64(min(bytes, TooLarge))); b.loaded > MaxHeaderBytes {
		return fmt.Errorf("its metadata takes more than the limit of %d bytes once unpacked", MaxHeaderBytes)
	}
	return nil
}

// NumPyValues counts the values that describe arrays: sizes, and the names and types of fields.
func (b *Budget) NumPyValues(count int) error {
	if b.numPyValues += count; b.numPyValues > maxNumPyValues {
		return fmt.Errorf("the descriptions of its NumPy arrays have more than the limit of %d values", maxNumPyValues)
	}
	return nil
}
