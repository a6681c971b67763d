// Package sharded reads the index.json of a checkpoint that is split over several files.
package sharded

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/rawjson"
	"github.com/tlayout/tlayout/internal/checkpoint/safetensors"
)

// maxLead is how much of a file is searched for a weight map. Only a short "metadata" object comes before that.
const maxLead = 1 << 20

const byteOrderMark = "\xef\xbb\xbf"

// Is looks for JSON with a weight map in a file that starts with head.
func Is(head []byte, r *io.SectionReader) bool {
	text := bytes.TrimSpace(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	if safetensors.Is(head) || !bytes.HasPrefix(text, []byte("{")) {
		return false
	}
	text, err := listing.ReadAt(r, 0, min(r.Size(), maxLead))
	return err == nil && bytes.Contains(text, []byte(`"weight_map"`))
}

// ReadIndex returns the names of the tensors in each shard, by the shard's path from the index's folder.
func ReadIndex(r *io.SectionReader) (map[string][]string, error) {
	if r.Size() > listing.MaxHeaderBytes {
		return nil, fmt.Errorf("the index is larger than the limit of %d bytes", listing.MaxHeaderBytes)
	}
	text, err := listing.ReadAt(r, 0, r.Size())
	if err != nil {
		return nil, err
	}
	index, err := rawjson.Parse(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	if err != nil {
		return nil, fmt.Errorf("cut off or corrupt: the index is not JSON: %w", err)
	}
	malformed := errors.New(`corrupt: its "weight_map" does not map tensors' names to files`)
	shardOf, count := map[string]rawjson.Value{}, 0 // of two entries with one name, the later counts
	for name, shard := range index.Get("weight_map").Members() {
		if !shard.IsString() {
			return nil, malformed
		}
		if count++; count > listing.MaxTensors {
			return nil, listing.ErrTooManyTensors
		}
		shardOf[name.Text()] = shard
	}
	if count == 0 {
		return nil, malformed
	}
	shards := map[string][]string{}
	for name, shard := range shardOf {
		path := filepath.Clean(shard.Text())
		shards[path] = append(shards[path], name)
	}
	return shards, nil
}

// Read lists all the shards of an index as one checkpoint. Where only some are unreadable, it
// returns the rest with the error.
func Read(r *io.SectionReader, readShard func(path string) (*listing.File, error)) (*listing.File, error) {
	shards, err := ReadIndex(r)
	if err != nil {
		return nil, err
	}
	file := &listing.File{Format: "sharded", Bytes: r.Size()}
	return file, listing.ReadShards(shards, func(path string, expected []string) error {
		shard, err := readShard(path)
		if err != nil {
			return err
		}
		return addShard(file, shard, path, expected)
	})
}

func addShard(f, shard *listing.File, name string, expected []string) error {
	present := make(map[string]bool, len(shard.Tensors))
	f.Bytes = listing.Sum(f.Bytes, shard.Bytes)
	for _, note := range shard.Notes {
		f.Notes = append(f.Notes, name+": "+note)
	}
	for _, t := range shard.Tensors {
		present[t.Name] = true
	}
	if err := f.Include(shard, "", filepath.ToSlash(name)); err != nil {
		return err
	}
	if missing := slices.DeleteFunc(expected, func(name string) bool { return present[name] }); len(missing) > 0 {
		return fmt.Errorf("the index says that %.200q is in this shard, but it is not", slices.Min(missing))
	}
	return nil
}
