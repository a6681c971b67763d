package cli

import (
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// isLiveTerminal reports whether a stream is a terminal that can show colours and redraw a line.
func isLiveTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// wantsColor follows --color, where the command has it.
func wantsColor(cmd *cobra.Command, stream io.Writer) bool {
	if flag := cmd.Flag("color"); flag != nil && flag.Value.String() != "auto" {
		return flag.Value.String() == "always"
	}
	return isLiveTerminal(stream) && os.Getenv("NO_COLOR") == ""
}

// columns returns the width to draw at: $COLUMNS, the terminal's, or 80.
func columns(stream io.Writer) int {
	const narrowest, usual, widest = 40, 80, 1000
	width, err := strconv.Atoi(os.Getenv("COLUMNS"))
	if file, ok := stream.(*os.File); ok && err != nil {
		width, _, err = term.GetSize(int(file.Fd()))
	}
	if err != nil || width <= 0 {
		return usual
	}
	return min(max(width, narrowest), widest)
}
