package checkpoint

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// formats is the folder of make_formats.py and make_gguf.py, from the other fixtures.
const formats = "../formats/"

// loaded is a tensor as PyTorch or the gguf package loaded it.
type loaded struct {
	Kind                listing.Kind
	DType               string
	Shape, Strides      []int64
	Offset              int64
	Conjugate, Negative bool
	RequiresGrad        bool    `json:"requires_grad"`
	StorageBytes        int64   `json:"storage_bytes"`
	BlockElements       int64   `json:"block_elements"`
	BlockBytes          int64   `json:"block_bytes"`
	ChunkStart          []int64 `json:"chunk_start"`
}

func asLoaded(file *File) map[string]loaded {
	all := map[string]loaded{}
	for _, t := range file.Tensors {
		l := loaded{Kind: t.Kind, DType: t.DType, Shape: t.Shape, Strides: t.Strides, Offset: t.Offset,
			Conjugate: t.Conjugated, Negative: t.Negated, RequiresGrad: t.RequiresGrad}
		if t.Storage != listing.NoStorage {
			l.StorageBytes = file.Storages[t.Storage]
		}
		if t.Block != nil {
			l.BlockElements, l.BlockBytes = t.Block.Elements, t.Block.Bytes
		}
		if t.Chunk != nil {
			l.ChunkStart = t.Chunk.Start
		}
		if !t.Part {
			all[t.Name] = l
		}
	}
	return all
}

func TestFormatsMatchTheRealLoaders(t *testing.T) {
	for _, folder := range []string{"torch-2.4/", "torch-2.13/", "gguf/"} {
		for line := range bytes.Lines(fixture(t, formats+folder+"expected.jsonl")) {
			var want struct {
				File    string
				Tensors map[string]loaded
			}
			if err := json.Unmarshal(line, &want); err != nil {
				t.Fatal(err)
			}
			if got := asLoaded(readFixture(t, formats+folder+want.File)); !reflect.DeepEqual(got, want.Tensors) {
				t.Errorf("%s%s:\ngot  %+v\nwant %+v", folder, want.File, got, want.Tensors)
			}
		}
	}
}

func littleEndian32(n int64) string { return littleEndian(n)[:4] }

func ggufString(s string) string { return littleEndian(int64(len(s))) + s }

// ggufTensor takes the innermost size first, as the file has it.
func ggufTensor(name string, typeNumber, offset int64, sizes ...int64) string {
	info := ggufString(name) + littleEndian32(int64(len(sizes)))
	for _, size := range sizes {
		info += littleEndian(size)
	}
	return info + littleEndian32(typeNumber) + littleEndian(offset)
}

func ggufFile(keys, tensors int64, fields string) string {
	return "GGUF" + littleEndian32(3) + littleEndian(tensors) + littleEndian(keys) + fields + strings.Repeat("\x00", 256)
}

func TestCorruptGGUF(t *testing.T) {
	const float32Type, q8Type = 0, 8
	key := func(name string, valueType int64, value string) string {
		return ggufFile(1, 0, ggufString(name)+littleEndian32(valueType)+value)
	}
	array := func(itemType, count int64) string { return littleEndian32(itemType) + littleEndian(count) }
	first := ggufTensor("a", float32Type, 0, 16)
	testRefusals(t, []refusal{
		{"version", "GGUF" + littleEndian32(1) + littleEndian(0), "version 1"},
		{"tensor count", ggufFile(0, -1, ""), "limit of 1000000 tensors"},
		{"key count", ggufFile(-1, 0, ""), "cut off"},
		{"long name", ggufFile(1, 0, littleEndian(1<<40)), "longer than the limit"},
		{"long string", key("k", 8, littleEndian(-1)), "cut off"},
		{"long array", key("k", 9, array(10, 1<<62)), "cut off"},
		{"many strings", key("k", 9, array(8, 1<<62)), "cut off"},
		{"deep array", key("k", 9, strings.Repeat(array(9, 1), 100)), "nested deeper"},
		{"value type", key("k", 13, ""), "type 13"},
		{"zero alignment", key("general.alignment", 4, littleEndian32(0)), "power of two"},
		{"tensor type", ggufFile(0, 1, ggufTensor("a", 4, 0, 32)), `"a": its GGUF type, number 4,`},
		{"part of a block", ggufFile(0, 1, ggufTensor("a", q8Type, 0, 16, 2)), "whole Q8_0 blocks"},
		{"scalar in blocks", ggufFile(0, 1, ggufTensor("a", q8Type, 0)), "whole Q8_0 blocks"},
		{"dims", ggufFile(0, 1, ggufTensor("a", float32Type, 0, make([]int64, 70)...)), "64 dims"},
		{"overflow", ggufFile(0, 1, ggufTensor("a", float32Type, 0, 1<<40, 1<<40)), "overflow"},
		{"misaligned", ggufFile(0, 1, ggufTensor("a", float32Type, 4, 1)), "not a multiple of 32"},
		{"overlap", ggufFile(0, 2, first+ggufTensor("b", float32Type, 32, 1)), "ends at 64"},
		{"same name", ggufFile(0, 2, first+ggufTensor("a", float32Type, 64, 1)), "two tensors"},
		{"short data", ggufFile(0, 1, ggufTensor("a", q8Type, 0, 3200)), "cut off: the data"},
	})
}

func TestAGGUFHeaderHasALimit(t *testing.T) {
	r := &countingReader{head: []byte(ggufFile(-1, 0, ggufString("k")+littleEndian32(8)+littleEndian(1<<30)))}
	if _, err := decode(r.head, io.NewSectionReader(r, 0, 1<<40)); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("got %v", err)
	}
}

const exportedWeight = `"w": {"path_name": "weight_0", "use_pickle": false, "tensor_meta": {"dtype": 7, "sizes": [{"as_int": 4}],
	"strides": [{"as_int": 1}], "storage_offset": {"as_int": 0}, "layout": 7}}`

// exportFile has one model with these weights. weight_0 is 16 raw bytes, and weight_1 is from torch.save.
func exportFile(weights, saved string) string {
	return zipFile("m/archive_format", "pt2", "m/models/model.json", "{}",
		"m/data/weights/model_weights_config.json", `{"config": {`+weights+`}}`,
		"m/data/weights/weight_0", strings.Repeat("\x00", 16), "m/data/weights/weight_1", saved,
		"m/data/constants/model_constants_config.json", `{"config": {}}`)
}

func TestCorruptExportsAndScripts(t *testing.T) {
	changed := func(old, new string) string { return exportFile(strings.Replace(exportedWeight, old, new, 1), "") }
	const pickled = `"p": {"path_name": "weight_1", "use_pickle": true, "tensor_meta": {}}`
	testRefusals(t, []refusal{
		{"no model", zipFile("m/archive_format", "pt2"), "no model"},
		{"compiled", zipFile("m/archive_format", "pt2", "m/data/aotinductor/model/a.so", ""), "AOTInductor"},
		{"no weights", zipFile("m/archive_format", "pt2", "m/models/model.json", "{}"), `model_weights_config.json" is missing`},
		{"no older weights", zipFile("serialized_exported_program.json", "{}"), `state_dict.pt" is missing`},
		{"not JSON", changed("false", "fal"), "not the JSON"},
		{"no storage", changed("weight_0", "weight_9"), `weight_9" is missing`},
		{"past its storage", changed(`"as_int": 4`, `"as_int": 5`), "needs 20 bytes of a storage that has 16"},
		{"negative offset", changed(`"as_int": 0`, `"as_int": -1`), "negative"},
		{"named size", changed(`"as_int": 4`, `"as_expr": {}`), "malformed"},
		{"dtype", changed(`"dtype": 7`, `"dtype": 99`), "number 99"},
		{"cut member", exportFile(pickled, torchZip(smallTensor())[:60]), `weight_1": cut off`},
		{"repeated member", exportFile(strings.Repeat(pickled+",", 100)+pickled, torchZip(smallTensor())), "used twice"},
		{"no module", zipFile("m/constants.pkl", ")."), "data.pkl is missing"},
		{"no constant", zipFile("m/data.pkl", "N.", "m/constants.pkl", smallTensor()+"\x85."), `storage "0" is missing`},
		{"cut constants", zipFile("m/data.pkl", "N.", "m/constants.pkl", "("), "cut off"},
	})
}

// distributedFiles returns the contents of the fixture's folder by name.
func distributedFiles(t testing.TB) map[string]string {
	files := map[string]string{}
	for _, name := range []string{".metadata", "__0_0.distcp", "__1_0.distcp"} {
		files[name] = string(fixture(t, formats+"torch-2.13/distributed/"+name))
	}
	return files
}

func TestDamagedDistributedCheckpoints(t *testing.T) {
	files := distributedFiles(t)
	index, shard := files[".metadata"], files["__1_0.distcp"]
	for _, c := range []struct {
		file, content, cause string
		partial              bool
	}{
		{"__1_0.distcp", "", "cut off", true},
		{"__1_0.distcp", shard[:len(shard)-1], "cut off", true},
		{"__1_0.distcp", strings.Repeat("x", len(shard)), "corrupt", true},
		{".metadata", strings.Replace(index, "__1_0", "__2_0", 1), `shard "__2_0.distcp"`, true},
		{".metadata", strings.Replace(index, "__1_0", "../_0", 1), "outside the checkpoint's folder", true},
		{".metadata", strings.Replace(index, "__1_0", "__0_0", 1), "the data before it ends", true},
		{".metadata", index[:len(index)/2], "cut off", false},
		{".metadata", strings.Replace(index, "storage_data", "storage_dat_", 1), "not the metadata", false},
		{".metadata", strings.Replace(index, "relative_path", "relative_pat_", 1), "does not say where", false},
		{".metadata", strings.Replace(index, "K\x05K\x02", "K\x04K\x02", 1), "does not fit", false},
	} {
		folder := folderOf(t, ".metadata", index, "__0_0.distcp", files["__0_0.distcp"], "__1_0.distcp", shard, c.file, c.content)
		file, err := Read(filepath.Join(folder, ".metadata"))
		if err == nil || !strings.Contains(err.Error(), c.cause) || (file != nil) != c.partial {
			t.Errorf("%s: got %v, and a listing: %t", c.cause, err, file != nil)
		}
	}
}

func TestADistributedCheckpointIsFoundOnce(t *testing.T) {
	folder := filepath.Join(fixtures, formats, "torch-2.13/distributed")
	index := filepath.Join(folder, ".metadata")
	shards, _ := filepath.Glob(filepath.Join(folder, "*.distcp"))
	for _, paths := range [][]string{{folder}, {index}, shards, shards[:1], append(slices.Clone(shards), index)} {
		if found := Find(paths); len(found) != 1 || found[0].Path != index {
			t.Errorf("%q: got %v", paths, found)
		}
	}
}

func TestEveryFileOfADistributedCheckpointIsStamped(t *testing.T) {
	var files []string
	for name, content := range distributedFiles(t) {
		files = append(files, name, content)
	}
	folder, opened := folderOf(t, files...), map[string]bool{}
	if _, err := read(filepath.Join(folder, ".metadata"), func(path string) { opened[filepath.Base(path)] = true }); err != nil {
		t.Fatal(err)
	}
	entries, _ := os.ReadDir(folder)
	if len(opened) != len(entries) {
		t.Errorf("only %v would be stamped", opened)
	}
}

func TestLegacyFilesWithUntypedStoragesGetANote(t *testing.T) {
	storage := "(" + text("storage") + "ctorch.storage\nUntypedStorage\n" + text("0") + text("cpu") + number(4) + "NtQ"
	tensor := "ctorch._utils\n_rebuild_tensor_v3\n(" + storage + number(0) + numbers([]int64{2}) + numbers([]int64{1}) + "\x89Nctorch\nuint16\ntR"
	file, err := decodeBytes([]byte(legacyFile(tensor, "0") + littleEndian(4) + "\x00\x00\x00\x00"))
	if err != nil || file.Tensors[0].DType != "uint16" || !strings.Contains(fmt.Sprint(file.Notes), "torch.load fails") {
		t.Errorf("got %+v, %v", file, err)
	}
}
