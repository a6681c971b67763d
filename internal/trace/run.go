// Package trace finds the layout copies that a real PyTorch program makes.
//
// Run starts the program with the Python package in the tracer folder on its path. Each Python process that imports
// torch writes a journal of its copies, and of the calls that led to them. When the command ends, those calls become a
// graph, which gives each copy in the Report its reason and its cause.
package trace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tlayout/tlayout/internal/trace/journal"
	"github.com/tlayout/tlayout/internal/trace/observed"
)

// Command is a program to trace, and its standard streams. Streams that are files are passed on directly, so a
// terminal stays a terminal.
type Command struct {
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

// Run runs the command, without a shell, and reports its copies. A program that fails still gives a report, which
// says so. It is an error if the command cannot start or the tracer never attaches.
func Run(command Command, settings Settings) (*Report, error) {
	if settings.Explain == "" {
		settings.Steps = firstRound
	}
	run, err := record(command, settings)
	if err != nil {
		return nil, err
	}
	return run.report(settings), nil
}

func (run recording) report(settings Settings) *Report {
	roots := workingFolders()
	report := newReport(run.Run, roots)
	report.Seconds.Run = run.took.Seconds()
	if run.ending == "" {
		report.Failure = nil // a child failed, and the program coped
	} else {
		report.Incomplete = append(report.Incomplete, run.ending)
	}
	report.Incomplete = append(report.Incomplete, settings.unmet(run.Run)...)
	if settings.Explain == "" && (report.BytesCopied > 0 || report.Failure != nil) {
		report.Plan = suggest(run)
	} else if settings.Explain != "" && len(run.Steps) > 0 {
		if g := observed.Whole(run.Steps[0], run.Returned, observed.Files{Name: func(line journal.Line) string { return roots.name(line.File) }}); len(g.Steps) > 0 {
			report.Explained = g.Graph
		}
	}
	return report
}

// recording is a run of the command that has ended.
type recording struct {
	*journal.Run
	ending      string // how the program failed; empty if it did not
	took        time.Duration
	interrupted bool
	lastWords   string // that the program wrote to standard error, after a colon, if they were not shown
}

func record(command Command, settings Settings) (r recording, err error) {
	// From here on a signal must not end this process before it has cleaned up.
	signals := catchSignals()
	defer signal.Stop(signals)

	folder, err := unpackTracer(settings)
	defer os.RemoveAll(folder)
	if err != nil {
		return r, fmt.Errorf("cannot set up the tracer: %w", err)
	}
	start := time.Now()
	state, interrupted, err := execute(command, folder, signals)
	if err != nil {
		return r, err
	}
	r.ending, r.took, r.interrupted = endingOf(state), time.Since(start), interrupted
	if r.Run, err = journal.Read(os.DirFS(filepath.Join(folder, recordsFolder))); err != nil {
		return r, fmt.Errorf("cannot read the tracer's records: %w", err)
	}
	if r.Torch == "" {
		return r, r.neverAttached()
	}
	return r, nil
}

func catchSignals() chan os.Signal {
	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP} {
		// Under nohup the program should inherit the ignored signal.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

// execute runs the command to its end, and forwards the signals that only this process received.
func execute(command Command, folder string, signals <-chan os.Signal) (state *os.ProcessState, interrupted bool, err error) {
	process := exec.Command(command.Args[0], command.Args[1:]...)
	process.Stdin, process.Stdout, process.Stderr = command.Stdin, command.Stdout, command.Stderr
	process.WaitDelay = time.Second // A child that outlives the program may hold its output open.
	process.Env = environmentWith(folder)
	if err := process.Start(); err != nil {
		return nil, false, cannotRun(command.Args[0], err)
	}
	defer guard(folder, process.Process.Pid)()
	done := make(chan error)
	go func() { done <- process.Wait() }()
	for {
		select {
		case s := <-signals:
			// A second Ctrl-C would interrupt the program's handling of the first.
			if interrupted = true; !sentByTerminal(s) {
				_ = process.Process.Signal(s) // It fails only if the program has just ended.
			}
		case err := <-done:
			if process.ProcessState == nil {
				return nil, false, err
			}
			return process.ProcessState, interrupted || len(signals) > 0, nil
		}
	}
}

func endingOf(state *os.ProcessState) string {
	if state.Success() {
		return ""
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() && status.Signal() == syscall.SIGINT {
		return "the program was interrupted"
	}
	return fmt.Sprintf("the program failed (%s)", state)
}

func (run recording) neverAttached() error {
	var why string
	switch {
	case len(run.Failures) > 0:
		why = "it failed to start (" + run.Failures[0] + ")"
	case run.PythonStarted:
		why = "Python ran, but never imported torch"
	default:
		why = "no Python process loaded it. It is found through PYTHONPATH, which python -I, -E and -S ignore " +
			"and containers do not inherit"
	}
	if run.ending != "" {
		why += "; " + run.ending
	}
	return errors.New("the tracer never attached: " + why)
}

func cannotRun(program string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // exec's own wording repeats the name
	}
	if strings.HasSuffix(program, ".py") {
		return fmt.Errorf("cannot run %q: %w; name the interpreter, as in: -- python %s", program, err, program)
	}
	return fmt.Errorf("cannot run %q: %w", program, err)
}
