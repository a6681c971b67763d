package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/trace"
)

// traceSummary writes how much was copied, and whether that is worth any trouble.
func (p *Page) traceSummary(report *trace.Report) {
	var calls, backward int64
	for _, site := range report.Sites {
		if calls += site.Calls; site.Phase == trace.Backward {
			backward += site.BytesCopied
		}
	}
	switch total := fmt.Sprintf("%s, %s", diag.Count(int(calls), "layout copy"), diag.Bytes(report.BytesCopied)); {
	case backward > 0:
		p.Lead(page.Costly, total+":", "%s forward, %s backward.", diag.Bytes(report.BytesCopied-backward), diag.Bytes(backward))
	case calls > 0:
		p.Lead(page.Costly, total+".", "")
	case len(report.Incomplete) == 0:
		p.Lead(page.Good, "No layout copies.", "")
	default:
		p.Say("No layout copies were seen.")
	}
	if times := report.Seconds; times.Copies > 0 {
		p.Detail(page.Strong, "time", "%s, or %s of the %s spent in PyTorch's ops (%s of the whole run). %s", duration(times.Copies),
			percent(times.Copies, times.Ops), duration(times.Ops), percent(times.Copies, max(times.Run, times.Ops)), worth(times.Copies/times.Ops))
	}
	for _, memory := range report.Memory[:min(len(report.Memory), 2)] {
		p.Detail(page.Strong, "peak", "%s.", describePeak(memory, len(report.Memory) > 1))
	}
	if len(report.NotCounted) > 0 {
		var sum int64
		kinds := each.Map(report.NotCounted, func(n trace.NotCounted) string { sum += n.Bytes; return n.Kind + " " + diag.Bytes(n.Bytes) })
		p.Detail(page.Strong, "other", "%s more was copied on purpose, and is not counted: %s.", diag.Bytes(sum), strings.Join(kinds, ", "))
	}
	if report.BytesIgnored > 0 {
		p.Detail(page.Strong, "", "The ranking leaves out %s of copies that comments in the code mark as accepted.", diag.Bytes(report.BytesIgnored))
	}
	if count := len(report.Warnings); count > 0 {
		p.Detail(page.Strong, "DDP", "it would warn about the gradient strides of %s; see the end.", diag.Count(count, "parameter"))
	}
	for _, reason := range report.Incomplete {
		p.Lead(page.Bad, "Incomplete:", "%s.", reason)
	}
}

// worth judges the share of the time that copies take, which is about the most that removing them can gain.
func worth(share float64) string {
	switch {
	case share < 0.02:
		return "Removing them would hardly speed up the program."
	case share < 0.05:
		return "Removing them would speed up the program a little."
	}
	return "Removing them could make the ops noticeably faster."
}

func describePeak(memory trace.Memory, withDevice bool) string {
	text := diag.Bytes(memory.PeakBytes) + " of tensors"
	if withDevice {
		text += " on " + memory.Device
	}
	if memory.CopyBytes == 0 {
		return text + ", none of it layout copies"
	}
	text += fmt.Sprintf(", of which %s (%s) is layout copies", diag.Bytes(memory.CopyBytes), percent(float64(memory.CopyBytes), float64(memory.PeakBytes)))
	if memory.KeptBytes > 0 {
		text += "; autograd kept " + diag.Bytes(memory.KeptBytes) + " of those for backward"
	}
	return text
}

func (p *Page) traceFailure(f *trace.Failure) {
	p.Gap()
	p.Lead(page.Bad, fmt.Sprintf("%s failed at %s%s:", f.Op, f.Location, inLayer(f.Module)), "%s.", f.Why.Message)
	p.tracedCode(f.Location, f.Caller)
	if f.Test != "" {
		p.Detail(page.Strong, "test", "%s", f.Test)
	}
	t, numbers := f.Tensor, func(list []int64) ops.Shape { return each.Map(list, dim.Of) }
	strides, unit, size := t.Strides, "", int64(1)
	if dtype, known := layout.DTypeNamed(t.DType); t.ByteStrides != nil {
		strides, unit = t.ByteStrides, "byte "
	} else if known && p.Bytes {
		unit, size = "byte ", dtype.Size()
	}
	input := fmt.Sprintf("%s %v %s, %sstrides %v", t.Name, numbers(t.Shape), t.DType, unit, inBytes(strides, size))
	if t.ByteStrides == nil && t.Offset != 0 {
		input += fmt.Sprint(", ", unit, "offset ", t.Offset*size)
	}
	p.Detail(page.Strong, "input", "%s", strings.TrimSpace(input))
	if f.Cause != nil {
		p.Detail(page.Strong, "cause", "%s.", f.Cause)
		if f.Cause.Location != f.Location && f.Cause.Code != "" {
			p.Detail(page.Plain, "", "%s", f.Cause.Code)
		}
	}
	p.Detail(page.Good, "fix", "%s.", f.Fix)
}

// traceWarnings writes the first warning about each line.
func (p *Page) traceWarnings(warnings []trace.Warning) {
	for _, alike := range each.Group(warnings, func(warning trace.Warning) trace.Location { return warning.Location }) {
		warning := alike[0]
		p.Gap()
		p.Lead(page.Costly, warning.Location.String()+": warning:", "%s. [%s]", warning.Message, warning.Rule)
		p.tracedCode(warning.Location, nil)
		p.Detail(page.Good, "fix", "%s.", warning.Fix)
		if more := len(alike) - 1; more > 0 {
			p.Detail(page.Strong, "more", "%s like this, in %s.", diag.Count(more, "parameter"), p.Flags[diag.JSON])
		}
	}
}

// percent never rounds a part to nothing or to all.
func percent(part, whole float64) string {
	switch share := 100 * part / whole; {
	case share < 1:
		return "<1%"
	case share > 99 && part < whole:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}
