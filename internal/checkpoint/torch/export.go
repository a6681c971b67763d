package torch

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
	"github.com/tlayout/tlayout/internal/checkpoint/rawjson"
	"github.com/tlayout/tlayout/internal/diag"
)

// olderProgram is the graph in the older layout of a .pt2 file, which has one model and no folders.
const olderProgram = "serialized_exported_program.json"

// IsExport reports whether the archive is a .pt2 file.
func IsExport(a *archive.Archive) bool {
	return a.ByName[a.Root()+"archive_format"] != nil || a.ByName[a.Root()+olderProgram] != nil
}

// export reads one .pt2 file.
type export struct {
	file     *listing.File
	archive  *archive.Archive
	storages map[*zip.File]int
}

// ReadExport lists the state dict and the constants of each model that torch.export saved.
// If there are several models, their names start the tensors' names.
func ReadExport(file *listing.File, a *archive.Archive) error {
	file.Format = "torch-export"
	e, root := &export{file: file, archive: a, storages: map[*zip.File]int{}}, a.Root()
	var models []string
	var inputBytes int64
	compiled := false
	for _, member := range a.Members {
		switch name := strings.TrimPrefix(member.Name, root); {
		case strings.HasPrefix(name, "models/") && strings.HasSuffix(name, ".json"):
			models = append(models, name[len("models/"):len(name)-len(".json")])
		case strings.HasPrefix(name, "data/sample_inputs/"), strings.HasPrefix(name, "serialized_example_inputs"):
			inputBytes = listing.Sum(inputBytes, int64(min(member.CompressedSize64, uint64(file.Bytes))))
		case strings.HasPrefix(name, "data/aotinductor/"):
			compiled = true
		}
	}
	if inputBytes > 0 {
		file.Note("the example inputs take another " + diag.Bytes(inputBytes) + ", and are not listed")
	}
	switch {
	case a.ByName[root+olderProgram] != nil:
		if err := e.saved(root+"serialized_state_dict.pt", ""); err != nil {
			return err
		}
		return e.saved(root+"serialized_constants.pt", "")
	case compiled && len(models) == 0:
		return &listing.UnsupportedError{HasWeights: true,
			Description: "a model compiled by AOTInductor, which tlayout does not read; inspect the file from torch.export.save instead"}
	case len(models) == 0:
		return errors.New("corrupt: it is a torch.export archive with no model in it")
	case compiled:
		file.Note("the weights of models compiled by AOTInductor are not listed")
	}
	for _, model := range models {
		prefix := ""
		if len(models) > 1 {
			prefix = model
		}
		for _, group := range []string{"weights", "constants"} {
			if err := e.group(root+"data/"+group+"/", model, group, prefix); err != nil {
				return err
			}
		}
	}
	return nil
}

// group lists a model's weights or its constants: one file of torch.save, or raw storages that a JSON file describes.
func (e *export) group(folder, model, group, prefix string) error {
	if e.archive.ByName[folder+model+".pt"] != nil {
		return e.saved(folder+model+".pt", prefix)
	}
	r, err := e.open(folder+model+"_"+group+"_config.json", true)
	if err != nil {
		return err
	}
	text, err := listing.ReadAt(r, 0, r.Size())
	if err != nil {
		return err
	}
	config, err := rawjson.Parse(text)
	if config = config.Get("config"); err != nil || !config.IsObject() {
		return fmt.Errorf("corrupt: the list of its %s is not the JSON that torch.export writes", group)
	}
	for key, entry := range config.Members() {
		var found [3]rawjson.Value
		entry.GetAll(found[:], "path_name", "tensor_meta", "use_pickle")
		name, path, meta, isPickled := listing.JoinNames(prefix, key.Text()), folder+found[0].Text(), found[1], string(found[2]) == "true"
		switch {
		case !isPickled:
			err = e.raw(path, name, meta)
		case meta.IsObject(): // a subclass; other pickled objects have no tensor_meta
			err = e.saved(path, name)
		default:
			e.file.Note("its constants include objects other than tensors, which are not read")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// raw lists a tensor whose storage is the member at path.
func (e *export) raw(path, name string, meta rawjson.Value) error {
	t, err := describedTensor(meta)
	if err != nil {
		return listing.TensorError(name, err)
	}
	member, err := e.member(path)
	if _, known := e.storages[member]; err == nil && !known {
		_, err = e.archive.Locate(member)
	}
	if err != nil {
		return listing.TensorError(name, err)
	}
	// The member is empty for a fake or a meta tensor.
	if t.Name = name; member.UncompressedSize64 > 0 || slices.Contains(t.Shape, 0) {
		if _, known := e.storages[member]; !known {
			e.storages[member] = e.file.AddStorage(int64(member.UncompressedSize64))
		}
		t.Kind, t.Storage = listing.Strided, e.storages[member]
	}
	return e.file.Add(t)
}

// saved lists the tensors in a member that torch.save wrote.
func (e *export) saved(path, prefix string) error {
	r, err := e.open(path, false)
	if err != nil || r.Size() == 0 {
		return err
	}
	part, err := ReadEmbedded(r, e.archive.Budget)
	if err != nil {
		return fmt.Errorf("member %.200q: %w", path, err)
	}
	return e.file.Include(part, prefix, "")
}

// ReadEmbedded lists a zip that torch.save wrote into a larger file.
func ReadEmbedded(r *io.SectionReader, budget *listing.Budget) (*listing.File, error) {
	a, err := archive.Open(r, budget)
	if err != nil {
		return nil, err
	}
	file := &listing.File{Bytes: r.Size()}
	return file, ReadZip(file, a)
}

func (e *export) member(path string) (*zip.File, error) {
	if member := e.archive.ByName[path]; member != nil {
		return member, nil
	}
	return nil, fmt.Errorf("corrupt: member %.200q is missing from the archive", path)
}

// open returns a member's content. It reads none of it unless the member is compressed or is wanted whole.
func (e *export) open(path string, whole bool) (*io.SectionReader, error) {
	member, err := e.member(path)
	if err != nil {
		return nil, err
	}
	stored, err := e.archive.Claim(member)
	if err == nil && member.Method == zip.Store {
		if !whole {
			return stored, nil
		}
		err = e.archive.Budget.Load(member.UncompressedSize64)
	}
	if err != nil {
		return nil, err
	}
	return e.archive.Content(member)
}

// exportDTypes are the dtypes by their numbers in torch.export's schema.
var exportDTypes = [...]string{
	1: "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64", "complex32", "complex64", "complex128", "bool", "bfloat16",
	28: "uint16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu", "uint32", "uint64",
}

// describedTensor reads torch.export's JSON for a tensor. The result has no data yet.
func describedTensor(meta rawjson.Value) (listing.Tensor, error) {
	const stridedLayout = "7"
	asInt := func(size rawjson.Value) (int64, bool) { return size.Get("as_int").Int() }
	var found [6]rawjson.Value
	meta.GetAll(found[:], "sizes", "strides", "storage_offset", "dtype", "layout", "requires_grad")
	sizes, strides, start, dtype, layout, requiresGrad := found[0], found[1], found[2], found[3], found[4], found[5]
	t := listing.Tensor{
		Kind: listing.Meta, Storage: listing.NoStorage, RequiresGrad: string(requiresGrad) == "true",
		Shape: sizes.IntsBy(listing.MaxSizes, asInt), Strides: strides.IntsBy(listing.MaxSizes, asInt),
	}
	number, hasDType := dtype.Int()
	offset, hasOffset := asInt(start)
	switch {
	case !hasDType || !hasOffset || t.Shape == nil || t.Strides == nil || string(layout) != stridedLayout:
		return t, listing.ErrMalformed
	case number < 0 || number >= int64(len(exportDTypes)) || exportDTypes[number] == "":
		return t, fmt.Errorf("its dtype, number %d in torch.export, is not known", number)
	}
	t.DType, t.ItemSize, t.Offset = exportDTypes[number], itemSize(exportDTypes[number]), offset
	return t, nil
}

// fakeTensor reads the JSON that torch.export pickles in place of a tensor without data.
func (w *walker) fakeTensor(encoded pickle.Value) {
	text := encoded.Unwrap().Text() // protocol 2 writes bytes as a call
	meta, parseErr := rawjson.Parse([]byte(text))
	t, err := describedTensor(meta)
	w.check(cmp.Or(err, parseErr, w.budget.Load(uint64(len(text)))))
	w.add(t)
}
