package json

import (
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/diag"
)

type surveyJSON struct {
	Schema  int              `json:"schema"`
	Files   []checkpointJSON `json:"files"`
	Skipped []string         `json:"skipped,omitempty"`
	*resultsJSON
}

type checkpointJSON struct {
	File        string                  `json:"file"`
	Format      *checkpoint.Format      `json:"format"`
	Error       *errorJSON              `json:"error,omitempty"`
	FileBytes   int64                   `json:"file_bytes"`
	StoredBytes int64                   `json:"stored_bytes"`
	WastedBytes int64                   `json:"wasted_bytes"`
	WastedExact bool                    `json:"wasted_exact"`
	Tensors     []storedTensorJSON      `json:"tensors"`
	Findings    []checkpointFindingJSON `json:"findings"`
	Notes       []string                `json:"notes,omitempty"`
}

type storedTensorJSON struct {
	Name         string          `json:"name"`
	Kind         checkpoint.Kind `json:"kind"`
	DType        string          `json:"dtype"`
	Shape        []int64         `json:"shape"`
	Strides      []int64         `json:"strides"`
	Offset       int64           `json:"offset"`
	Contiguous   bool            `json:"contiguous"`
	Storage      *int            `json:"storage"`
	StorageBytes int64           `json:"storage_bytes"`
	BigEndian    bool            `json:"big_endian,omitempty"`
	Part         bool            `json:"part,omitempty"`
	Shard        string          `json:"shard,omitempty"`
}

type checkpointFindingJSON struct {
	Rule    checkpoint.Rule   `json:"rule"`
	Tensors []string          `json:"tensors"`
	Bytes   int64             `json:"bytes"`
	Origin  checkpoint.Origin `json:"origin,omitempty"`
	Message string            `json:"message"`
	Remedy  string            `json:"remedy"`
}

// Survey writes a survey as docs/schema/inspect.schema.json describes. The results of assertions may be nil.
func Survey(survey *checkpoint.Survey, results *check.Results, flags diag.Flags) ([]byte, error) {
	out := surveyJSON{Schema: Schema, Files: make([]checkpointJSON, len(survey.Files)), Skipped: survey.Skipped}
	for i, file := range survey.Files {
		out.Files[i] = inspectionJSON(file)
	}
	if results != nil {
		out.resultsJSON = resultFields(results, flags)
	}
	return Line(out)
}

func inspectionJSON(file checkpoint.Inspection) checkpointJSON {
	out := checkpointJSON{File: file.Path, Tensors: []storedTensorJSON{}, Findings: []checkpointFindingJSON{}}
	if file.Err != nil {
		out.Error = &errorJSON{file.Err.Error()}
	}
	r := file.Report
	if r == nil {
		return out
	}
	out.Format, out.FileBytes, out.Notes = &r.Format, r.Bytes, r.Notes
	out.StoredBytes, out.WastedBytes, out.WastedExact = r.StoredBytes, r.WastedBytes, !r.WasteAtLeast && file.Err == nil
	for _, t := range r.Selected {
		tensor := storedTensorJSON{
			Name: t.Name, Kind: t.Kind, DType: t.DType, Shape: t.Shape, Strides: t.Strides, Offset: t.Offset,
			Contiguous: t.Contiguous(), BigEndian: t.BigEndian, Part: t.Part, Shard: t.Shard,
		}
		if t.Storage != checkpoint.NoStorage {
			tensor.Storage, tensor.StorageBytes = &t.Storage, r.Storages[t.Storage]
		}
		out.Tensors = append(out.Tensors, tensor)
	}
	for _, f := range r.Findings {
		out.Findings = append(out.Findings, checkpointFindingJSON(f))
	}
	return out
}
