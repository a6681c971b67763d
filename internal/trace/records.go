package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
)

// records is what all the processes of one run wrote. journal.py and recorder.py write the format.
type records struct {
	pythonStarted bool
	torch         string // its version; empty if the tracer attached to no process
	failures      []string
	entries       []*entry
}

// entry counts the copies of one layout at one place in one process.
type entry struct {
	Calls int64 `json:"calls"`
	Bytes int64 `json:"bytes"`
	// Mixed marks the entry that counts all further layouts, once a place has too many.
	Mixed bool         `json:"mixed"`
	Copy  observedCopy `json:"copy"`
}

// observedCopy describes the first of an entry's copies.
type observedCopy struct {
	Site    Location  `json:"site"`
	Caller  *Location `json:"caller"`
	Op      string    `json:"op"`
	Phase   string    `json:"phase"`
	Device  string    `json:"device"`
	Size    int64     `json:"size"`
	Operand history   `json:"operand"`
	// Ending is a chain step that makes the same copy of the operand. Reshape is set if a reshape made the copy.
	Ending  string     `json:"ending"`
	Reshape string     `json:"reshape"`
	Call    *wholeCall `json:"call"`
}

// wholeCall is the program's own call as a step, with the size of all the copies that it made.
type wholeCall struct {
	Input history `json:"input"`
	Step  string  `json:"step"`
	Size  int64   `json:"size"`
}

// history is the views that led to a tensor. Source and Result are layouts, written as the first step of a chain.
type history struct {
	Source string `json:"source"`
	Views  []view `json:"views"`
	Result string `json:"result"`
}

type view struct {
	Step string    `json:"step"`
	At   *Location `json:"at"`
}

func readRecords(folder fs.FS) (*records, error) {
	files, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	all := &records{pythonStarted: len(files) > 0}
	for _, file := range files {
		if file.Name() == "unwritable" {
			all.addFailure("it could not write to the temporary folder")
		}
		if path.Ext(file.Name()) != ".jsonl" {
			continue
		}
		journal, err := fs.ReadFile(folder, file.Name())
		if err != nil {
			return nil, err
		}
		if err := all.addJournal(journal); err != nil {
			all.addFailure(fmt.Sprintf("a record is damaged: %v", err))
		}
	}
	return all, nil
}

func (r *records) addJournal(journal []byte) error {
	entries := map[int64]*entry{}
	for text := range bytes.Lines(journal) {
		if !bytes.HasSuffix(text, []byte("\n")) {
			break // The process was killed as it wrote this line.
		}
		var line struct { // The field that is set tells the kind of line.
			Torch, Failure string
			ID             *int64
		}
		if err := json.Unmarshal(text, &line); err != nil {
			return err
		}
		switch {
		case line.Torch != "":
			r.torch = line.Torch
		case line.Failure != "":
			r.addFailure(line.Failure)
		case line.ID != nil:
			if entries[*line.ID] == nil {
				entries[*line.ID] = new(entry)
				r.entries = append(r.entries, entries[*line.ID])
			}
			// A later line with the same id adds fields to the entry.
			if err := json.Unmarshal(text, entries[*line.ID]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *records) addFailure(message string) {
	if !slices.Contains(r.failures, message) {
		r.failures = append(r.failures, message)
	}
}
