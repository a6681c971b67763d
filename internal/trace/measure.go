package trace

import (
	"cmp"
	"maps"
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
		key := probeKey{path: roots.name(journal.Line{File: site.Path}), what: probe.What}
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

func (m *measurement) firstOf(keys map[probeKey]bool) (probeKey, bool) {
	if i := slices.IndexFunc(m.order, func(key probeKey) bool { return keys[key] }); i >= 0 {
		return m.order[i], true
	}
	return probeKey{}, false
}

// anyUpTo reports whether one of the keys was sampled no later than last.
func (m *measurement) anyUpTo(keys map[probeKey]bool, last probeKey) bool {
	return m.countBefore(keys) <= slices.Index(m.order, last)
}

// countBefore counts the samples before the first of the keys.
func (m *measurement) countBefore(keys map[probeKey]bool) int {
	if first, found := m.firstOf(keys); found {
		return slices.Index(m.order, first)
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
	var same []probeKey
	total := 0.0
	for key, was := range m.times {
		if now := other.times[key]; now.Layouts == was.Layouts && now.Seconds > 0 && was.Seconds > 0 {
			same, total = append(same, key), total+was.Seconds
		}
	}
	ratio := func(key probeKey) float64 { return other.times[key].Seconds / m.times[key].Seconds }
	slices.SortFunc(same, func(a, b probeKey) int { return cmp.Compare(ratio(a), ratio(b)) })
	for half, key := total/2, 0; key < len(same) && total > m.secondsAt(nil, false)/20; key++ {
		if half -= m.times[same[key]].Seconds; half <= 0 {
			return ratio(same[key])
		}
	}
	return 1
}

// secondsAt sums the times of the ops on some lines, or on all if there are none: of all their calls, or of one each.
func (m *measurement) secondsAt(lines map[probeKey]bool, allCalls bool) (seconds float64) {
	for key, probe := range m.times {
		if lines != nil && !lines[probeKey{path: key.path, line: key.line}] {
			continue
		} else if allCalls {
			probe.Seconds *= float64(probe.Calls)
		}
		seconds += probe.Seconds
	}
	return seconds
}

// changeIn returns the time that the ops on some lines take in this run, and how much more in another. Ops whose
// layouts are the same in both count as unchanged, which keeps their noise out.
func (m *measurement) changeIn(other *measurement, lines map[probeKey]bool) (before, more float64) {
	was, now := &measurement{times: maps.Clone(m.times)}, &measurement{times: maps.Clone(other.times)}
	for key, probe := range m.times {
		if after, found := other.times[key]; found && after.Layouts == probe.Layouts {
			delete(was.times, key)
			delete(now.times, key)
		}
	}
	before = was.secondsAt(lines, true)
	return before, now.secondsAt(lines, true)/m.drift(other) - before
}

func (m *measurement) timeRatio(other *measurement) float64 {
	total := m.secondsAt(nil, true)
	if total == 0 {
		return 0
	}
	_, more := m.changeIn(other, nil)
	return 1 + more/total
}

// slowest returns the edit that slows the program most, and the share that it adds. That is 0 if none does measurably.
func (m *measurement) slowest(other *measurement, edits []edit.Edit) (index int, share float64) {
	const leastSeconds = 200e-6 // below this, a change is lost in the cost of calling an op from Python
	total := m.secondsAt(nil, true)
	_, together := m.changeIn(other, nil)
	for i, e := range edits {
		lines := map[probeKey]bool{}
		for _, place := range e.Reaches {
			lines[probeKey{path: place.Source.Name, line: place.Position().Line}] = true
		}
		before, more := m.changeIn(other, lines)
		isSlow := more > max(slowerByItself*before, slowerInAll*total, leastSeconds) || together > max(slowerTogether*total, leastSeconds)
		if isSlow && more/total > share {
			index, share = i, more/total
		}
	}
	return index, share
}
