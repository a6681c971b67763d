// Command tlayout inspects tensor memory layouts.
package main

import (
	"os"

	"github.com/tlayout/tlayout/internal/cli"
)

func main() {
	reserveStack(len(os.Args))
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// reserveStack has the runtime grow the stack once, while it is shallow. Growing it later reads the binary's tables for
// every function on it, at a page fault each. The argument must not be negative, so that the room is never touched.
//
//go:noinline
func reserveStack(n int) byte {
	if n >= 0 {
		return 0
	}
	var room [96 << 10]byte
	room[-n] = 1
	return room[n*n]
}
