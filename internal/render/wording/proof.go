package wording

import (
	"fmt"
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render"
)

// ProofOfEdits returns sentences on how the edits were tested, and what they gain.
func ProofOfEdits(report *render.Fixes) []string {
	sentences, proof := []string{}, report.Proof
	switch {
	case len(report.Edits) == 0:
	case proof == nil:
		sentences = append(sentences, "The edits were replayed on the code as tlayout reads it. Nothing was run or timed, and fewer bytes is not always faster.")
	case proof.Runs == 1:
		sentences = append(sentences, "The command ran once, so the edits were replayed but not compared or timed.")
	case !proof.Passed && report.Failure == nil:
		sentences = append(sentences, "With the fix, the command ran to completion.")
	case !proof.Passed:
	case proof.Varying > 0:
		sentences = append(sentences, "The edited command ran to completion. It is not deterministic, so the edits were replayed but not compared; "+
			"seed it with torch.manual_seed to have them compared.")
	default:
		sentences = append(sentences, "The edited command ran to completion, and "+diag.Count(proof.Compared, "tensor")+" had the same values as before.")
	}
	if proof != nil && proof.TimeRatio > 0 {
		switch change := 100 * (proof.TimeRatio - 1); {
		case math.Abs(change) < 2:
			sentences = append(sentences, "Its ops take about as long as before.")
		case change < 0:
			sentences = append(sentences, fmt.Sprintf("Its ops, timed one by one, take about %.0f%% less time.", -change))
		default:
			sentences = append(sentences, fmt.Sprintf("Its ops, timed one by one, take about %.0f%% more time, which is within the noise.", change))
		}
	}
	if proof != nil && proof.Cut {
		sentences = append(sentences, "Only the first 50,000 ops were replayed.")
	}
	if calls := OncePerPlace(report.Unfollowed); len(calls) > 0 {
		sentences = append(sentences, fmt.Sprintf("tlayout could not follow %s, the first at %s, so there may be more copies to remove. tlayout fix -- COMMAND runs the program and sees every op.",
			diag.Count(len(calls), "call"), calls[0].Place.Where()))
	}
	for _, note := range report.Notes {
		sentences = append(sentences, Capitalized(note)+".")
	}
	return sentences
}
