//go:build !unix

package trace

import "os"

// sentByTerminal reports whether the program got the signal too. A console sends its events to every process.
func sentByTerminal(os.Signal) bool { return true }
