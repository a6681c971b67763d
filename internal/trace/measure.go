package trace

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/trace/journal"
)

// An edit is too slow if it adds this share to the time of the ops that it reaches, and this to that of all ops.
// Edits that each pass are too slow together if they add the last share to the time of all ops.
const slowerByItself, slowerInAll, slowerTogether = 0.10, 0.02, 0.05

// measurement is the values, times and copies of one run, by the lines of the source before any edit.
type measurement struct {
	order   []probeKey // of the samples, as they were taken
	samples map[probeKey]journal.Probe
	times   map[probeKey]journal.Probe
	// layoutBytes leaves out the copies of __init__. onPurpose has those that trace does not count, by kind.
	layoutBytes int64
	onPurpose   map[string]journal.Counts
}

// probeKey finds an op's call again in another run.
type probeKey struct {
	path, what  string
	line, round int
}

func measure(run recording, edits []edit.Edit) *measurement {
	m := &measurement{samples: map[probeKey]journal.Probe{}, times: map[probeKey]journal.Probe{}, onPurpose: run.NotCounted}
	roots := workingFolders()
	for _, probe := range run.Probes {
		site := probe.Place.Site
		key := probeKey{path: roots.name(site.Path), what: probe.What}
		key.line = edit.LineBefore(edits, key.path, site.Line)
		probes := m.samples
		if probe.Values == nil {
			probes = m.times
		}
		for _, taken := probes[key]; taken; _, taken = probes[key] {
			key.round++
		}
		if probes[key] = probe; probe.Values != nil {
			m.order = append(m.order, key)
		}
	}
	for _, call := range run.Calls {
		for _, copied := range call.Copies {
			if !strings.HasSuffix(call.Place.Site.Function, "__init__") {
				m.layoutBytes += copied.Bytes
			}
		}
	}
	return m
}

// bytesCopied counts the layout copies, and the other copies of the kinds that some edit saves.
func (m *measurement) bytesCopied(edits []edit.Edit) int64 {
	bytes := m.layoutBytes
	for kind, counts := range m.onPurpose {
		if slices.ContainsFunc(edits, func(e edit.Edit) bool { return slices.Contains(e.AlsoSaves, kind) }) {
			bytes += counts.Bytes
		}
	}
	return bytes
}

// differences returns the samples that another run lacks, or has other values for.
func (m *measurement) differences(other *measurement) map[probeKey]bool {
	differing := map[probeKey]bool{}
	for key, was := range m.samples {
		const least = 1e-5 // below this, a value may be nothing but rounding
		size := 0.0
		if len(was.Values) > 0 {
			size = was.Values[len(was.Values)-1]
		}
		agree := func(a, b float64) bool { return math.Abs(a-b) <= least+was.Tolerance*(math.Abs(a)+size) }
		if now, found := other.samples[key]; !found || !slices.EqualFunc(was.Values, now.Values, agree) {
			differing[key] = true
		}
	}
	return differing
}

// countBefore counts the samples before the first of the keys.
func (m *measurement) countBefore(keys map[probeKey]bool) int {
	if first := slices.IndexFunc(m.order, func(key probeKey) bool { return keys[key] }); first >= 0 {
		return first
	}
	return len(m.order)
}

// takeBestTimes keeps for each op the shorter of its times in two runs of the same code, on this run's scale.
func (m *measurement) takeBestTimes(other *measurement) {
	drift := m.drift(other)
	for key, probe := range m.times {
		if again := other.times[key].Seconds / drift; again > 0 && again < probe.Seconds {
			probe.Seconds = again
			m.times[key] = probe
		}
	}
}

// drift returns how much slower the machine was in another run: the ratio for the median second of the ops whose
// layouts are the same in both.
func (m *measurement) drift(other *measurement) float64 {
	type change struct{ seconds, ratio float64 }
	var same []change
	var total, inSame float64
	for key, was := range m.times {
		total += was.Seconds
		if now := other.times[key]; now.Layouts == was.Layouts && now.Seconds > 0 && was.Seconds > 0 {
			same, inSame = append(same, change{was.Seconds, now.Seconds / was.Seconds}), inSame+was.Seconds
		}
	}
	if inSame <= total/20 { // too few ops to judge by
		return 1
	}
	slices.SortFunc(same, func(a, b change) int { return cmp.Compare(a.ratio, b.ratio) })
	median := 0
	for half := inSame/2 - same[0].seconds; half > 0; half -= same[median].seconds {
		median++
	}
	return same[median].ratio
}

// seconds sums the times of all calls of all ops.
func (m *measurement) seconds() (seconds float64) {
	for _, probe := range m.times {
		seconds += probe.Seconds * float64(probe.Calls)
	}
	return seconds
}

// slowdown is the time that some ops take in one run, and how much more in another.
type slowdown struct{ before, more float64 }

// slowdowns compares each line's ops with those in another run, and sums how much more all lines take. Ops whose
// layouts are the same in both count as unchanged, which keeps their noise out.
func (m *measurement) slowdowns(other *measurement) (byLine map[probeKey]slowdown, together float64) {
	byLine = map[probeKey]slowdown{}
	add := func(run, counterpart *measurement, weight slowdown) {
		for key, probe := range run.times {
			if twin, found := counterpart.times[key]; !found || twin.Layouts != probe.Layouts {
				line, seconds := probeKey{path: key.path, line: key.line}, probe.Seconds*float64(probe.Calls)
				byLine[line] = slowdown{byLine[line].before + weight.before*seconds, byLine[line].more + weight.more*seconds}
				together += weight.more * seconds
			}
		}
	}
	add(m, other, slowdown{before: 1, more: -1})
	add(other, m, slowdown{more: 1 / m.drift(other)})
	return byLine, together
}

func (m *measurement) timeRatio(other *measurement) float64 {
	total := m.seconds()
	if total == 0 {
		return 0
	}
	_, more := m.slowdowns(other)
	return 1 + more/total
}

// slowest returns the edit that slows the program most, and the share that it adds. That is 0 if none does measurably.
func (m *measurement) slowest(other *measurement, edits []edit.Edit) (index int, share float64) {
	const leastSeconds = 200e-6 // below this, a change is lost in the cost of calling an op from Python
	total := m.seconds()
	byLine, together := m.slowdowns(other)
	for i, e := range edits {
		lines := map[probeKey]bool{}
		for _, place := range e.Reaches {
			lines[probeKey{path: place.Source.Name, line: place.Position().Line}] = true
		}
		var before, more float64
		for line := range lines {
			before, more = before+byLine[line].before, more+byLine[line].more
		}
		isSlow := more > max(slowerByItself*before, slowerInAll*total, leastSeconds) || together > max(slowerTogether*total, leastSeconds)
		if isSlow && more/total > share {
			index, share = i, more/total
		}
	}
	return index, share
}
