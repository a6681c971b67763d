package cli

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
