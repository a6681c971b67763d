package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
)

// mostTrials bounds the choices of sizes that are tried one by one.
const mostTrials = 4096

// maxTrialEffort bounds the steps of all the trials of one Python program.
const maxTrialEffort = 200_000

// tryNumbers runs a program at small sizes until there is a finding. If there is none, it reports whether those were
// all the sizes.
func tryNumbers(g *graph.Graph, find func(*graph.Graph) *Finding) (_ *Finding, triedAll bool) {
	trials, areAll := trialsOf(g.Program.Ranges(), g.Named.Names())
	for i, sizes := range trials {
		if g.Python && i*g.Effort > maxTrialEffort {
			return nil, false
		} else if finding := findAt(g.Program, sizes, find); finding != nil {
			return finding, false
		}
	}
	return nil, areAll
}

// trialsOf lists small choices of sizes, those with the least product first, and says whether they are all there are.
func trialsOf(limits map[string]dim.Range, names []string) (trials []dim.Assignment, areAll bool) {
	ranges := make([]dim.Range, len(names))
	for i, name := range names {
		ranges[i] = dim.Range{Min: 1, Max: math.MaxInt64}
		if limit, limited := limits[name]; limited {
			ranges[i] = limit
		}
	}
	counts := trialCounts(ranges)
	trials, areAll = []dim.Assignment{nil}, true
	for i, name := range names {
		var longer []dim.Assignment
		for _, sizes := range trials {
			for n := range counts[i] {
				longer = append(longer, append(slices.Clip(sizes), dim.Size{Name: name, Value: ranges[i].Min + n}))
			}
		}
		trials, areAll = longer, areAll && counts[i] > ranges[i].Max-ranges[i].Min
	}
	slices.SortStableFunc(trials, func(a, b dim.Assignment) int { return cmp.Compare(product(a), product(b)) })
	return trials, areAll
}

// trialCounts shares the trials out evenly: it returns how many sizes to try from the start of each range.
func trialCounts(ranges []dim.Range) []int64 {
	counts, total := slices.Repeat([]int64{1}, len(ranges)), int64(1)
	for grew := true; grew; {
		grew = false
		for i, sizes := range ranges {
			if more := total / counts[i] * (counts[i] + 1); more <= mostTrials && counts[i] <= sizes.Max-sizes.Min {
				counts[i], total, grew = counts[i]+1, more, true
			}
		}
	}
	return counts
}

func product(sizes dim.Assignment) float64 {
	product := 1.0
	for _, size := range sizes {
		product *= float64(size.Value)
	}
	return product
}
