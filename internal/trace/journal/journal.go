// Package journal reads what the tracer wrote. The format is private to the two: spelling.py writes most of it.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
)

// Run is what all the processes of one run wrote.
type Run struct {
	PythonStarted bool
	Torch         string   // its version; empty if the tracer attached to no process
	Failures      []string // of the tracer itself
	Events        map[string]bool

	Calls     []*Call   // folded: each stands for any number of calls
	Steps     [][]*Call // not folded, for each process that recorded any
	Returned  []Output  // by the function whose steps were recorded
	Places    []*Place  // of the calls that ran, or that led to those
	Refusals  []Refusal
	Errors    [][]string // the tracebacks of each error that ended a process or failed a test
	Gradients []Gradient
	Probes    []Probe

	Busy       int64 // nanoseconds in PyTorch's ops
	Peaks      []Peak
	NotCounted map[string]Counts
}

// Counts are the counters that a line may start with.
type Counts struct{ Calls, Bytes, Nanoseconds int64 }

// Peak is the most bytes alive on one device in one process, and those of them that are layout copies.
type Peak struct {
	Device             string `json:"memory"`
	Peak, Copies, Kept int64
}

// Refusal is a call that raised an error about a layout.
type Refusal struct {
	*Call
	Message  string
	Time     int64 // of the latest
	Reversal *Line // that gave an array a negative stride, if it was found
}

// Gradient is one that was kept with other strides than its parameter's.
type Gradient struct {
	Name      string // of the parameter, if it is known
	Parameter *Tensor
	Strides   []int64
	Place     *Place // where the parameter was first used
	Op        string
	Operands  []Output // of that op, that are not contiguous
}

// Probe is a sample of the values of an op's result, or else the time of the op.
type Probe struct {
	What      string    `json:"probe"` // with the line, this finds the op in another run
	Place     *Place    `json:"-"`
	Values    []float64 // the last is their mean size, over the whole tensor
	Tolerance float64
	Layouts   string // of its operands
	Seconds   float64
	Calls     int64 `json:"-"`
}

// Read reads the journals in a folder.
func Read(folder fs.FS) (*Run, error) {
	files, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	r := &reader{Run: &Run{Events: map[string]bool{}, NotCounted: map[string]Counts{}}, folder: folder, processes: map[string]*process{}}
	for _, file := range files {
		switch name := file.Name(); {
		case name == "started":
			r.PythonStarted = true
		case name == "unwritable":
			r.fail("it could not write to the temporary folder")
		case path.Ext(name) == ".jsonl":
			r.process(name)
		}
	}
	return r.Run, nil
}

type reader struct {
	*Run
	folder    fs.FS
	processes map[string]*process
}

// process holds what the lines of one journal can refer to. A forked one can also refer to its parent's.
type process struct {
	number  int64
	parent  *process
	places  map[int]*Place
	outputs map[int]Output
	steps   []*Call
	isRead  bool
}

func (p *process) place(number int) *Place {
	for ; p != nil; p = p.parent {
		if place := p.places[number]; place != nil {
			return place
		}
	}
	return &Place{}
}

func (p *process) output(number int) Output {
	for ; p != nil; p = p.parent {
		if output, found := p.outputs[number]; found {
			return output
		}
	}
	return Output{}
}

func (r *reader) process(name string) *process {
	if p, done := r.processes[name]; done {
		return p
	}
	p := &process{number: int64(len(r.processes)), places: map[int]*Place{}, outputs: map[int]Output{}}
	r.processes[name] = p
	text, err := fs.ReadFile(r.folder, name)
	for text := range bytes.Lines(text) {
		// A line without an end is room for more, or the process was killed as it wrote it.
		if err == nil && bytes.HasSuffix(text, []byte("\n")) {
			err = r.addLine(p, text)
		}
	}
	if err != nil {
		r.fail(fmt.Sprintf("a record is damaged: %v", err))
	}
	if p.isRead = true; p.steps != nil {
		r.Steps = append(r.Steps, p.steps)
	}
	return p
}

// line has the fields of every kind of line. The first that is set, in the order of addLine, tells its kind.
type line struct {
	Parent, Torch, Failure, Event, Message string

	Number      int `json:"call"`
	PlaceNumber int `json:"place"`
	CopyIn      int `json:"copy_in"`
	Refusal, At int
	Returned    []int
	Sources     []int
	EndedBy     []string `json:"ended_by"`
	NotCounted  string   `json:"not_counted"`
	GradientOf  *string  `json:"gradient_of"`
	Strides     []int64
	Site        *Line
	Caller      *Line

	Call
	Copy
	Peak
	Probe
}

// mostCounted is 32 PiB, which leaves room to add counts up.
const mostCounted = 1 << 55

func (r *reader) addLine(p *process, text []byte) error {
	var l line
	if err := json.Unmarshal(text, &l); err != nil {
		return err
	}
	switch {
	case min(l.Counts.Calls, l.Bytes, l.Size) < 0 || max(l.Counts.Calls, l.Bytes, l.Size) > mostCounted:
		return errors.New("a count is out of range")
	case l.Parent != "":
		if parent := r.process(l.Parent); parent.isRead {
			p.parent = parent
		} else {
			return errors.New("a process is its own ancestor")
		}
	case l.Torch != "":
		r.Torch = l.Torch
	case l.Failure != "":
		r.fail(l.Failure)
	case l.Event != "":
		r.Events[l.Event], r.Busy = true, r.Busy+l.Nanoseconds
	case l.PlaceNumber != 0 && l.Site != nil:
		p.places[l.PlaceNumber] = &Place{*l.Site, l.Caller}
		r.Places = append(r.Places, p.places[l.PlaceNumber])
	case l.Number != 0:
		l.Saved = p.allOutputs(l.Sources)
		r.addCall(p, new(l.Call), l.Number, l.At)
	case l.CopyIn != 0 && l.Operand != nil && p.output(l.CopyIn).Call != nil:
		l.Operand.resolve(p)
		call := p.output(l.CopyIn).Call
		call.Copies = append(call.Copies, l.Copy)
	case l.Refusal != 0 && p.output(l.Refusal).Call != nil:
		r.Refusals = append(r.Refusals, Refusal{p.output(l.Refusal).Call, l.Message, l.Nanoseconds, l.Site})
	case l.What != "":
		l.Probe.Place, l.Probe.Calls = p.place(l.At), l.Counts.Calls
		r.Probes = append(r.Probes, l.Probe)
	case l.EndedBy != nil:
		r.Errors = append(r.Errors, l.EndedBy)
	case l.Returned != nil:
		r.Returned = p.allOutputs(l.Returned)
	case l.GradientOf != nil && l.Operand != nil:
		r.Gradients = append(r.Gradients, Gradient{*l.GradientOf, l.Operand, l.Strides, p.place(l.At), l.Op, p.allOutputs(l.Sources)})
	case l.Device != "":
		r.Peaks = append(r.Peaks, l.Peak)
	case l.NotCounted != "":
		sum := r.NotCounted[l.NotCounted]
		r.NotCounted[l.NotCounted] = Counts{Calls: sum.Calls + l.Counts.Calls, Bytes: sum.Bytes + l.Bytes}
	}
	return nil
}

func (r *reader) addCall(p *process, call *Call, number, place int) {
	call.Place = p.place(place)
	call.EachTensor(func(t *Tensor) { t.resolve(p) })
	for i := range max(len(call.Outputs), 1) {
		p.outputs[number+i] = Output{call, i}
	}
	if call.Whole {
		// Each process numbers its storages from 1.
		renumber := func(t *Tensor) { t.Storage += p.number << 32 }
		call.EachTensor(renumber)
		for _, output := range slices.DeleteFunc(slices.Clone(call.Outputs), func(t *Tensor) bool { return t == nil }) {
			renumber(output)
		}
		p.steps = append(p.steps, call)
	} else {
		r.Calls = append(r.Calls, call)
	}
}

func (p *process) allOutputs(numbers []int) (outputs []Output) {
	for _, number := range numbers {
		if output := p.output(number); output.Call != nil {
			outputs = append(outputs, output)
		}
	}
	return outputs
}

func (r *reader) fail(message string) {
	if !slices.Contains(r.Failures, message) {
		r.Failures = append(r.Failures, message)
	}
}
