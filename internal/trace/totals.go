package trace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tlayout/tlayout/internal/trace/journal"
)

// Times are in seconds, summed over all processes and threads, except for the Run.
type Times struct {
	Copies float64 `json:"copies"`
	Ops    float64 `json:"ops"` // in calls to PyTorch, since the first call of a layer
	Run    float64 `json:"run"` // from the start of the command to its end
}

// Memory is the peak of tensor memory on a device, in the process where it was highest.
type Memory struct {
	Device    string `json:"device"`
	PeakBytes int64  `json:"peak_bytes"`
	// CopyBytes is the part of the peak that was layout copies, and KeptBytes the part of those that backward freed.
	CopyBytes int64 `json:"copy_bytes"`
	KeptBytes int64 `json:"kept_for_backward_bytes"`
}

// NotCounted sums the outputs of a kind of op that copies on purpose, such as cat or a cast.
type NotCounted struct {
	Kind  string `json:"kind"`
	Calls int64  `json:"calls"`
	Bytes int64  `json:"bytes"`
}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e9 }

// peaksOf lists the devices, the highest peak first.
func peaksOf(run *journal.Run) []Memory {
	peaks := []Memory{}
	for _, peak := range slices.SortedStableFunc(slices.Values(run.Peaks), func(a, b journal.Peak) int { return cmp.Compare(b.Peak, a.Peak) }) {
		if peak.Peak > 0 && !slices.ContainsFunc(peaks, func(m Memory) bool { return m.Device == peak.Device }) {
			peaks = append(peaks, Memory{peak.Device, peak.Peak, peak.Copies, peak.Kept})
		}
	}
	return peaks
}

// notCountedIn lists the kinds, most bytes first.
func notCountedIn(run *journal.Run) []NotCounted {
	kinds := []NotCounted{}
	for _, kind := range slices.Sorted(maps.Keys(run.NotCounted)) {
		if counts := run.NotCounted[kind]; counts.Bytes > 0 {
			kinds = append(kinds, NotCounted{kind, counts.Calls, counts.Bytes})
		}
	}
	slices.SortStableFunc(kinds, func(a, b NotCounted) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return kinds
}
