package checkpoint

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/sharded"
	"github.com/tlayout/tlayout/internal/layout"
)

// The limits that the readers keep to themselves, as docs/inspect.md gives them.
const (
	maxNesting    = 1000
	maxAliases    = 100_000
	maxNameBytes  = 128 << 20
	maxNPYHeader  = 1 << 20
	maxNPYNesting = 64
	maxIndexLead  = 1 << 20
)

// testLimit checks that read succeeds at most, and fails just above it with an error that names the limit.
func testLimit(t *testing.T, most int, cause string, read func(n int) error) {
	t.Helper()
	if err := read(most); err != nil {
		t.Errorf("at the %s: %v", cause, err)
	}
	if err := read(most + 1); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("past the %s: got %v", cause, err)
	}
}

func decoding(file func(n int) string) func(int) error {
	return func(n int) error {
		_, err := decodeBytes([]byte(file(n)))
		return err
	}
}

func padded(text string, length int) string { return text + strings.Repeat(" ", length-len(text)) }

const scalarHeader = "{'descr': '|u1', 'fortran_order': False, 'shape': ()}"

func TestLimitOnTensors(t *testing.T) {
	const cause = "limit of 1000000 tensors"
	file := &File{Tensors: make([]Tensor, listing.MaxTensors-1, listing.MaxTensors)}
	testLimit(t, listing.MaxTensors, cause, func(int) error { return file.Add(Tensor{}) })

	// These count keys before they read any entry, so one name will do.
	testLimit(t, listing.MaxTensors, cause, decoding(func(n int) string {
		return safetensorsFile("{"+strings.Repeat(`"":0,`, n-1)+`"":{"dtype":"U8","shape":[],"data_offsets":[0,1]}}`, 1)
	}))
	testLimit(t, listing.MaxTensors, cause, func(n int) error {
		_, err := sharded.ReadIndex(sectionOf([]byte(`{"weight_map": {` + strings.Repeat(`"":"",`, n-1) + `"":""}}`)))
		return err
	})
}

func TestLimitOnDims(t *testing.T) {
	const cause = "limit of 64 dims"
	testLimit(t, layout.MaxRank, cause, decoding(func(n int) string {
		ones := slices.Repeat([]int64{1}, n)
		return torchZip(tensorPickle("0", 4, 0, ones, ones))
	}))
	testLimit(t, layout.MaxRank, cause, decoding(func(n int) string {
		return npyFile(strings.Replace(scalarHeader, "()", "("+strings.Repeat("1,", n)+")", 1), 1)
	}))
	testLimit(t, layout.MaxRank, cause, decoding(func(n int) string {
		return safetensorsFile(`{"a":{"dtype":"U8","shape":[1`+strings.Repeat(",1", n-1)+`],"data_offsets":[0,1]}}`, 1)
	}))
}

func TestLimitsOnTheWalk(t *testing.T) {
	testLimit(t, maxNesting, "deeper than the limit of 1000", decoding(func(n int) string {
		return torchZip("N" + strings.Repeat("\x85", n))
	}))
	testLimit(t, maxAliases, "limit of 100000 tensors", decoding(func(n int) string {
		return torchZip("]" + smallTensor() + "q\x00a" + strings.Repeat("h\x00a", n))
	}))
	testLimit(t, maxNameBytes, "limit of 128 MiB", decoding(func(n int) string {
		const keyBytes = 4096
		first := "}" + text(strings.Repeat("k", keyBytes)) + "q\x00" + smallTensor() + "q\x01s"
		last := text(strings.Repeat("k", n%keyBytes)) + "h\x01s"
		return torchZip(first + strings.Repeat("h\x00h\x01s", n/keyBytes-1) + last)
	}))
	testRefusals(t, []refusal{{"doubling references", torchZip(smallTensor() + strings.Repeat("2\x86", 60)), "shared references"}})
}

func TestLimitsOnNPYHeaders(t *testing.T) {
	testLimit(t, maxNPYHeader, "limit of 1048576 bytes", decoding(func(n int) string { return npyFile(padded(scalarHeader, n), 1) }))
	testLimit(t, maxNPYNesting, "deeper than the limit of 64", decoding(func(n int) string {
		return npyFile(strings.Replace(scalarHeader, "'|u1'", strings.Repeat("(", n-1)+"'|u1'"+strings.Repeat(")", n-1), 1), 1)
	}))
}

func TestLimitOnHeaderBytes(t *testing.T) {
	const cause = "limit of 100000000"
	testLimit(t, listing.MaxHeaderBytes, cause, decoding(func(n int) string { return safetensorsFile(padded("{}", n), 0) }))
	testLimit(t, listing.MaxHeaderBytes, cause, func(n int) error {
		_, err := sharded.ReadIndex(sectionOf([]byte(padded(`{"weight_map": {"a": "b"}}`, n))))
		return err
	})
	testLimit(t, listing.MaxHeaderBytes, cause, decoding(func(n int) string { return zipFile("a/data.pkl", padded("N.", n)) }))
	testLimit(t, listing.MaxHeaderBytes, cause, decoding(func(n int) string {
		const arrays, beforeHeader = 100, 12
		var members []string
		for i := range arrays {
			length := (n+i)/arrays - beforeHeader
			members = append(members, fmt.Sprint(i, ".npy"), npyFile(padded(scalarHeader, length), 1))
		}
		return zipFile(members...)
	}))
}

func TestLimitOnAZipDirectory(t *testing.T) {
	// The limit is checked as the directory is read, and so only to within an entry or two of this size.
	const entryBytes, fixedBytes = 50_000, 46
	entry := "PK\x01\x02" + strings.Repeat("\x00", 28) + littleEndian(entryBytes - fixedBytes)[:2] + strings.Repeat("\x00", entryBytes-34)
	open := func(directoryBytes int) error {
		count := littleEndian(int64(directoryBytes / entryBytes))[:2]
		end := "PK\x05\x06\x00\x00\x00\x00" + count + count + littleEndian(int64(directoryBytes)) + "\x00\x00"
		_, err := archive.Open(sectionOf(append(bytes.Repeat([]byte(entry), directoryBytes/entryBytes), end...)))
		return err
	}
	if err := open(listing.MaxHeaderBytes); err != nil {
		t.Error(err)
	}
	err := open(listing.MaxHeaderBytes + 3*entryBytes)
	if err == nil || !strings.Contains(err.Error(), "directory is larger than the limit") {
		t.Errorf("got %v", err)
	}
	if dataset := (Candidate{Path: "images.zip", InFolder: true}); !dataset.ignorable(err) {
		t.Error("a search of a folder does not pass over it")
	}
}

func TestLimitOnTheSearchForAWeightMap(t *testing.T) {
	const key = `"weight_map"`
	for end, want := range map[int]bool{maxIndexLead: true, maxIndexLead + 1: false} {
		data := []byte(padded("{", end-len(key)) + key + `: {"a": "b"}}`)
		if got := sharded.Is(headOf(data), sectionOf(data)); got != want {
			t.Errorf("a key that ends at %d is found: %t", end, got)
		}
	}
}

func TestLimitOnRuns(t *testing.T) {
	for runs, want := range map[int64]bool{maxRuns: true, maxRuns + 1: false} {
		every := func(step, count int64) Tensor { return Tensor{Shape: []int64{count}, Strides: []int64{step}} }
		r := analyze(oneStorage(4*maxRuns, every(2, runs-2), every(5, 2)), nil)
		if exact := !r.WasteAtLeast; exact != want {
			t.Errorf("the waste of %d runs is exact: %t", runs, exact)
		}
	}
}

func TestALongKeyIsReplacedByItsPosition(t *testing.T) {
	longest := strings.Repeat("k", 4096)
	for key, want := range map[string]string{longest: longest, longest + "k": "0", "?": "?"} {
		file, err := decodeBytes([]byte(torchZip("}" + text(key) + smallTensor() + "s")))
		if err != nil || file.Tensors[0].Name != want {
			t.Errorf("a key of %d bytes: got %.40v, %v", len(key), file, err)
		}
	}
}
