// Package distributed reads a folder of torch.distributed.checkpoint. Its .metadata file says where each chunk of each
// tensor is in the .distcp files, and a chunk is a whole file of torch.save.
package distributed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/safetensors"
	"github.com/tlayout/tlayout/internal/checkpoint/torch"
)

// IndexName is the name of the metadata file.
const IndexName = ".metadata"

// Is looks for a pickle that starts by naming the module of the metadata's class.
func Is(head []byte) bool {
	const proto, moduleWithin = 0x80, 64
	head = head[:min(len(head), moduleWithin)]
	return bytes.HasPrefix(head, []byte{proto}) && bytes.Contains(head, []byte("torch.distributed.")) && bytes.Contains(head, []byte("checkpoint.metadata"))
}

// Shards returns the files that the metadata refers to, and none if it is unreadable.
func Shards(r *io.SectionReader) []string {
	entries, _ := readMetadata(r)
	return slices.Collect(maps.Keys(byShard(entries)))
}

func byShard(entries []entry) map[string][]*piece {
	shards := map[string][]*piece{}
	for _, e := range entries {
		for _, p := range e.pieces {
			shards[p.shard] = append(shards[p.shard], p)
		}
	}
	return shards
}

// Opener passes a shard, with its first bytes, to use.
type Opener func(shard string, use func(head []byte, r *io.SectionReader) (*listing.File, error)) (*listing.File, error)

// Read lists the checkpoint whose metadata is r. Where only some shards are unreadable, it returns the rest with the error.
func Read(r *io.SectionReader, open Opener) (*listing.File, error) {
	entries, err := readMetadata(r)
	if err != nil {
		return nil, err
	}
	file := &listing.File{Format: "torch-distributed", Bytes: r.Size()}
	var held listing.Tally // the pieces' tensors, which are listed only at the end
	failures := listing.ReadShards(byShard(entries), func(shard string, pieces []*piece) error {
		_, err := open(shard, func(head []byte, r *io.SectionReader) (*listing.File, error) {
			file.Bytes = listing.Sum(file.Bytes, r.Size())
			return nil, readShard(head, r, pieces, &held)
		})
		return err
	})
	for _, e := range entries {
		if err := e.addTo(file); err != nil {
			return nil, err
		}
	}
	return file, failures
}

// readShard gives each piece its content.
func readShard(head []byte, r *io.SectionReader, pieces []*piece, held *listing.Tally) error {
	if safetensors.Is(head) {
		return readSafetensors(r, pieces)
	}
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.offset, b.offset) })
	covered, budget := int64(0), new(listing.Budget)
	for _, p := range pieces {
		if p.offset < covered {
			return listing.Misplaced(p.name, p.offset, covered)
		}
		if covered = listing.Sum(p.offset, p.length); covered > r.Size() {
			return listing.TensorError(p.name, listing.CutOff("its data", covered, r.Size()))
		}
		data := io.NewSectionReader(r, p.offset, p.length)
		// A custom planner may write any bytes for a value that is not a tensor.
		if signature, _ := listing.ReadAt(data, 0, 4); p.shape == nil && !archive.Is(signature) {
			continue
		}
		content, err := torch.ReadEmbedded(data, budget)
		if err != nil {
			return listing.TensorError(p.name, err)
		}
		for _, t := range content.Tensors {
			if err := held.Count(t.Name, t.Shape); err != nil {
				return err
			}
		}
		if err := p.fill(content); err != nil {
			return err
		}
	}
	return nil
}

// readSafetensors reads a shard that is one safetensors file, in which a chunk has the name of its tensor.
func readSafetensors(r *io.SectionReader, pieces []*piece) error {
	shard := &listing.File{Bytes: r.Size()}
	if err := safetensors.Read(shard, r); err != nil {
		return err
	}
	for _, p := range pieces {
		content := &listing.File{}
		if i, found := slices.BinarySearchFunc(shard.Tensors, p.name, func(t listing.Tensor, name string) int { return cmp.Compare(t.Name, name) }); found {
			t := shard.Tensors[i]
			t.Name, t.Storage = "", content.AddStorage(shard.Storages[t.Storage])
			content.Tensors = []listing.Tensor{t}
		}
		if err := p.fill(content); err != nil {
			return err
		}
	}
	return nil
}

// fill sets the content of a piece, after checking that a chunk is the tensor that the metadata describes.
func (p *piece) fill(content *listing.File) error {
	switch {
	case p.shape == nil:
	case len(content.Tensors) == 0 || content.Tensors[0].Name != "":
		return listing.TensorError(p.name, errors.New("corrupt: the metadata says that it is in this shard, but it is not"))
	case !fits(make([]int64, len(p.shape)), p.shape, content.Tensors[0].Shape): // PyTorch ignores padding
		return listing.TensorError(p.name, fmt.Errorf("corrupt: a chunk should have shape %v, but has %v", p.shape, content.Tensors[0].Shape))
	}
	p.content = content
	return nil
}

// addTo lists a tensor that was saved whole under its own name. Any other has no strides, and is followed by its chunks.
func (e *entry) addTo(file *listing.File) error {
	whole := e.shape == nil || len(e.pieces) == 1 && slices.Equal(e.pieces[0].shape, e.shape)
	if !whole {
		if err := file.Add(listing.Tensor{Name: e.name, Kind: listing.Chunked, DType: e.dtype, Shape: e.shape, Storage: listing.NoStorage}); err != nil {
			return err
		}
	}
	for i, p := range e.pieces {
		if p.content == nil {
			continue
		}
		name := e.name
		if !whole {
			name = fmt.Sprint(e.name, ".chunk", i)
			p.content.Tensors[0].Chunk = &listing.Chunk{Of: e.name, Start: p.start}
		}
		if err := file.Include(p.content, name, filepath.ToSlash(p.shard)); err != nil {
			return err
		}
	}
	return nil
}
