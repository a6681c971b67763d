// Command tlayout inspects tensor memory layouts.
package main

import (
	"os"

	"github.com/tlayout/tlayout/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
