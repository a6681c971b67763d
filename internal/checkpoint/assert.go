package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Assert tests the rules about a tensor on each selected tensor, and the other rules on each file.
func (s *Survey) Assert(rules []check.Rule) *check.Results {
	ofTensor := slices.DeleteFunc(slices.Clone(rules), func(rule check.Rule) bool { return rule.About != check.AboutTensor })
	ofFile := slices.DeleteFunc(slices.Clone(rules), func(rule check.Rule) bool { return rule.About == check.AboutTensor })
	results := &check.Results{Noun: "tensor"}
	for _, file := range s.Files {
		file.addError(results)
		if file.Report != nil {
			results.Targets = append(results.Targets, file.Report.assertFile(ofFile)...)
			results.Targets = append(results.Targets, file.Report.assertTensors(ofTensor)...)
		}
	}
	if totals := results.Totals(); totals.Checked+totals.Errors == 0 {
		results.AddError(check.Finding{Rule: check.NothingChecked, Message: "no tensor was found, or none matches, so nothing was checked"})
	}
	return results
}

// Faults returns an error for each file that could not be read.
func (s *Survey) Faults() *check.Results {
	results := &check.Results{Noun: "tensor"}
	for _, file := range s.Files {
		file.addError(results)
	}
	return results
}

func (i Inspection) addError(results *check.Results) {
	if i.Err != nil {
		results.AddError(check.Finding{Rule: check.Unreadable, Message: i.Err.Error(), At: check.Location{File: i.Path}})
	}
}

func (r *Report) assertTensors(rules []check.Rule) []check.Target {
	remedies := map[string]string{}
	for _, f := range r.Findings {
		if f.Rule == NotContiguous {
			remedies[f.Tensors[0]] = f.Remedy
		}
	}
	var targets []check.Target
	for _, t := range r.Selected {
		if t.Part {
			continue
		}
		target := check.Target{File: r.Path, Name: t.Name}
		for _, rule := range rules {
			// A tensor in chunks has the shape and the dtype, and its chunks have the layouts.
			if ofWhole := rule.Name == "shape" || rule.Name == "dtype"; t.Kind == listing.Chunked && !ofWhole || t.Chunk != nil && ofWhole {
				continue
			}
			target.Assertions++
			if f := testTensor(rule, t); f != nil {
				if remedy := remedies[t.Name]; rule.Name == "contiguous" && remedy != "" {
					f.Notes = append(f.Notes, check.Note{Label: check.Fix, Message: remedy})
				}
				f.At.File, f.Name = r.Path, t.Name
				target.Findings = append(target.Findings, *f)
			}
		}
		if target.Assertions > 0 || len(rules) == 0 {
			targets = append(targets, target)
		}
	}
	return targets
}

// testTensor builds only as much of a layout as the rule needs, so that it works for dtypes that chains lack.
func testTensor(rule check.Rule, t *Tensor) *check.Finding {
	var l layout.Layout
	switch {
	case rule.Name == "dtype":
		return testDType(rule, t)
	case rule.Name == "shape" && t.Shape != nil:
		l = layout.Strided(Dims(t.Shape), make([]dim.Dim, len(t.Shape)), dim.Of(0), layout.Uint8)
	case t.Strides == nil:
		return &check.Finding{Rule: rule.Name, Message: fmt.Sprintf("%s cannot hold: a %s tensor has no strides", rule.Text, t.Kind)}
	case rule.Name == "aligned" && t.ItemSize == 0:
		return &check.Finding{Rule: rule.Name, Undecided: true, Message: "cannot decide the alignment: " + t.DType + " has no fixed size in bytes"}
	case rule.Name == "aligned":
		l = t.InBytes(t.ItemSize, layout.Uint8)
	default:
		l = t.Geometry()
	}
	return rule.Check(new(dim.Env), &ops.Tensor{Layout: l, Framework: t.Framework()})
}

func testDType(rule check.Rule, t *Tensor) *check.Finding {
	test := func(dtype layout.DType) *check.Finding {
		return rule.Check(new(dim.Env), &ops.Tensor{Layout: layout.Layout{DType: dtype}, Framework: t.Framework()})
	}
	if t.Element != layout.NoDType && test(t.Element) == nil {
		return nil
	}
	dtype, known := layout.DTypeNamed(t.DType) // a number's name holds in either byte order
	f := test(dtype)
	if f != nil && !known {
		f.Found, f.Message = t.DType, f.Message+t.DType
	}
	return f
}

// assertFile returns one target, or none if there are no rules.
func (r *Report) assertFile(rules []check.Rule) []check.Target {
	if len(rules) == 0 {
		return nil
	}
	target := check.Target{File: r.Path, Assertions: len(rules), Uncounted: true}
	for _, rule := range rules {
		test := r.testCopies
		if rule.About == check.AboutWaste {
			test = r.testWaste
		}
		if f := test(rule); f != nil {
			f.At.File = r.Path
			target.Findings = append(target.Findings, *f)
		}
	}
	return []check.Target{target}
}

func (r *Report) testWaste(rule check.Rule) *check.Finding {
	f := rule.CheckAmount(r.WastedBytes)
	switch {
	case f != nil:
		f.Notes = r.causes(WastedStorage)
	case r.WasteAtLeast && rule.CheckAmount(r.StoredBytes) != nil:
		f = &check.Finding{Rule: rule.Name, Undecided: true, Message: "cannot decide the waste: some views are too finely interleaved to count"}
	}
	return f
}

// testCopies counts the copies that would make each tensor contiguous, once the file is loaded.
func (r *Report) testCopies(rule check.Rule) *check.Finding {
	var copies, bytes int64
	for _, f := range r.Findings {
		if f.Rule == NotContiguous {
			copies, bytes = copies+1, listing.Sum(bytes, f.Bytes)
		}
	}
	amount := bytes
	switch rule.About {
	case check.AboutCopies:
		amount = copies
	case check.AboutPeak:
		amount = listing.Sum(r.StoredBytes, bytes)
	}
	f := rule.CheckAmount(amount)
	if f != nil {
		f.Message += " if the file is loaded and each tensor is made contiguous"
		f.Notes = r.causes(NotContiguous)
	}
	return f
}

// causes gives the largest findings of a kind, and the remedy for the first.
func (r *Report) causes(rule Rule) []check.Note {
	const mostFindings, mostNames = 3, 3
	var notes []check.Note
	var remedy string
	for _, f := range r.Findings {
		if f.Rule != rule || len(notes) == mostFindings {
			continue
		}
		names := cmp.Or(strings.Join(f.Tensors[:min(len(f.Tensors), mostNames)], ", "), Unnamed)
		notes = append(notes, check.Note{Label: "cause", Message: fmt.Sprintf("%s (%s): %s", names, diag.Bytes(f.Bytes), f.Message)})
		remedy = cmp.Or(remedy, f.Remedy)
	}
	if remedy != "" {
		notes = append(notes, check.Note{Label: check.Fix, Message: remedy})
	}
	return notes
}
