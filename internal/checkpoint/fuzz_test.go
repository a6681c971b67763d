package checkpoint

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/distributed"
	"github.com/tlayout/tlayout/internal/checkpoint/sharded"
)

// checkAccepted analyzes a file that was read, and checks what must be true of any report.
func checkAccepted(t *testing.T, file *File) {
	r := analyze(file, nil)
	if r.WastedBytes < 0 || r.WastedBytes > r.StoredBytes {
		t.Errorf("%d bytes of %d are wasted", r.WastedBytes, r.StoredBytes)
	}
	for _, f := range r.Findings {
		if f.Bytes < 0 || f.Message == "" || f.Remedy == "" {
			t.Errorf("malformed finding %+v", f)
		}
	}
}

func fuzzDecode(f *testing.F, seeds ...string) {
	for _, name := range seeds {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := decodeBytes(data); err == nil {
			checkAccepted(t, file)
		}
	})
}

func FuzzTorchZip(f *testing.F) {
	fuzzDecode(f, "bare.pt", "no_checksums.pt", "views_zip64_deflated.pt")
}

func FuzzTorchLegacy(f *testing.F) {
	f.Add([]byte(legacyFile(smallTensor(), "0") + smallStorage()))
	fuzzDecode(f, "views_legacy.pt", "legacy_protocol4.pt")
}

func FuzzSafetensors(f *testing.F) {
	fuzzDecode(f, "dtypes.safetensors", "sharded/model-1.safetensors")
}

func FuzzNPY(f *testing.F) {
	fuzzDecode(f, "fortran.npy", "big_endian_v2.npy", "record_v3.npy", "objects.npy", "python2.npy")
}

func FuzzNPZ(f *testing.F) { fuzzDecode(f, "arrays.npz", "arrays_compressed.npz") }

// FuzzTorchPickle starts inside the zip, whose checksum would stop nearly every change to the pickle.
func FuzzTorchPickle(f *testing.F) {
	var storages [][]string // the other members of each seed, as names and contents in turn
	for i, name := range []string{"bare", "kinds", "module", "training_protocol2", "training_protocol5"} {
		members := membersOf(f, name)
		storages = append(storages, members[2:])
		f.Add(uint8(i), members[1])
	}
	f.Fuzz(func(t *testing.T, seed uint8, pickle string) {
		members := append([]string{"a/data.pkl", pickle}, storages[int(seed)%len(storages)]...)
		if file, err := decodeBytes([]byte(zipFile(members...))); err == nil {
			checkAccepted(t, file)
		}
	})
}

// membersOf returns the names and contents of a fixture's members in turn, with data.pkl first.
func membersOf(f *testing.F, name string) (members []string) {
	data := fixture(f, name+".pt")
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		f.Fatal(err)
	}
	for _, member := range r.File {
		content, err := fs.ReadFile(r, member.Name)
		if err != nil {
			f.Fatal(err)
		}
		members = append(members, "a"+strings.TrimPrefix(member.Name, name), string(content))
	}
	if _, err := decodeBytes([]byte(zipFile(members...))); err != nil || members[0] != "a/data.pkl" {
		f.Fatalf("%s starts with %s, and repacking it gives %v", name, members[0], err)
	}
	return members
}

func FuzzIndex(f *testing.F) {
	f.Add(fixture(f, "sharded/model.index.json"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := sectionOf(data)
		if !sharded.Is(headOf(data), r) {
			return
		}
		if shards, err := sharded.ReadIndex(r); err == nil && len(shards) == 0 {
			t.Error("an index with no shards was accepted")
		}
	})
}

func FuzzGGUF(f *testing.F) {
	fuzzDecode(f, formats+"gguf/tiny.gguf", formats+"gguf/types.gguf", formats+"gguf/big_endian.gguf")
}

func FuzzTorchScript(f *testing.F) {
	fuzzDecode(f, formats+"torch-2.13/traced.pt", formats+"torch-2.13/scripted.pt")
}

func FuzzExportZip(f *testing.F) {
	fuzzDecode(f, formats+"torch-2.4/exported.pt2", formats+"torch-2.13/exported.pt2")
}

// FuzzExportWeights starts inside the zip, as FuzzTorchPickle does.
func FuzzExportWeights(f *testing.F) {
	f.Add(exportedWeight+`, "p": {"path_name": "weight_1", "use_pickle": true, "tensor_meta": {}}`, smallTensor())
	f.Fuzz(func(t *testing.T, weights, pickle string) {
		if file, err := decodeBytes([]byte(exportFile(weights, torchZip(pickle)))); err == nil {
			checkAccepted(t, file)
		}
	})
}

func FuzzDistributed(f *testing.F) {
	files := distributedFiles(f)
	f.Add([]byte(files[".metadata"]))
	f.Fuzz(func(t *testing.T, metadata []byte) {
		file, _ := distributed.Read(sectionOf(metadata), func(shard string, use func([]byte, *io.SectionReader) (*File, error)) (*File, error) {
			data := []byte(files[shard])
			return use(headOf(data), sectionOf(data))
		})
		if file != nil {
			checkAccepted(t, file)
		}
	})
}
