package json

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
)

// Survey returns the report of inspect. The results of assertions may be nil.
func Survey(survey *checkpoint.Survey, results *check.Results, flags diag.Flags) ([]byte, error) {
	w := newReport(nil, flags)
	w.key("files").objects(len(survey.Files), func(i int) { w.inspection(survey.Files[i]) })
	w.optionalStrings("skipped", survey.Skipped)
	if results != nil {
		w.counts(results.Totals())
		w.key("findings").findings(results.Findings())
	}
	return w.end()
}

func (w *writer) inspection(file checkpoint.Inspection) {
	r := cmp.Or(file.Report, &checkpoint.Report{File: &checkpoint.File{}})
	w.key("file").string(file.Path)
	w.key("format").nullUnless(file.Report != nil, func() { w.string(string(r.Format)) })
	if file.Err != nil {
		w.errorMessage(file.Err)
	}
	w.key("file_bytes").int64(r.Bytes)
	w.key("stored_bytes").int64(r.StoredBytes)
	w.key("wasted_bytes").int64(r.WastedBytes)
	w.key("wasted_exact").bool(file.Err == nil && !r.WasteAtLeast)
	w.key("tensors").objects(len(r.Selected), func(i int) { w.storedTensor(r.File, r.Selected[i]) })
	w.key("findings").objects(len(r.Findings), func(i int) {
		f := &r.Findings[i]
		w.key("rule").string(string(f.Rule))
		w.key("tensors").nullUnless(f.Tensors != nil, func() { w.strings(f.Tensors) })
		w.key("bytes").int64(f.Bytes)
		w.optionalString("origin", string(f.Origin))
		w.key("message").string(f.Message)
		w.key("remedy").string(f.Remedy)
	})
	w.optionalStrings("notes", r.Notes)
}

func (w *writer) storedTensor(file *checkpoint.File, t *checkpoint.Tensor) {
	storageBytes, stored := int64(0), t.Storage != listing.NoStorage
	if stored {
		storageBytes = file.Storages[t.Storage]
	}
	w.key("name").string(t.Name)
	w.key("kind").string(string(t.Kind))
	w.key("dtype").string(t.DType)
	w.key("shape").int64s(t.Shape)
	w.key("strides").int64s(t.Strides)
	w.key("offset").int64(t.Offset)
	w.key("contiguous").bool(t.Contiguous())
	w.key("storage").nullUnless(stored, func() { w.int(t.Storage) })
	w.key("storage_bytes").int64(storageBytes)
	w.optionalBool("big_endian", t.BigEndian)
	w.optionalBool("part", t.Part)
	w.optionalString("shard", t.Shard)
	w.optionalBool("requires_grad", t.RequiresGrad)
	w.optionalBool("conjugate", t.Conjugated)
	w.optionalBool("negative", t.Negated)
	if t.Block != nil {
		w.key("block_elements").int64(t.Block.Elements)
		w.key("block_bytes").int64(t.Block.Bytes)
	}
	if t.Chunk != nil {
		w.key("chunk_of").string(t.Chunk.Of)
		w.key("chunk_start").int64s(t.Chunk.Start)
	}
}
