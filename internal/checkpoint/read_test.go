package checkpoint

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const fixtures = "../../testdata/checkpoints/files"

// recorded is what the real loaders found in a fixture.
type recorded struct {
	File        string
	WastedBytes int64 `json:"wasted_bytes"`
	Tensors     []struct {
		Name, DType    string
		Shape, Strides []int64
		Offset         int64
		Contiguous     bool
		Storage        int
		StorageBytes   *int64 `json:"storage_bytes"`
	}
}

func recordings(t testing.TB) []recorded {
	var all []recorded
	for line := range bytes.Lines(fixture(t, "../expected.jsonl")) {
		var r recorded
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(fixtures, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readFixture(t *testing.T, name string) *File {
	t.Helper()
	file, err := Read(filepath.Join(fixtures, name))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func headOf(data []byte) []byte { return data[:min(len(data), headBytes)] }

func decodeBytes(data []byte) (*File, error) { return decode(headOf(data), sectionOf(data)) }

func TestTensorsMatchTheRealLoaders(t *testing.T) {
	for _, want := range recordings(t) {
		t.Run(want.File, func(t *testing.T) {
			file := readFixture(t, want.File)
			if len(file.Tensors) != len(want.Tensors) {
				t.Fatalf("%d tensors, want %d: %+v", len(file.Tensors), len(want.Tensors), file.Tensors)
			}
			if got := analyze(file, nil).WastedBytes; got != want.WastedBytes {
				t.Errorf("%d bytes wasted, want %d", got, want.WastedBytes)
			}
			for i, w := range want.Tensors {
				g := file.Tensors[i]
				name := g.DType
				if g.Element.Described() { // the fixtures have NumPy's dtype.name
					name = g.Element.Description().Name()
				}
				got := fmt.Sprintln(g.Name, name, g.Shape, g.Strides, g.Offset, g.Contiguous(), g.Storage)
				if want := fmt.Sprintln(w.Name, w.DType, w.Shape, w.Strides, w.Offset, w.Contiguous, w.Storage); got != want {
					t.Errorf("got  %swant %s", got, want)
				}
				if w.StorageBytes != nil && file.Storages[g.Storage] != *w.StorageBytes {
					t.Errorf("%s: storage of %d bytes, want %d", g.Name, file.Storages[g.Storage], *w.StorageBytes)
				}
			}
		})
	}
}

func TestUnusualKindsAreListedAsWhatTheyAre(t *testing.T) {
	var got []string
	for _, tensor := range readFixture(t, "kinds.pt").Tensors {
		line := fmt.Sprintf("%s %s %s %v", tensor.Name, tensor.Kind, tensor.DType, tensor.Shape)
		if tensor.Part {
			line += " part"
		}
		got = append(got, line)
	}
	for _, want := range []string{
		"coo sparse_coo float32 [4 4]", "coo.indices strided int64 [2 4] part", "coo.values strided float32 [4] part",
		"csr sparse_csr float32 [4 4]", "csr.crow_indices strided int64 [5] part",
		"bsc sparse_bsc float32 [4 4]", "bsc.values strided float32 [2 2 2] part",
		"int8 quantized qint8 [4 4]", "int4 quantized quint4x2 [3 5]", "channels.scales strided float64 [4] part",
		"meta meta float32 [3 2]", "nested nested float32 []", "jagged nested float32 []",
		"jagged.values strided float32 [5] part", "storage storage uint8 [12]", "objects object object [2]",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, strings.Join(got, "\n"))
		}
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	for _, name := range []string{
		"clean.pt", "views_legacy.pt", "dtypes.safetensors", "fortran.npy", "record_v3.npy", "objects.npy", "arrays_compressed.npz",
		formats + "gguf/tiny.gguf", formats + "torch-2.13/traced.pt", formats + "torch-2.13/exported.pt2",
	} {
		data := fixture(t, name)
		for length := len(data) - 1; length >= 0; length -= 1 + (len(data)-length)/200 {
			// A cut just after a full stop within a pickle of objects cannot be told from its end.
			if name == "objects.npy" && length > 0 && data[length-1] == '.' {
				continue
			}
			want := "cut off"
			if length == 0 {
				want = "the file is empty"
			}
			if _, err := decodeBytes(data[:length]); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s cut to %d of %d bytes: got %v, want %q", name, length, len(data), err, want)
			}
		}
	}
}

// countingReader serves a header and then zeros, and counts what is asked of it.
type countingReader struct {
	head []byte
	read int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	copy(p, r.head[min(offset, int64(len(r.head))):])
	r.read += len(p)
	return len(p), nil
}

func TestDataIsNotRead(t *testing.T) {
	const dataBytes = 1 << 40
	for name, head := range map[string]string{
		"npy":         npyFile("{'descr': '|u1', 'fortran_order': False, 'shape': (1099511627776,)}", 0),
		"safetensors": safetensorsFile(`{"a":{"dtype":"U8","shape":[1099511627776],"data_offsets":[0,1099511627776]}}`, 0),
		"legacy":      legacyFile(tensorPickle("0", dataBytes/4, 0, []int64{4}, []int64{1}), "0") + littleEndian(dataBytes/4),
	} {
		r := &countingReader{head: []byte(head)}
		file, err := decode(headOf(r.head), io.NewSectionReader(r, 0, int64(len(head))+dataBytes))
		if err != nil || file.Storages[0] != dataBytes || r.read > 64<<10 {
			t.Errorf("%s: read %d bytes and got %+v, %v", name, r.read, file, err)
		}
	}
}

func TestPython2OrderedDictKeepsItsKeys(t *testing.T) {
	pairs := "ccollections\nOrderedDict\n]](" + text("w") + smallTensor() + "ea\x85R"
	file, err := decodeBytes([]byte(legacyFile(pairs, "0") + smallStorage()))
	if err != nil || len(file.Tensors) != 1 || file.Tensors[0].Name != "w" {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestArraysAreListedAsNumPyLoadsThem(t *testing.T) {
	array := func(descr, shape string) string {
		return npyFile("{'descr': '"+descr+"', 'fortran_order': False, 'shape': "+shape+"}", 8)
	}
	pickledType := "cnumpy\ndtype\n" + text("i2") + "\x85RK\x03" + text(">") + "\x86b"
	for _, c := range []struct{ name, data, want string }{
		{"an empty vector", array("<f4", "(0,)"), "[0] [0] false"},
		{"bytes have no order", array(">u1", "(2,)"), "[2] [1] false"},
		{"nor have their strings", array(">S2", "(2,)"), "[2] [1] false"},
		{"characters have one", array(">U1", "(2,)"), "[2] [1] true"},
		{"the later member counts", zipFile("a.npy", array("<f4", "(1,)"), "a.npy", array("<f4", "(2,)")), "[2] [1] false"},
		{"a state is swapped", torchZip("cnumpy\n_reconstruct\n)R(K\x01K\x02\x85" + pickledType + "\x89Ntb"), "[2] [1] false"},
		{"a buffer is not", torchZip("cnumpy\n_frombuffer\n(N" + pickledType + "K\x02\x85" + text("C") + "tR"), "[2] [1] true"},
	} {
		file, err := decodeBytes([]byte(c.data))
		if err != nil || len(file.Tensors) != 1 {
			t.Fatalf("%s: got %+v, %v", c.name, file, err)
		}
		if a := file.Tensors[0]; fmt.Sprint(a.Shape, a.Strides, a.BigEndian) != c.want {
			t.Errorf("%s: got %+v, want %s", c.name, a, c.want)
		}
	}
}

func TestATensorIsAPartOnlyWhereItIsOne(t *testing.T) {
	nested := func(values string) string { return "ctorch._utils\n_rebuild_nested_tensor\n" + values + "\x85R" }
	first, again := smallTensor()+"q\x00", "h\x00"
	for _, pair := range []string{first + nested(again), nested(first) + again} {
		file, err := decodeBytes([]byte(torchZip(pair + "\x86")))
		if err != nil || len(file.Tensors) != 3 {
			t.Fatalf("got %+v, %v", file, err)
		}
		for _, tensor := range file.Tensors {
			if tensor.Part != strings.HasSuffix(tensor.Name, ".values") {
				t.Errorf("%s is a part: %t", tensor.Name, tensor.Part)
			}
		}
	}
}

func TestSharedReferencesWithoutTensorsAreCheap(t *testing.T) {
	file, err := decodeBytes([]byte(torchZip("]" + strings.Repeat("2\x86", 500))))
	if err != nil || len(file.Tensors) != 0 {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestWhatIsNotReadIsNoted(t *testing.T) {
	array := string(fixture(t, "fortran.npy"))
	for _, data := range []string{array + array, zipFile("a.npy", array, "notes.txt", "x")} {
		if file, err := decodeBytes([]byte(data)); err != nil || len(file.Notes) != 1 {
			t.Errorf("got %+v, %v", file, err)
		}
	}
}
