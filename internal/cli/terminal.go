package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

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

// localeExcludesUTF8 reports whether the locale is set, and to another character set, as by LANG=C. Containers and
// Windows set none, and their terminals read UTF-8.
func localeExcludesUTF8() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	return locale != "" && !strings.Contains(locale, "utf-8") && !strings.Contains(locale, "utf8")
}

// progressBar shows progress on a terminal's standard error. The usual library for this links net/http, which
// would double the binary and slow the start of every command.
type progressBar struct {
	terminal io.Writer // nil if the bar is not shown
	doing    string
	drawnAt  time.Time
	width    int // of what is on the screen
}

func newProgressBar(cmd *cobra.Command, doing string, wanted bool) *progressBar {
	bar := &progressBar{doing: doing}
	if stderr := cmd.ErrOrStderr(); wanted && isLiveTerminal(stderr) {
		bar.terminal = stderr
	}
	return bar
}

func (b *progressBar) show(done, all int) {
	const cells, pause = 16, 100 * time.Millisecond
	if b.terminal == nil || time.Since(b.drawnAt) < pause {
		return
	}
	filled := min(cells*done/max(all, 1), cells)
	line := fmt.Sprintf("%s [%-*s] %d/%d", b.doing, cells, strings.Repeat("=", filled), done, all)
	fmt.Fprintf(b.terminal, "\r%-*s", b.width, line)
	b.drawnAt, b.width = time.Now(), len(line)
}

func (b *progressBar) clear() {
	if b.width > 0 {
		fmt.Fprintf(b.terminal, "\r%*s\r", b.width, "")
	}
}
