package cli

import (
	"fmt"
	"math/bits"
	"strconv"

	"github.com/tlayout/tlayout/internal/access"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/render"
)

// cacheLine is a flag that takes the bytes of a cache line.
type cacheLine int64

func (c *cacheLine) String() string { return strconv.FormatInt(int64(*c), 10) }
func (c *cacheLine) Type() string   { return "BYTES" }

func (c *cacheLine) Set(text string) error {
	size, err := strconv.ParseUint(text, 10, 64)
	if err != nil || bits.OnesCount64(size) != 1 || size > access.LargestLine {
		return fmt.Errorf("it must be a power of two, at most %d", access.LargestLine)
	}
	*c = cacheLine(size)
	return nil
}

func addAccess(c *explainCommand) analysis {
	flags, line := c.cmd.Flags(), cacheLine(access.UsualLine)
	wanted := flags.Bool("access", false, "show what each step costs to read: cache lines, GPU sectors, loop order")
	flags.Var(&line, "cache-line", "the size of a cache line; implies --access")
	lineFlag := flags.Lookup("cache-line")
	return func(report *eval.Report, _ string) (*render.Section, error) {
		if !*wanted && !lineFlag.Changed || len(report.Steps) == 0 {
			return nil, nil
		}
		steps, err := access.Steps(report, int64(line))
		if err != nil {
			return nil, err
		}
		return render.AccessSection(report, steps), nil
	}
}
