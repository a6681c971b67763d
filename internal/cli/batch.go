package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/syntax"
)

// batch is the input that several workers take turns to read. Each reads a chunk of lines, answers them, and writes the
// answers once those before them are written. So memory stays flat, and a line that arrives alone is answered at once.
type batch struct {
	*explainCommand
	reading sync.Mutex // for input and latest
	input   *bufio.Reader
	latest  chan progress // from the worker with the latest chunk
	ended   chan progress
}

// progress is passed from the writer of each chunk to that of the next.
type progress struct {
	worst             status
	readErr, writeErr error
}

func (p progress) hasEnded() bool { return p.readErr != nil || p.writeErr != nil }

// runBatch answers lines on every core, and writes the answers in order.
func (c *explainCommand) runBatch() error {
	var failure *graph.Failure
	c.options, failure = c.engine.options()
	file, err := open(c.cmd, c.batch)
	if err != nil {
		failure = unreadable(err)
	} else {
		defer file.Close()
	}
	if failure != nil {
		return c.failBatch(failure)
	}
	defer relaxCollector()()
	b := &batch{explainCommand: c, input: syntax.NewReader(file), latest: make(chan progress, 1), ended: make(chan progress, 1)}
	b.latest <- progress{}
	for range 2 * runtime.GOMAXPROCS(0) { // no core is idle while a worker waits for its turn to write
		go b.work()
	}
	switch end := <-b.ended; {
	case end.writeErr != nil:
		return end.writeErr
	case !errors.Is(end.readErr, io.EOF):
		return c.failBatch(unreadable(cannotRead(c.batch, end.readErr)))
	default:
		return end.worst.orNil()
	}
}

func (b *batch) work() {
	var answers []byte
	b.reading.Lock()
	defer b.reading.Unlock()
	for b.input != nil {
		first, rest, err := readWaitingLines(b.input)
		own := progress{readErr: err}
		// A caller that waits for each answer is served by one worker, whose core has the warm cache.
		isAlone := rest == "" && b.input.Buffered() == 0
		before, after := b.latest, make(chan progress, 1)
		if b.latest = after; own.readErr != nil {
			b.input = nil
		}
		if !isAlone {
			b.reading.Unlock()
		}
		answers, own.worst, own.writeErr = b.answer(answers[:0], first, rest)
		now := b.write(answers, <-before, own)
		after <- now
		if !isAlone {
			runtime.Gosched() // the next writer is now queued on this core, and would wait for a whole chunk
			b.reading.Lock()
		}
		if now.hasEnded() {
			b.input = nil
		}
	}
}

// write writes a chunk's answers, unless the batch has ended before them.
func (b *batch) write(answers []byte, before, own progress) progress {
	if before.hasEnded() {
		return before
	}
	own.worst, own.writeErr = max(before.worst, own.worst), b.output.write(answers, own.writeErr)
	if own.hasEnded() {
		b.ended <- own
	}
	return own
}

// failBatch writes the failure that ends a batch as its last answer.
func (c *explainCommand) failBatch(failure *graph.Failure) error {
	return c.output.explanation(&render.Explanation{Graph: eval.Unrun(&diag.Source{}, c.options, failure)})
}

// readWaitingLines waits for one line, and also reads those that have already arrived, as one text.
func readWaitingLines(input *bufio.Reader) (first, rest string, err error) {
	const mostLines = 128
	if first, err = syntax.ReadLine(input); err != nil {
		return "", "", err
	}
	waiting, _ := input.Peek(input.Buffered())
	end := 0
	for range mostLines {
		length := bytes.IndexByte(waiting[end:], '\n')
		if length < 0 {
			break
		}
		end += length + 1
	}
	rest = string(waiting[:end])
	_, err = input.Discard(end)
	return first, rest, err
}

func (c *explainCommand) answer(text []byte, first, rest string) (_ []byte, worst status, err error) {
	source, explanation := new(diag.Source), new(render.Explanation) // each line has them in turn
	for line, more := first, true; more && err == nil; line, rest, more = strings.Cut(rest, "\n") {
		if syntax.IsBlank(line) {
			continue
		}
		*source = diag.Source{Text: line}
		c.analyse(explanation, runLine(source, c.options))
		text, err = c.output.appendJSON(text, explanation)
		worst = max(worst, statusOfExplanation(explanation))
		eval.Release(explanation.Graph)
	}
	return text, worst, err
}
