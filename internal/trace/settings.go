package trace

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/trace/journal"
)

// Settings tell the tracer what to record. scope.py reads them. A name is that of a function, a method with its class,
// a layer's class or a layer's path.
type Settings struct {
	Within string `json:"within,omitempty"` // count only the copies in calls of this
	// Skip leaves out so many calls of Within, or without that, all before the model has been called so many times more.
	Skip    uint   `json:"skip,omitempty"`
	Explain string `json:"explain,omitempty"` // record each step of the first call of this
	// Steps asks for each step of the run, or of its first round. Probe asks for values and times, to compare with another run's.
	Steps   string            `json:"steps,omitempty"`
	Probe   bool              `json:"probe,omitempty"`
	Patches map[string][]byte `json:"-"` // the content to run in place of a file's
}

const allSteps, firstRound = "all", "first round"

// The events that end the recording of steps.
const tooManySteps, firstRoundOver = "too many steps", "first round over"

// unmet says what the settings asked for that the run never came to.
func (s Settings) unmet(run *journal.Run) (reasons []string) {
	switch {
	case run.Events["counting"]:
	case s.Within != "" && s.Skip > 0:
		reasons = append(reasons, fmt.Sprintf("no function or layer named %s ran more often than the %d calls to skip", s.Within, s.Skip))
	case s.Within != "":
		reasons = append(reasons, fmt.Sprintf("no function or layer named %s ran%s", s.Within, nearestLayer(run, s.Within)))
	case s.Skip > 0:
		reasons = append(reasons, fmt.Sprintf("no model ran more often than the %d calls to skip", s.Skip))
	}
	switch {
	case s.Explain == "":
	case !run.Events["explaining"]:
		reasons = append(reasons, fmt.Sprintf("no function or layer named %s ran, so there is nothing to explain%s", s.Explain, nearestLayer(run, s.Explain)))
	case len(run.Steps) == 0:
		reasons = append(reasons, fmt.Sprintf("the first call of %s used no tensor, so there is nothing to explain", s.Explain))
	case run.Events[tooManySteps]:
		reasons = append(reasons, fmt.Sprintf("the first call of %s has more than the limit of 50000 ops, so only its start is explained", s.Explain))
	}
	return reasons
}

// nearestLayer suggests a layer's path that ends as the name does.
func nearestLayer(run *journal.Run, name string) string {
	last := name[strings.LastIndex(name, ".")+1:]
	for _, call := range run.Calls {
		if before, _, found := strings.Cut("."+call.Module+".", "."+last+"."); found {
			return "; one that did is " + (before + "." + last)[1:]
		}
	}
	return ""
}
