package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
)

// Survey writes each file's totals and findings, then the totals of all. With all set, it lists every tensor and
// finding.
func (p *Page) Survey(survey *checkpoint.Survey, all bool) {
	reports := survey.Reports()
	for _, file := range survey.Files {
		if file.Report != nil {
			p.checkpointFile(file.Report, file.Err != nil, all)
		}
	}
	if len(reports) == 0 || len(survey.Files) == 1 && len(survey.Skipped) == 0 {
		return
	}
	total := checkpoint.TotalOf(reports...)
	text := fmt.Sprintf("%s, %s; %s.", diag.Count(total.Tensors, "tensor"), storedAndWasted(total), diag.Count(total.Findings, "finding"))
	if failed := len(survey.Files) - len(reports); failed > 0 {
		text += fmt.Sprintf(" %s could not be read.", diag.Count(failed, "file"))
	}
	if skipped := len(survey.Skipped); skipped > 0 {
		text += fmt.Sprintf(" Skipped %s.", diag.Count(skipped, "other file"))
	}
	p.Gap()
	p.Lead(page.Strong, diag.Count(len(reports), "checkpoint")+":", "%s", text)
}

func (p *Page) checkpointFile(r *checkpoint.Report, partial, all bool) {
	tensors := diag.Count(len(r.Tensors), "tensor")
	if partial {
		tensors += " in the shards that could be read"
	}
	if len(r.Selected) == 0 && len(r.Tensors) > 0 {
		p.Gap()
		p.Lead(page.Strong, r.Path+":", "%s, %s; no name matches. A pattern must match the whole name.", r.Format, tensors)
		return
	}
	if len(r.Selected) < len(r.Tensors) {
		tensors = fmt.Sprintf("%d of %s", len(r.Selected), tensors)
	}
	findings := "no findings"
	if len(r.Findings) > 0 {
		findings = diag.Count(len(r.Findings), "finding")
	}
	p.Gap()
	p.Lead(page.Strong, r.Path+":", "%s, %s, %s; %s.", r.Format, tensors, storedAndWasted(checkpoint.TotalOf(r)), findings)
	p.parts(r.Parts(), len(r.Selected))
	p.unusualKinds(r.Selected)
	for _, note := range r.Notes {
		p.Detail(page.Strong, "note", "%s.", note)
	}
	if all && len(r.Selected) > 0 {
		p.Gap()
		p.storedTensors(r)
	}
	p.checkpointFindings(r.Findings, all)
}

// parts says where the bytes are, if the tensors come in groups.
func (p *Page) parts(parts []checkpoint.Part, tensors int) {
	const most = 4
	if len(parts) < 2 || 2*len(parts) > tensors {
		return
	}
	sizes := each.Map(parts[:min(len(parts), most)], func(part checkpoint.Part) string { return diag.Clip(part.Key) + " " + diag.Bytes(part.Bytes) })
	if len(parts) > most {
		sizes = append(sizes, fmt.Sprint(len(parts)-most, " more"))
	}
	p.Detail(page.Strong, "keys", "%s.", diag.And(sizes))
	if i := slices.IndexFunc(parts, func(part checkpoint.Part) bool { return strings.HasPrefix(part.Key, "optim") }); i >= 0 {
		p.Detail(page.Strong, "note", "an optimizer's state is needed only to resume training; to run the model, save it without %s.", diag.Clip(parts[i].Key))
	}
}

func storedAndWasted(total checkpoint.Totals) string {
	text := diag.Bytes(total.StoredBytes) + " stored, "
	if total.WasteAtLeast {
		text += "at least "
	}
	return text + diag.Bytes(total.WastedBytes) + " wasted"
}

// unusualKinds names the tensors that are not plain strided ones, which the findings may not mention.
func (p *Page) unusualKinds(tensors []*checkpoint.Tensor) {
	for _, alike := range each.Group(tensors, describeUnusual) {
		if description := describeUnusual(alike[0]); description != "" {
			names := each.Map(alike, func(t *checkpoint.Tensor) string { return t.Name })
			p.Detail(page.Strong, "note", "%s: %s.", description, tensorNames(names, false))
		}
	}
}

// describeUnusual returns "" for a plain strided tensor.
func describeUnusual(t *checkpoint.Tensor) string {
	switch {
	case t.Block != nil:
		return fmt.Sprintf("quantized as %s, in blocks of %d elements and %d bytes, with no strides", t.DType, t.Block.Elements, t.Block.Bytes)
	case t.Conjugated:
		return "conjugate bit set, so the stored values differ from the tensor's; t.resolve_conj() applies it"
	case t.Negated:
		return "negative bit set, so the stored values differ from the tensor's; t.resolve_neg() applies it"
	}
	switch t.Kind {
	case listing.Strided:
		return ""
	case listing.Objects:
		return "object array, whose pickled objects are not read"
	case listing.Meta:
		return "meta, saved without data"
	case listing.Packed:
		return "packed, with elements that are not whole bytes"
	case listing.Subclass:
		return "a subclass that wraps other tensors"
	case listing.BareStorage:
		return "a storage without a tensor"
	case listing.Chunked:
		return "saved in chunks, each with its own strides"
	}
	return string(t.Kind)
}

func (p *Page) checkpointFindings(findings []checkpoint.Finding, all bool) {
	const shownOfEachRule = 5
	var cut []checkpoint.Rule
	count := map[checkpoint.Rule]int{}
	for _, f := range findings {
		// Each refusal by safetensors already stands for all the tensors with that reason.
		if count[f.Rule]++; all || count[f.Rule] <= shownOfEachRule || f.Rule == checkpoint.SafetensorsRefuses {
			p.checkpointFinding(f, all)
		} else if !slices.Contains(cut, f.Rule) {
			cut = append(cut, f.Rule)
		}
	}
	if len(cut) == 0 {
		return
	}
	more := each.Map(cut, func(rule checkpoint.Rule) string { return fmt.Sprintf("%d %s", count[rule]-shownOfEachRule, rule) })
	p.Gap()
	p.Say("Not shown: %s. %s lists every finding.", strings.Join(more, ", "), p.Flags[diag.AllFindings])
}

func (p *Page) checkpointFinding(f checkpoint.Finding, all bool) {
	style := page.Costly
	if f.Rule == checkpoint.Tied {
		style = page.Strong
	}
	p.Gap()
	if f.Bytes > 0 {
		p.Lead(style, diag.Bytes(f.Bytes)+":", "%s", f.Message)
	} else {
		p.Say("%s", f.Message)
	}
	if len(f.Tensors) > 0 {
		p.Detail(page.Strong, "in", "%s", tensorNames(f.Tensors, all))
	}
	p.Detail(page.Good, "fix", "%s", f.Remedy)
}

func tensorNames(names []string, all bool) string {
	const few = 4
	more := ""
	if !all && len(names) > few+1 {
		names, more = names[:few], fmt.Sprintf(" and %d more", len(names)-few)
	}
	shown := each.Map(names, func(name string) string { return cmp.Or(name, checkpoint.Unnamed) })
	return strings.Join(shown, ", ") + more
}

// storedTensors draws the table of a file's selected tensors, in the widest arrangement that fits.
func (p *Page) storedTensors(r *checkpoint.Report) {
	const narrowestName = 20
	p.tensorTable(func(way arrangement) *page.Table {
		before := []page.Column{{Title: "name"}, {Title: "dtype"}}
		if way == stacked {
			before = []page.Column{{Title: "name / dtype", Narrowest: narrowestName}}
		}
		rows := each.Map(r.Selected, func(t *checkpoint.Tensor) layoutRow { return p.storedRow(r.File, t, way) })
		return p.layoutTable(way, rows, before, page.Column{Title: p.inUnit("offset"), Right: true}, page.Column{Title: "storage"})
	})
}

func (p *Page) storedRow(file *checkpoint.File, t *checkpoint.Tensor, way arrangement) layoutRow {
	const none = "-" // for what a tensor lacks, such as a sparse one's strides
	name, dtype := cmp.Or(t.Name, checkpoint.Unnamed), t.DType
	if t.Kind != listing.Strided && t.Kind != listing.Objects {
		dtype = strings.TrimSpace(string(t.Kind) + " " + dtype)
	}
	if t.BigEndian {
		dtype += " big-endian"
	}
	if t.Conjugated {
		dtype += " conj"
	}
	if t.Negated {
		dtype += " neg"
	}
	row := layoutRow{before: []page.Cell{plain(name), plain(dtype)}, shape: none, strides: none, offset: none, contiguous: contiguity{long: none, short: none}, memory: plain(none)}
	if way == stacked {
		row.before = []page.Cell{plain(name, dtype)}
	}
	if t.Shape != nil {
		row.shape = tuple(nil, checkpoint.Dims(t.Shape))
	}
	if t.Strides != nil {
		row.hasOffset = t.Offset != 0
		if !p.Bytes {
			row.strides, row.offset = tuple(nil, checkpoint.Dims(t.Strides)), strconv.FormatInt(t.Offset, 10)
		} else if t.ItemSize > 0 {
			row.strides, row.offset = inBytes(t.Strides, t.ItemSize).String(), dim.Of(t.Offset).Scale(t.ItemSize).String()
		}
		row.contiguous = contiguityOf(new(dim.Env), &ops.Tensor{Layout: t.Geometry(), Framework: t.Framework()})
	}
	if t.Storage != listing.NoStorage {
		row.memory = plain(fmt.Sprintf("#%d %s", t.Storage, diag.Bytes(file.Storages[t.Storage])))
	}
	return row
}
