package bench

import (
	"cmp"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// cpuName returns the CPU's model where the system tells it, and else its architecture.
func cpuName() string {
	_, name, _ := strings.Cut(lineAfter(os.DirFS("/"), "proc/cpuinfo", "model name"), ":")
	return cmp.Or(strings.TrimSpace(name), runtime.GOARCH)
}

// availableMemory returns the bytes that can be allocated, as far as Linux's files tell: Go cannot recover from
// running out.
func availableMemory(root fs.FS) int64 {
	const (
		mostAddressable = min(1<<46, 1<<(strconv.IntSize-1)-1)
		runtimeReserve  = 256 << 20 // Go takes address space in arenas of 64 MiB, and may round up each buffer
	)
	available := int64(mostAddressable)
	if kibibytes, ok := numberAfter(root, "proc/meminfo", "MemAvailable:"); ok {
		available = min(available, kibibytes<<10)
	}
	for name, usage := range map[string]string{"Max address space": "VmSize:", "Max data size": "VmData:"} { // ulimit -v and -d
		if limit, ok := numberAfter(root, "proc/self/limits", name); ok {
			usedKibibytes, _ := numberAfter(root, "proc/self/status", usage)
			available = min(available, max(limit-usedKibibytes<<10-runtimeReserve, 0))
		}
	}
	for _, ofContainer := range [...]string{"sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		if limit, ok := numberAfter(root, ofContainer, ""); ok {
			available = min(available, limit)
		}
	}
	return available
}

// numberAfter reports false if the word after the label is missing or no number, as "unlimited" is.
func numberAfter(root fs.FS, path, label string) (int64, bool) {
	word, _, _ := strings.Cut(lineAfter(root, path, label), " ")
	n, err := strconv.ParseInt(word, 10, 64)
	return n, err == nil
}

// lineAfter returns the rest of a file's first line that starts with a label, or nothing.
func lineAfter(root fs.FS, path, label string) string {
	text, _ := fs.ReadFile(root, path)
	for line := range strings.Lines(string(text)) {
		if rest, found := strings.CutPrefix(line, label); found {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}
