package checkpoint

import (
	"strings"
	"testing"
)

type refusal struct{ name, data, cause string }

func testRefusals(t *testing.T, refusals []refusal) {
	for _, r := range refusals {
		t.Run(r.name, func(t *testing.T) {
			if _, err := decodeBytes([]byte(r.data)); err == nil || !strings.Contains(err.Error(), r.cause) {
				t.Errorf("got %v, want an error with %q", err, r.cause)
			}
		})
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	testRefusals(t, []refusal{
		{"empty", "", "empty"},
		{"lfs", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"},
		{"tar", "sys_info" + strings.Repeat("\x00", 249) + "ustar", "old tar checkpoint"},
		{"joined zips", torchZip("N") + torchZip(smallTensor()), ".distcp"},
		{"joined zip64s", strings.Repeat(string(fixture(t, "clean.pt")), 2), ".distcp"},
		{"other zip", zipFile("word/document.xml", ""), "zip archive"},
		{"html", "\n<!DOCTYPE html><html>", "HTML"},
		{"pickle", "\x80\x04}.", "plain pickle"},
		{"json", `{"abcd":{"a": 1}}`, "weight_map"},
		{"zeros", strings.Repeat("\x00", 1000), "not a checkpoint"},
	})
}

func TestCorruptTorchFiles(t *testing.T) {
	tensor := func(elements, offset, size, stride int64) string {
		return torchZip(tensorPickle("0", elements, offset, []int64{size}, []int64{stride}))
	}
	clean := string(fixture(t, "clean.pt"))
	testRefusals(t, []refusal{
		{"past its storage", tensor(4, 1, 4, 1), "needs 20 bytes of a storage that has 16"},
		{"short storage", tensor(5, 0, 5, 1), "should have 20 bytes, but has 16"},
		{"negative size", tensor(4, 0, -1, 1), "negative"},
		{"negative stride", tensor(4, 3, 4, -1), "negative"},
		{"extent overflows", tensor(4, 0, 1<<40, 1<<40), "overflow"},
		{"bytes overflow", tensor(4, 0, 1<<62, 0), "overflow"},
		{"storage overflows", tensor(1<<62, 0, 1, 1), "overflow"},
		{"ranks differ", torchZip(tensorPickle("0", 4, 0, []int64{2, 2}, []int64{1})), "2 sizes and 1 strides"},
		{"no storage", torchZip(tensorPickle("1", 4, 0, nil, nil)), `storage "1" is missing`},
		{"two sizes", torchZip(smallTensor() + tensorPickle("0", 3, 0, nil, nil) + "\x86"), "both 16 and 12 bytes"},
		{"no arguments", torchZip("ctorch._utils\n_rebuild_tensor_v2\n)R"), "malformed"},
		{"changed byte", strings.Replace(clean, "weight", "wejght", 1), "checksum"},
		{"lost member", clean[:100] + strings.Replace(clean[100:], "PK\x03\x04", "\x00\x00\x00\x00", 5), "not where"},
		{"legacy without data", legacyFile(smallTensor()), "is missing"},
		{"legacy length", legacyFile(smallTensor(), "0") + littleEndian(3) + smallStorage(), "should have 4 elements"},
		{"legacy key twice", legacyFile(smallTensor(), "0", "0") + smallStorage() + smallStorage(), "listed twice"},
	})
}

func TestDeclaredLengthsAreNotBelieved(t *testing.T) {
	testRefusals(t, []refusal{
		{"inflated pickle", withDeclaredSize(zipFile("a/data.pkl", "N."), 3), "corrupt: data.pkl"},
		{"impossible ratio", withDeclaredSize(zipFile("a.npy", "x"), 1<<30), "declares"},
		{"safetensors header", littleEndian(1<<31) + `{"a":1}`, "more than the limit"},
		{"safetensors length", littleEndian(1<<62) + `{"a":1}`, "longer than the limit"},
	})
}

// withDeclaredSize changes the first member's size in the zip directory.
func withDeclaredSize(archive string, size int64) string {
	at := strings.Index(archive, "PK\x01\x02") + 24
	return archive[:at] + littleEndian(size)[:4] + archive[at+4:]
}

func TestCorruptArrays(t *testing.T) {
	header := func(descr, shape string) string {
		return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}"
	}
	testRefusals(t, []refusal{
		{"short data", npyFile(header("'<f4'", "(3,)"), 11), "cut off"},
		{"short member", zipFile("w.npy", npyFile(header("'<f4'", "(3,)"), 11)), `"w": cut off`},
		{"header past the end", npyMagic + "\x02\x00\xff\xff\xff\xff{", "cut off"},
		{"version", npyMagic + "\x04\x00\x00\x00\x00\x00", "version 4.0"},
		{"negative", npyFile(header("'<f4'", "(-1,)"), 0), "negative"},
		{"overflow", npyFile(header("'<f4'", "(4294967296, 4294967296)"), 0), "overflow"},
		{"dtype", npyFile(header("'<f3'", "()"), 3), `"<f3" is not known`},
		{"code", npyFile(header("__import__('os')", "()"), 0), "corrupt header"},
		{"no shape", npyFile("{'descr': '<f4', 'fortran_order': False}", 4), "needs a descr"},
		{"further key", npyFile(header("'<f4'", "(), 'more': 1"), 4), "nothing else"},
		{"number for a shape", npyFile(header("'<f4'", "(1)"), 4), "needs a descr"},
		{"two byte orders", npyFile(header("'<>f4'", "()"), 4), "is not known"},
		{"unit of a float", npyFile(header("'<f4[s]'", "()"), 4), "is not known"},
		{"not an array", zipFile("w.npy", "some other text"), ".npy signature"},
	})
}

func TestCorruptSafetensors(t *testing.T) {
	entry := func(name, offsets string) string {
		return `"` + name + `":{"dtype":"F32","shape":[2],"data_offsets":[` + offsets + `]}`
	}
	testRefusals(t, []refusal{
		{"short data", safetensorsFile("{"+entry("a", "0,8")+"}", 7), "cut off"},
		{"extra data", safetensorsFile("{"+entry("a", "0,8")+"}", 9), "belong to no tensor"},
		{"wrong length", safetensorsFile("{"+entry("a", "0,4")+"}", 4), "do not fit"},
		{"reversed", safetensorsFile("{"+entry("a", "8,0")+"}", 8), "do not fit"},
		{"gap", safetensorsFile("{"+entry("a", "4,12")+"}", 12), "starts at 4"},
		{"overlap", safetensorsFile("{"+entry("a", "0,8")+","+entry("b", "4,12")+"}", 12), `"b": corrupt`},
		{"one offset", safetensorsFile("{"+entry("a", "8")+"}", 8), "two data_offsets"},
		{"dtype", safetensorsFile(`{"a":{"dtype":"F7","shape":[],"data_offsets":[0,1]}}`, 1), `"F7" is not known`},
		{"null offset", safetensorsFile("{"+entry("a", "null,8")+"}", 8), "two data_offsets"},
		{"capitals", safetensorsFile("{"+strings.ToUpper(entry("a", "0,8"))+"}", 8), "needs a dtype"},
		{"not UTF-8", safetensorsFile("{"+entry("\xff", "0,8")+"}", 8), "not UTF-8"},
		{"metadata", safetensorsFile(`{"__metadata__":{"step":1}}`, 0), "not strings"},
		{"json", safetensorsFile(`{"a":`, 0), "not a JSON object"},
		{"header past the end", littleEndian(1000) + "{}", "cut off"},
	})
}
