package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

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
