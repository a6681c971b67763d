package bench

import (
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// randomView slices, flips, broadcasts and permutes a packed tensor that is often larger than a tile.
func randomView(random *rand.Rand, dtype layout.DType) layout.Layout {
	shape, room := make([]dim.Dim, random.IntN(5)), int64(200_000)
	for d := range shape {
		size := 1 + random.Int64N(min(room, []int64{4, 40, 600}[random.IntN(3)]))
		shape[d], room = dim.Of(size), room/size
	}
	l := layout.Packed(nil, shape, dtype, layout.RowMajor(len(shape)))
	for d, size := range shape {
		switch n := size.Number(); random.IntN(8) {
		case 0:
			l = l.Flip(d)
		case 1:
			l = l.Slice(d, dim.Of(n/3), dim.Of((n+2)/3), dim.Of(1+random.Int64N(2)))
		case 2:
			l = l.WithAxis(d, size, dim.Of(0))
		}
	}
	return l.Permute(random.Perm(len(shape)))
}

func TestEveryLoopComputesTheRightElements(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	for _, dtype := range layout.DTypes() {
		addsAs, prepare := workFor(dtype)
		if dtype == layout.Complex256 {
			continue
		}
		if addsAs.Size() != dtype.Size() {
			t.Fatalf("%v is added as %v", dtype, addsAs)
		}
		for range 20 {
			l := randomView(random, dtype)
			p, err := planFor(l, 1<<30)
			if err == nil {
				err = check(prepare(p))
			}
			if err != nil {
				t.Fatalf("shape %v, byte strides %v, %v: %v", l.Shape(), l.ByteStrides(), dtype, err)
			}
		}
	}
}

func transposed() layout.Layout {
	return layout.Packed(nil, []dim.Dim{dim.Of(100), dim.Of(100)}, layout.Float32, layout.ColumnMajor(2))
}

func TestTheCheckNoticesALoopThatIsWrong(t *testing.T) {
	_, prepare := workFor(layout.Float32)
	p, _ := planFor(transposed(), 1<<30)
	for name, spoil := range map[string]func(*tasks){
		"an add in the wrong order": func(work *tasks) { work[RowMajor].pass = work[MemoryOrder].pass },
		"an add that does nothing":  func(work *tasks) { work[Contiguous].pass = func() {} },
		"a copy that does nothing":  func(work *tasks) { work[Copy].pass = func() {} },
	} {
		work := prepare(p)
		if spoil(&work); check(work) == nil {
			t.Errorf("%s passed", name)
		}
	}
}

func TestMemoryOrderIsOneRunForADenseLayout(t *testing.T) {
	p, err := planFor(transposed().Flip(0), 1<<30)
	if loops := p.memoryOrder.Loops; err != nil || len(loops) != 1 || loops[0] != (access.Loop{Size: 10_000, Stride: 4}) {
		t.Errorf("the loops are %v: %v", loops, err)
	}
}

func TestMemoryLimitCountsEveryBuffer(t *testing.T) {
	const needed = 4 * 100 * 100 * 4
	if _, err := planFor(transposed(), needed); err != nil {
		t.Error(err)
	}
	if _, err := planFor(transposed(), needed-1); err == nil || !strings.Contains(err.Error(), "raise the limit") {
		t.Errorf("one byte short: %v", err)
	}
}

func TestStatistics(t *testing.T) {
	timing := Timing{Seconds: []float64{1, 2, 4, 9}, Bytes: 6e9}
	got := [...]float64{timing.Quantile(0), timing.Median(), timing.Quantile(1), timing.Spread(), timing.GBPerSecond()}
	if want := [...]float64{1, 3, 9, (5.25 - 1.75) / 2 / 3, 2}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPaysOffAfter(t *testing.T) {
	for _, c := range []struct {
		rowMajor []float64
		copy     float64
		want     int // 0 for never
	}{
		{[]float64{10}, 3, 1},
		{[]float64{3}, 5, 3},
		{[]float64{3}, 4, 3}, // two passes only draw level
		{[]float64{1.09}, 1, 0},
		{[]float64{1.11}, 1, 10},
		{[]float64{0.9, 0.9, 2, 2, 2}, 1, 0},
	} {
		r := Result{Layout: transposed()}
		r.Timings[Contiguous].Seconds, r.Timings[RowMajor].Seconds, r.Timings[Copy].Seconds = []float64{1}, c.rowMajor, []float64{c.copy}
		if passes, ever := r.PaysOffAfter(); passes != c.want || ever != (c.want > 0) {
			t.Errorf("%+v: got %d, %t", c, passes, ever)
		}
	}
}

func TestAvailableMemoryIsTheTightestLimit(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       int64
	}{
		{"proc/self/limits", "Max address space   unlimited   unlimited   bytes", 8 << 30},
		{"proc/self/limits", "Max processes   9   9\nMax address space   4294967296   unlimited   bytes", 3<<30 - 256<<20},
		{"proc/self/limits", "Max data size   4294967296   unlimited   bytes", 4<<30 - 256<<20},
		{"sys/fs/cgroup/memory.max", "max\n", 8 << 30},
		{"sys/fs/cgroup/memory.max", "1073741824\n", 1 << 30},
		{"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n", 8 << 30},
	} {
		root := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal: 9999999 kB\nMemAvailable:  8388608 kB\n")},
			"proc/self/status": {Data: []byte("VmSize:\t 1048576 kB\n")},
			c.path:             {Data: []byte(c.text)},
		}
		if got := availableMemory(root); got != c.want {
			t.Errorf("with %q: got %d, want %d", c.text, got, c.want)
		}
	}
}

func TestUsualRuns(t *testing.T) {
	for round, want := range map[time.Duration]int{time.Minute: 5, 500 * time.Millisecond: 6, 61 * time.Millisecond: 49, time.Millisecond: 50} {
		if got := usualRuns(round); got != want {
			t.Errorf("for rounds of %v: got %d, want %d", round, got, want)
		}
	}
}

func TestNoisyAboveASpreadOf15Percent(t *testing.T) {
	for apart, want := range map[float64]bool{0.29: false, 0.31: true} {
		var r Result
		for kind := range r.Timings {
			r.Timings[kind].Seconds = []float64{1 - apart, 1, 1 + apart}
		}
		if r.Noisy() != want {
			t.Errorf("a spread of %v: noisy is %t", r.Timings[Copy].Spread(), !want)
		}
	}
}
