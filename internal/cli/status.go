package cli

import (
	"fmt"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
)

// status is an exit status. As an error it ends a command that has already said all there is to say.
type status int

const (
	fine     status = 0
	answerNo status = 1 // the framework would reject the chain, a check failed, chains differ
	noAnswer status = 2 // usage, syntax, an unsupported op, a limit, an unreadable file
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// orNil returns the status as a command's error.
func (s status) orNil() error {
	if s == fine {
		return nil
	}
	return s
}

// statusOf returns the exit status that a report calls for.
func statusOf(g *graph.Graph) status {
	switch {
	case g.Failure == nil:
		return fine
	case g.Rejected():
		return answerNo
	}
	return noAnswer
}

func statusOfExplanation(e *render.Explanation) status {
	worst := statusOf(e.Graph)
	for _, verdict := range e.Verdicts {
		if verdict.Finding != nil {
			worst = max(worst, answerNo)
		}
	}
	return worst
}

func statusOfResults(results *check.Results) status {
	switch totals := results.Totals(); {
	case totals.Errors > 0:
		return noAnswer
	case totals.Failures > 0:
		return answerNo
	}
	return fine
}
