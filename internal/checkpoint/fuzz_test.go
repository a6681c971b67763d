package checkpoint

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// checkAccepted analyzes a file that was read, and holds the result to what must be so of any file.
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
	for _, name := range []string{"bare", "kinds", "module", "training_protocol2", "training_protocol5"} {
		f.Add(pickleOf(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := pickle.NewDecoder(sectionOf(data)).Decode()
		if file := new(File); err == nil && newWalker(file).visit(value) == nil {
			checkAccepted(t, file)
		}
	})
}

func pickleOf(f *testing.F, name string) []byte {
	data := fixture(f, name+".pt")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		f.Fatal(err)
	}
	member, err := archive.Open(name + "/data.pkl")
	if err != nil {
		f.Fatal(err)
	}
	defer member.Close()
	content, err := io.ReadAll(member)
	if err != nil {
		f.Fatal(err)
	}
	return content
}

func FuzzIndex(f *testing.F) {
	f.Add(fixture(f, "sharded/model.index.json"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := sectionOf(data)
		if !isIndex(r) {
			return
		}
		if shards, err := readIndex(r); err == nil && len(shards) == 0 {
			t.Error("an index with no shards was accepted")
		}
	})
}
