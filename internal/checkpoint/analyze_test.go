package checkpoint

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// summarize writes each finding as its rule, origin, bytes and tensors.
func summarize(r *Report) []string {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(f.Rule, f.Origin, f.Bytes, f.Tensors)), " "))
	}
	return lines
}

func wantFindings(t *testing.T, r *Report, want ...string) {
	t.Helper()
	if got := summarize(r); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// oneStorage is a file of uint8 tensors, named a, b, c..., that share a storage.
func oneStorage(bytes int64, tensors ...Tensor) *File {
	for i := range tensors {
		t := &tensors[i]
		t.Name, t.Kind, t.DType, t.ItemSize = string(rune('a'+i)), listing.Strided, "uint8", 1
	}
	return &File{Storages: []int64{bytes}, Tensors: tensors}
}

func TestFindingsComeLargestFirst(t *testing.T) {
	wantFindings(t, analyze(readFixture(t, "views.pt"), nil),
		"wasted-storage 3968 [fc.bias]",
		"safetensors 664 [fc.weight conv.weight permuted every_other mask windows q k]",
		"safetensors 264 [embed.weight head.weight q k early late]",
		"not-contiguous transposed 192 [fc.weight]",
		"not-contiguous channels_last 192 [conv.weight]",
		"tied 160 [embed.weight head.weight]",
		"not-contiguous expanded 140 [mask]",
		"shared-storage 96 [flat.a flat.b]",
		"not-contiguous transposed 96 [permuted]",
		"wasted-storage 64 [every_other]",
		"shared-storage 64 [q k]",
		"not-contiguous sliced 64 [every_other]",
		"not-contiguous unfolded 48 [windows]",
		"overlapping-storage 40 [early late]",
		"wasted-storage 32 [q k]",
		"not-contiguous sliced 32 [q]",
		"not-contiguous sliced 32 [k]")
}

func TestCleanFilesHaveNoFindings(t *testing.T) {
	for _, name := range []string{"clean.pt", "dtypes.safetensors", "big_endian_v2.npy", "objects.npy"} {
		wantFindings(t, analyze(readFixture(t, name), nil))
	}
}

func TestBytesThatAnUnselectedTensorReadsAreNotWaste(t *testing.T) {
	r := analyze(readFixture(t, "views.pt"), func(name string) bool { return name == "flat.a" })
	wantFindings(t, r, "shared-storage 96 [flat.a flat.b]")
	if len(r.Selected) != 1 || r.StoredBytes != 96 || r.WastedBytes != 0 {
		t.Errorf("%d tensors, %d bytes stored, %d wasted", len(r.Selected), r.StoredBytes, r.WastedBytes)
	}
}

func TestOffsetsPastInt32(t *testing.T) {
	const limit = 1 << 31
	vector := func(offset, size int64) Tensor {
		return Tensor{Offset: offset, Shape: []int64{size}, Strides: []int64{1}}
	}
	wantFindings(t, analyze(oneStorage(limit+1, vector(0, limit), vector(limit, 1)), nil),
		"shared-storage 2147483649 [a b]", "past-int32 1 [b]")
}

func TestAStorageThatNothingRefersToIsWaste(t *testing.T) {
	file, err := decodeBytes([]byte(torchZip("N")))
	if err != nil {
		t.Fatal(err)
	}
	wantFindings(t, analyze(file, nil), "wasted-storage 16 []")
}

func TestWasteIsALowerBoundPastTheBudget(t *testing.T) {
	const n = 10 * maxRuns
	every := func(step int64) Tensor { return Tensor{Shape: []int64{n / step}, Strides: []int64{step}} }
	r := analyze(oneStorage(n, every(2), every(5)), nil)
	if truth := int64(n * 4 / 10); !r.WasteAtLeast || r.WastedBytes <= 0 || r.WastedBytes > truth {
		t.Errorf("%d bytes wasted (at least: %t); the truth is %d", r.WastedBytes, r.WasteAtLeast, truth)
	}
}

func TestMatcher(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*.weight", "layers.0.fc.weight", true},
		{"*.weight", "dense/kernel.weight", true},
		{"dense/*", "dense/a/b", true},
		{"weight", "fc.weight", false},
		{"layers.[!0].?", "layers.1.w", true},
		{"layers.[!0].?", "layers.0.w", false},
		{`M8\[ns]`, "M8[ns]", true},
	} {
		if matches, err := Matcher([]string{"other", c.pattern}); err != nil || matches(c.name) != c.want {
			t.Errorf("%q on %q: want %t (%v)", c.pattern, c.name, c.want, err)
		}
	}
	if _, err := Matcher([]string{"a*["}); err == nil || !strings.Contains(err.Error(), `"a*[" is not a pattern: a [ is not closed`) {
		t.Errorf("an open bracket gave %v", err)
	}
}

// BenchmarkTensors shows the time for each tensor, which stays level if the whole is linear.
func BenchmarkTensors(b *testing.B) {
	for _, count := range []int{1000, 10_000, 100_000} {
		var value strings.Builder
		keys := make([]string, count)
		for i := range keys {
			keys[i] = fmt.Sprint(i)
			value.WriteString(text(keys[i]) + tensorPickle(keys[i], 4, 0, []int64{2, 2}, []int64{1, 2}) + "s")
		}
		data := []byte(legacyFile("}"+value.String(), keys...) + strings.Repeat(smallStorage(), count))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				file, err := decodeBytes(data)
				if err != nil {
					b.Fatal(err)
				}
				analyze(file, nil)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/tensor")
		})
	}
}
