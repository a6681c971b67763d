package bench

import (
	"os"
	"runtime"
	"strconv"
	"strings"
)

// cpuName returns the CPU's model where the system tells it, and else its architecture.
func cpuName() string {
	if name := systemField("/proc/cpuinfo", "model name"); name != "" {
		return name
	}
	return runtime.GOARCH
}

// availableMemory returns the bytes that can be allocated, as far as is known: Go cannot recover from running out.
func availableMemory() int64 {
	const mostAddressable = min(1<<46, 1<<(strconv.IntSize-1)-1)
	kibibytes, err := strconv.ParseInt(strings.TrimSuffix(systemField("/proc/meminfo", "MemAvailable"), " kB"), 10, 64)
	if err != nil {
		return mostAddressable
	}
	return min(kibibytes<<10, mostAddressable)
}

// systemField reads one "name: value" line of a file that only Linux has.
func systemField(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
