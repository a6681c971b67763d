package checkpoint

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// checkAccepted holds a file that was read to what the analysis relies on.
func checkAccepted(t *testing.T, file *File) {
	for _, tensor := range file.Tensors {
		if tensor.Storage == NoStorage || tensor.ItemSize == 0 || tensor.Elements() == 0 {
			continue
		}
		used, _ := new(byteCounter).count([]footprint{footprintOf(&tensor)})
		if used <= 0 || used > file.Storages[tensor.Storage] {
			t.Errorf("%+v uses %d bytes of %d", tensor, used, file.Storages[tensor.Storage])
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
		value, err := pickle.NewDecoder(bytes.NewReader(data), int64(len(data))).Decode()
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
		r := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
		if !isIndex(r) {
			return
		}
		if shards, err := readIndex(r); err == nil && len(shards) == 0 {
			t.Error("an index with no shards was accepted")
		}
	})
}
