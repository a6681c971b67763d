package trace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/trace/journal"
	"github.com/tlayout/tlayout/internal/trace/observed"
)

// Running is a command as an [edit.Program]. It runs with the edits applied in memory. Only its first run shows its output.
type Running struct {
	Command Command
	Once    bool              // the command may not run again, so edits are only replayed
	Say     func(what string) // is told why the command runs again
	Proof   Proof

	recorded *recording // if it is set, it stands for the one run
	runs     int
	repairs  []edit.Edit
	original *measurement // of the latest Run
	again    *measurement // a second run of that, made if the tensors differ
	accepted *measurement // of the latest edits that passed
}

// Run implements edit.Program.
func (r *Running) Run(edits []edit.Edit) (*graph.Graph, error) {
	if r.Once && len(edits) > 0 {
		return &graph.Graph{Failure: &graph.Failure{NoTensor: true}}, nil
	} else if r.recorded != nil {
		return graphOf(*r.recorded, nil, true), nil
	}
	run, err := r.record(edits, Settings{Steps: allSteps, Probe: !r.Once}, "with the repair")
	if err != nil {
		return nil, err
	}
	r.repairs, r.original, r.again = edits, measure(run, edits), nil
	r.accepted, r.Proof.Cut = r.original, run.Events[tooManySteps]
	return graphOf(run, edits, r.Once), nil
}

// graphOf returns the graph of a run's steps. If the program failed, so does the graph.
func graphOf(run recording, edits []edit.Edit, isUnproved bool) *graph.Graph {
	roots := workingFolders()
	g := observed.Whole(slices.Concat(run.Steps...), nil, observed.Files{
		Name: func(line journal.Line) string { return roots.name(line.Path) },
		Edit: func(source *diag.Source) *diag.Source { return edit.Apply(source, edits) },
	})
	for _, place := range run.Places {
		g.Enter(g.PlaceOf(&journal.Call{Place: place}))
	}
	if isUnproved && (run.Events[tooManySteps] || run.Events[firstRoundOver]) {
		g.MarkCutOff()
	}
	switch g.Failure = nil; {
	case run.ending != "":
		g.Failure = graph.FailureAt(&diag.Source{}, diag.Errorf(diag.Unsupported, "%s", run.ending+run.lastWords))
		if refused := (&explainer{roots: roots}).failure(run.Run); refused != nil {
			g.Failure = graph.FailureIn(nil, ops.Because(ops.Code(refused.Why.Code), "%s", refused.Why.Message), diag.Span{})
			g.Failure.Place = g.PlaceOf(refused.call)
		}
	case len(g.Steps) == 0:
		g.Failure = &graph.Failure{NoTensor: true}
	}
	return g.Graph
}

// record runs the command with edits. Later runs read standard input again only if that is a file.
func (r *Running) record(edits []edit.Edit, settings Settings, why string) (recording, error) {
	settings.Patches = map[string][]byte{}
	for _, source := range edit.Files(edits) {
		path, err := filepath.Abs(source.Name)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		content, readErr := os.ReadFile(path)
		if err = cmp.Or(err, readErr); err == nil {
			settings.Patches[path], err = edit.ApplyToFile(content, source, edits)
		}
		if err != nil {
			return recording{}, fmt.Errorf("cannot edit %s: %w", source.Name, err)
		}
	}
	command := r.Command
	var errorText lastBytes
	if r.runs++; r.runs > 1 {
		r.Say(why)
		command.Stdout, command.Stderr = io.Discard, &errorText
		if file, ok := command.Stdin.(io.Seeker); !ok {
			command.Stdin = nil
		} else if _, err := file.Seek(0, io.SeekStart); err != nil {
			command.Stdin = nil
		}
	}
	r.Proof.Runs = r.runs
	run, err := record(command, settings)
	switch lines := strings.Split(strings.TrimSpace(string(errorText)), "\n"); {
	case err != nil:
		return run, err
	case run.interrupted:
		return run, errors.New("the program was interrupted")
	case len(run.Failures) > 0:
		return run, errors.New("the tracer failed (" + run.Failures[0] + ")")
	case len(errorText) > 0:
		run.lastWords = ": " + lines[len(lines)-1]
	}
	return run, nil
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(text []byte) (int, error) {
	const most = 4096
	all := append(*b, text...)
	*b = bytes.Clone(all[max(len(all)-most, 0):])
	return len(text), nil
}

// Prove implements edit.Program.
func (r *Running) Prove(edits []edit.Edit) (edit.Verdict, error) {
	if r.Once {
		return edit.Verdict{}, nil
	}
	run, err := r.record(edits, Settings{Probe: true}, "with "+diag.Count(countMain(edits), "edit"))
	if err != nil {
		return edit.Verdict{}, err
	} else if run.ending != "" {
		return edit.Verdict{Fault: "with that edit " + run.ending + run.lastWords}, nil
	}
	now := measure(run, edits)
	differing := r.original.differences(now)
	if len(differing) > 0 && r.again == nil {
		if run, err = r.record(r.repairs, Settings{Probe: true}, "without the edits, to see whether it is deterministic"); err != nil {
			return edit.Verdict{}, err
		}
		r.again = measure(run, r.repairs)
		r.original.takeBestTimes(r.again)
	}
	var varying map[probeKey]bool
	if r.again != nil {
		varying = r.original.differences(r.again)
	}
	// What follows from a tensor that varies can agree in two runs by chance, as an argmax does.
	compared := r.original.countBefore(varying)
	if first := r.original.countBefore(differing); first < compared {
		key := r.original.order[first]
		return edit.Verdict{Fault: fmt.Sprintf("the tensor at %s:%d then has other values", key.path, key.line)}, nil
	}
	if now.bytesCopied(edits) >= r.accepted.bytesCopied(edits) {
		return edit.Verdict{Fault: "the program then copies at least as much as before"}, nil
	}
	if _, slower := r.original.slowest(now, edits); slower > 0 {
		if run, err = r.record(edits, Settings{Probe: true}, "to see whether it is really slower"); err != nil {
			return edit.Verdict{}, err
		}
		now.takeBestTimes(measure(run, edits))
	}
	if i, slower := r.original.slowest(now, edits); slower > 0 {
		return edit.Verdict{Fault: fmt.Sprintf("the program's ops then take %.0f%% longer", 100*slower), Blamed: i + 1}, nil
	}
	r.accepted, r.Proof.Passed, r.Proof.Varying = now, true, len(varying)
	r.Proof.Compared = compared
	r.Proof.Before, r.Proof.After = r.original.bytesCopied(edits), now.bytesCopied(edits)
	r.Proof.TimeRatio = r.original.timeRatio(now)
	return edit.Verdict{}, nil
}

func countMain(edits []edit.Edit) int {
	return len(slices.DeleteFunc(slices.Clone(edits), func(e edit.Edit) bool { return e.Serves }))
}

// Proof is what running the edited program showed.
type Proof struct {
	Runs   int
	Passed bool // some edits did; otherwise the rest is not set
	// Compared counts the tensors that agree, and Varying those that differ between two runs without edits.
	Compared, Varying int
	Before, After     int64   // bytes copied
	TimeRatio         float64 // of the time in the ops that were timed, after to before; 0 if it is not known
	Cut               bool    // only the start of the run was replayed
}

// suggest finds edits from the steps of a run's first round.
func suggest(run recording) *edit.Plan {
	plan, _ := edit.Find(&Running{Once: true, recorded: &run}, edit.Options{MayChangeFormats: true, Effort: edit.QuickEffort, Proofs: 1}) // Nothing runs, so there is no error.
	return plan
}
