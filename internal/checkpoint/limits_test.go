package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/numpy"
	"github.com/tlayout/tlayout/internal/checkpoint/sharded"
	"github.com/tlayout/tlayout/internal/checkpoint/torch"
	"github.com/tlayout/tlayout/internal/layout"
)

// The limits that the readers keep to themselves, as docs/inspect.md gives them.
const (
	maxNesting     = 1000
	maxAliases     = 100_000
	maxNameBytes   = 128 << 20
	maxDims        = 5_000_000
	maxOpcodes     = 12_000_000
	maxStringBytes = 128 << 20
	maxNumPyValues = 5_000_000
	maxBadShards   = 10_000
	maxNPYHeader   = 1 << 20
	maxNPYNesting  = 64
	maxIndexLead   = 1 << 20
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
	testLimit(t, listing.MaxTensors, cause, func(n int) (err error) {
		var tally listing.Tally
		for range n {
			err = tally.Count("", nil)
		}
		return err
	})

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
	testRefusals(t, []refusal{{"doubling references", torchZip(smallTensor() + strings.Repeat("2\x86", 60)), "shared references"}})
}

func TestLimitsOnNPYHeaders(t *testing.T) {
	testLimit(t, maxNPYHeader, "limit of 1048576 bytes", decoding(func(n int) string { return npyFile(padded(scalarHeader, n), 1) }))
	testLimit(t, maxNPYNesting, "deeper than the limit of 64", decoding(func(n int) string {
		return npyFile(strings.Replace(scalarHeader, "'|u1'", strings.Repeat("(", n-1)+"'|u1'"+strings.Repeat(")", n-1), 1), 1)
	}))
}

func TestLimitsOnAllTensorsTogether(t *testing.T) {
	// adding lists tensors that each take so much of what is counted, and one that takes the rest.
	adding := func(each int, tensor func(n int) Tensor) func(int) error {
		return func(n int) (err error) {
			file, full := &File{}, tensor(each)
			for ; n > each && err == nil; n -= each {
				err, file.Tensors = file.Add(full), nil
			}
			return errors.Join(err, file.Add(tensor(n)))
		}
	}
	testLimit(t, maxDims, "limit of 5000000 dims", adding(layout.MaxRank, func(n int) Tensor { return Tensor{Shape: make([]int64, n)} }))
	testLimit(t, maxNameBytes, "limit of 128 MiB", adding(4096, func(n int) Tensor { return Tensor{Name: strings.Repeat("k", n)} }))
}

// TestAFileHasOneBudget spends all of each limit but what a small file needs, which is less work than reaching it.
func TestAFileHasOneBudget(t *testing.T) {
	opcodes := func(b *listing.Budget, n int) {
		for range n {
			_ = b.Opcode(0)
		}
	}
	text := func(b *listing.Budget, n int) { _ = b.Opcode(n) }
	load := func(b *listing.Budget, n int) { _ = b.Load(uint64(n)) }
	values := func(b *listing.Budget, n int) { _ = b.NumPyValues(n) }
	script := zipFile("a/data.pkl", "U\x02ab.", "a/constants.pkl", "U\x01c\x85.")
	saved := zipFile("a/data.pkl", "N.")
	export := zipFile("a/serialized_exported_program.json", "", "a/serialized_state_dict.pt", saved, "a/serialized_constants.pt", saved)
	array := npyFile(scalarHeader, 1)
	npz := zipFile("a.npy", array, "b.npy", array)
	pickled := torchZip("cnumpy\n_frombuffer\n(Ncnumpy\ndtype\nU\x02u1\x85R)NtR")
	for _, c := range []struct {
		file        string
		read        func(*File, *archive.Archive) error
		spend       func(*listing.Budget, int)
		most, needs int
		cause       string
	}{
		{script, torch.ReadScript, opcodes, maxOpcodes, 5, "limit of 12000000 opcodes"},
		{script, torch.ReadScript, text, maxStringBytes, 3, "limit of 128 MiB"},
		{script, torch.ReadScript, load, listing.MaxHeaderBytes, 10, "limit of 100000000 bytes"},
		{export, torch.ReadExport, load, listing.MaxHeaderBytes, 2*len(saved) + 4, "limit of 100000000 bytes"},
		{npz, numpy.ReadNPZ, load, listing.MaxHeaderBytes, 2 * (len(array) - 1), "limit of 100000000 bytes"},
		{npz, numpy.ReadNPZ, values, maxNumPyValues, 6, "limit of 5000000 values"},
		{pickled, torch.ReadZip, values, maxNumPyValues, 6, "limit of 5000000 values"},
	} {
		testLimit(t, c.most, c.cause, func(n int) error {
			budget := new(listing.Budget)
			c.spend(budget, n-c.needs)
			a, err := archive.Open(sectionOf([]byte(c.file)), budget)
			return errors.Join(err, c.read(&File{}, a))
		})
	}
}

// unreadable has a length, then fails.
type unreadable int

var errUnreadable = errors.New("it was read")

func (length unreadable) ReadAt(p []byte, offset int64) (int, error) {
	if offset > 0 || len(p) > 8 {
		return 0, errUnreadable
	}
	return copy(p, littleEndian(int64(length))), nil
}

func TestLimitOnHeaderBytes(t *testing.T) {
	// A header within the limit is one that the reader goes on to read.
	passes := func(_ any, err error) error {
		if errors.Is(err, errUnreadable) {
			return nil
		}
		return err
	}
	const cause = "limit of 100000000"
	testLimit(t, listing.MaxHeaderBytes, cause, func(n int) error {
		return passes(decode([]byte(littleEndian(int64(n))+"{"), io.NewSectionReader(unreadable(n), 0, int64(n)+8)))
	})
	testLimit(t, listing.MaxHeaderBytes, cause, func(n int) error {
		return passes(sharded.ReadIndex(io.NewSectionReader(unreadable(n), 0, int64(n))))
	})
}

func TestLimitOnUnreadableShards(t *testing.T) {
	testLimit(t, maxBadShards, "limit of 10000 unreadable shards", func(n int) error {
		shards := map[string]bool{}
		for i := range n {
			shards[fmt.Sprint(i)] = true
		}
		err := listing.ReadShards(shards, func(string, bool) error { return errUnreadable })
		if strings.HasSuffix(err.Error(), fmt.Sprintf("and %d more", n-3)) {
			return nil
		}
		return err
	})
}

func TestWorkIsNotMultiplied(t *testing.T) {
	array := zipFile("a.npy", npyFile(scalarHeader, 1))
	directory, end := strings.Index(array, "PK\x01\x02"), strings.Index(array, "PK\x05\x06")
	repeated := array[:directory]
	for _, name := range "abcdefghijklmnopqrstuvwxyz" {
		repeated += strings.Replace(array[directory:end], "a.npy", string(name)+".npy", 1)
	}
	repeated += array[end:end+8] + "\x1a\x00\x1a\x00" + littleEndian(int64(len(repeated) - directory))[:4] + array[end+16:]
	const fromType = "ctorch._tensor\n_rebuild_from_type_v2\n"
	testRefusals(t, []refusal{
		{"members with the same bytes", repeated, "overlaps another"},
		{"a subclass of a subclass", torchZip(fromType + "(" + fromType + "N(NN)NtNtR"), "malformed"},
	})
}

func TestLimitOnAZipDirectory(t *testing.T) {
	// The limit is checked as the directory is read, and so only to within an entry or two of this size.
	const entryBytes, fixedBytes = 50_000, 46
	entry := "PK\x01\x02" + strings.Repeat("\x00", 28) + littleEndian(entryBytes - fixedBytes)[:2] + strings.Repeat("\x00", entryBytes-34)
	open := func(directoryBytes int) error {
		count := littleEndian(int64(directoryBytes / entryBytes))[:2]
		end := "PK\x05\x06\x00\x00\x00\x00" + count + count + littleEndian(int64(directoryBytes)) + "\x00\x00"
		_, err := archive.Open(sectionOf(append(bytes.Repeat([]byte(entry), directoryBytes/entryBytes), end...)), new(listing.Budget))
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
