package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const byteOrderMark = "\xef\xbb\xbf"

// isIndex looks for JSON with a weight map. Only a short "metadata" object comes before that.
func isIndex(r *io.SectionReader) bool {
	head, err := readAt(r, 0, min(r.Size(), headBytes))
	text := bytes.TrimSpace(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	if err != nil || isSafetensors(head) || !bytes.HasPrefix(text, []byte("{")) {
		return false
	}
	text, err = readAt(r, 0, min(r.Size(), maxIndexLead))
	return err == nil && bytes.Contains(text, []byte(`"weight_map"`))
}

// readIndex returns the names of the tensors in each shard.
func readIndex(r *io.SectionReader) (map[string][]string, error) {
	if r.Size() > maxHeaderBytes {
		return nil, fmt.Errorf("the index is larger than the limit of %d bytes", maxHeaderBytes)
	}
	text, err := readAt(r, 0, r.Size())
	if err != nil {
		return nil, err
	}
	index, err := parseJSON(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	if err != nil {
		return nil, fmt.Errorf("cut off or corrupt: the index is not JSON: %w", err)
	}
	var weightMap jsonValue
	for key, value := range index.members() {
		if key == "weight_map" {
			weightMap = value
		}
	}
	return parseWeightMap(weightMap)
}

func parseWeightMap(weightMap jsonValue) (map[string][]string, error) {
	malformed := errors.New(`corrupt: its "weight_map" does not map tensors' names to files`)
	count := 0
	for _, shard := range weightMap.members() {
		if !shard.isString() {
			return nil, malformed
		}
		if count++; count > maxTensors {
			return nil, tooManyTensors()
		}
	}
	if count == 0 {
		return nil, malformed
	}
	shards := map[string][]string{}
	for name, shard := range maps.Collect(weightMap.members()) {
		path := filepath.Clean(shard.text())
		shards[path] = append(shards[path], name)
	}
	return shards, nil
}

// readSharded lists all the shards of an index as one checkpoint.
func readSharded(path string, r *io.SectionReader, beforeOpen func(string)) (*File, error) {
	shards, err := readIndex(r)
	if err != nil {
		return nil, err
	}
	file := &File{Format: Sharded, Bytes: r.Size()}
	var failures []string
	for _, shard := range slices.Sorted(maps.Keys(shards)) {
		if err := file.addShard(filepath.Dir(path), shard, shards[shard], beforeOpen); err != nil {
			failures = append(failures, fmt.Sprintf("shard %.200q: %v", shard, err))
		}
	}
	if len(failures) == 0 {
		return file, nil
	}
	const named = 3
	if more := len(failures) - named; more > 0 {
		failures = append(failures[:named], fmt.Sprintf("and %d more", more))
	}
	return file, errors.New(strings.Join(failures, "; "))
}

func (f *File) addShard(folder, name string, expected []string, beforeOpen func(string)) error {
	if !filepath.IsLocal(name) {
		return errors.New("it lies outside the index's folder, so it is not opened")
	}
	beforeOpen(filepath.Join(folder, name))
	var shard *File
	err := withFile(filepath.Join(folder, name), func(r *io.SectionReader) (err error) {
		shard, err = decode(r)
		return err
	})
	if err != nil {
		return err
	}
	present := make(map[string]bool, len(shard.Tensors))
	first := len(f.Storages)
	f.Storages = append(f.Storages, shard.Storages...)
	f.Bytes = sum(f.Bytes, shard.Bytes)
	for _, note := range shard.Notes {
		f.Notes = append(f.Notes, name+": "+note)
	}
	for _, t := range shard.Tensors {
		present[t.Name], t.Shard = true, filepath.ToSlash(name)
		if t.Storage != NoStorage {
			t.Storage += first
		}
		if err := f.add(t); err != nil {
			return err
		}
	}
	if missing := slices.DeleteFunc(expected, func(name string) bool { return present[name] }); len(missing) > 0 {
		return fmt.Errorf("it lacks %.200q, which the index places there", slices.Min(missing))
	}
	return nil
}
