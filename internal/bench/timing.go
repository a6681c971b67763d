package bench

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"time"
)

// Timing is what one pass of a loop took, over all runs.
type Timing struct {
	Seconds []float64 // a figure for each run, sorted
	Bytes   int64     // of the elements that a pass reads and writes
}

// Quantile returns the time that this share of the runs stayed under: 0 for the best, 0.5 for the median.
func (t Timing) Quantile(share float64) float64 {
	whole, part := math.Modf(share * float64(len(t.Seconds)-1))
	below := t.Seconds[int(whole)]
	return below + part*(t.Seconds[min(int(whole)+1, len(t.Seconds)-1)]-below)
}

// Median returns the typical time.
func (t Timing) Median() float64 { return t.Quantile(0.5) }

// Spread returns half the range of the middle half of the runs, as a share of the median.
func (t Timing) Spread() float64 { return (t.Quantile(0.75) - t.Quantile(0.25)) / 2 / t.Median() }

// GBPerSecond returns the median rate, in 10⁹ bytes.
func (t Timing) GBPerSecond() float64 { return float64(t.Bytes) / t.Median() / 1e9 }

// shortestRun is long enough for the clock, and short enough that most runs are not interrupted.
// A quicker pass is repeated to fill it.
func shortestRun() time.Duration {
	if runtime.GOOS == "windows" {
		return 30 * time.Millisecond // its clock may tick only every 16
	}
	return time.Millisecond / 2
}

func timePasses(pass func(), count int) time.Duration {
	start := time.Now()
	for range count {
		pass()
	}
	return time.Since(start)
}

// calibrate returns how many passes fill a run, and how long they took.
func calibrate(pass func()) (passes int, took time.Duration) {
	for passes = 1; ; passes *= 2 {
		if took = timePasses(pass, passes); took >= shortestRun() {
			return passes, took
		}
	}
}

// usualRuns returns as many runs as take a few seconds, given the time for one run of every loop.
func usualRuns(round time.Duration) int {
	const fewest, most, budget = 5, 50, 3 * time.Second
	return int(min(max(budget/round, fewest), most))
}

// measure times the tasks in turn, round after round, so that a busy moment slows them alike.
func measure(work tasks, options Options) (seconds [kindCount][]float64) {
	const longestWarmed = 250 * time.Millisecond // a tensor that takes longer fits in no cache
	var passes [kindCount]int
	var round time.Duration
	for kind, t := range work {
		count, took := calibrate(t.pass)
		passes[kind], round = count, round+took
	}
	runs := cmp.Or(options.Runs, usualRuns(round))
	for run := range runs {
		options.Progress(run, runs)
		for kind, t := range work {
			if round < longestWarmed {
				timePasses(t.pass, 2) // the loop before has filled the caches with its own buffers
			}
			took := max(timePasses(t.pass, passes[kind]), time.Nanosecond)
			seconds[kind] = append(seconds[kind], took.Seconds()/float64(passes[kind]))
		}
	}
	for kind := range seconds {
		slices.Sort(seconds[kind])
	}
	return seconds
}
