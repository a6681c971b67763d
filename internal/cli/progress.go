package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
)

// newProgressBar returns a bar on standard error, which shows only if it is wanted and that is a terminal.
func newProgressBar(cmd *cobra.Command, doing string, total int, wanted bool) *progressbar.ProgressBar {
	stderr := cmd.ErrOrStderr()
	return progressbar.NewOptions(total,
		progressbar.OptionSetVisibility(wanted && isTerminal(stderr) && os.Getenv("TERM") != "dumb"),
		progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionSetTheme(progressbar.ThemeASCII),
		progressbar.OptionSetWidth(columns(stderr)/4),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}
