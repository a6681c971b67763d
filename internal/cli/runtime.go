package cli

import (
	"runtime"
)

// reserveStack has the runtime grow the goroutine's stack once, while it is shallow. Growing it later reads the binary's
// tables for every function on it, often at a page fault each. The room is touched only if n is not 0.
//
//go:noinline
func reserveStack(n int) byte {
	if n == 0 {
		return 0
	}
	var room [96 << 10]byte
	room[n] = 1
	return room[n/2]
}

// relaxCollector lets the heap grow by some megabytes more between collections, until the function that it returns is
// called. The collector counts the ballast as live, but nothing touches it, so it takes no memory. A higher GOGC would
// also multiply the memory of a large program.
func relaxCollector() (restore func()) {
	ballast := make([]byte, 16<<20)
	return func() { runtime.KeepAlive(ballast) }
}
