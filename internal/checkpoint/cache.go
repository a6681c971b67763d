package checkpoint

import (
	"slices"
	"sync"
	"time"
)

// A cache keeps the most recently used files within these limits.
const (
	minCachedFiles = 2 // however large they are, so that two checkpoints can be compared
	maxCachedBytes = 16 << 20
)

// Cache saves reading a checkpoint again while it is unchanged on disk. The zero value is ready
// to use, from any number of goroutines.
type Cache struct {
	mutex   sync.Mutex
	entries []*cacheEntry // the most recently used is first
}

type cacheEntry struct {
	file   *File
	stamps map[string]stamp // of the file and its shards, by path, from just before each was read
	bytes  int
}

// stamp tells one version of a file from another. It is zero for a file that cannot be reached.
type stamp struct {
	device, inode     uint64
	size              int64
	modified, changed int64 // in Unix nanoseconds
}

// Read is like the function [Read]. Callers share the result, and must not change it.
func (c *Cache) Read(path string) (*File, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if i := slices.IndexFunc(c.entries, func(e *cacheEntry) bool { return e.file.Path == path }); i >= 0 {
		entry := c.entries[i]
		if c.entries = slices.Delete(c.entries, i, i+1); entry.isCurrent() {
			c.add(entry)
			return entry.file, nil
		}
	}
	stamps, recent, now := map[string]stamp{}, false, time.Now()
	file, err := read(path, func(path string) {
		stamps[path] = stampOf(path)
		recent = recent || stamps[path].isRecent(now)
	})
	if err == nil && !recent {
		c.add(&cacheEntry{file, stamps, memoryOf(file)})
	}
	return file, err
}

func (e *cacheEntry) isCurrent() bool {
	for path, before := range e.stamps {
		if stampOf(path) != before {
			return false
		}
	}
	return true
}

// isRecent reports whether the file system's clock may not have ticked since the file changed.
// Saving it again could then leave the same stamp.
func (s stamp) isRecent(now time.Time) bool {
	changed, tick := time.Unix(0, s.changed), 50*time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 3 * time.Second // Lustre counts whole seconds, and FAT pairs of them
	}
	return now.Sub(changed) < tick
}

func (c *Cache) add(entry *cacheEntry) {
	c.entries = slices.Insert(c.entries, 0, entry)
	bytes := 0
	for i, e := range c.entries {
		if bytes += e.bytes; i >= minCachedFiles && bytes > maxCachedBytes {
			c.entries = slices.Delete(c.entries, i, len(c.entries))
			return
		}
	}
}

// memoryOf estimates the bytes that a file's listing takes. The high cost per file keeps the list of entries short.
func memoryOf(file *File) int {
	const perFile, perTensor, perDim, perStorage = 64 << 10, 192, 16, 8
	bytes := perFile + perStorage*len(file.Storages)
	for _, t := range file.Tensors {
		bytes += perTensor + len(t.Name) + perDim*len(t.Shape)
	}
	return bytes
}
