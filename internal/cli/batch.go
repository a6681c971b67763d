package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/syntax"
)

// chunk is a run of a batch's lines, and once done is closed, their answers.
type chunk struct {
	lines   []string
	answers []byte
	status  status
	err     error
	done    chan struct{}
}

// runBatch answers lines on every core and writes the answers in order. Only a few chunks are under way at once,
// so memory stays flat, and a chunk never waits for input, so a line that arrives alone is answered at once.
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
	workers := runtime.GOMAXPROCS(0)
	queue, unanswered, stop := make(chan *chunk, 2*workers), make(chan *chunk, 2*workers+1), make(chan struct{})
	defer close(stop)
	for range workers {
		go func() {
			for work := range unanswered {
				c.answer(work)
			}
		}()
	}
	spare := sync.Pool{New: func() any { return new(chunk) }}
	var readErr error
	go func() {
		defer close(queue)
		defer close(unanswered)
		for input := syntax.NewReader(file); readErr == nil; {
			next := spare.Get().(*chunk)
			next.done = make(chan struct{})
			next.lines, readErr = readWaitingLines(input, next.lines[:0])
			select {
			case queue <- next:
				unanswered <- next
			case <-stop:
				return
			}
		}
	}()

	worst := fine
	for next := range queue {
		<-next.done
		if err := c.output.write(next.answers, next.err); err != nil {
			return err
		}
		worst = max(worst, next.status)
		spare.Put(next)
	}
	if !errors.Is(readErr, io.EOF) {
		return c.failBatch(unreadable(cannotRead(c.batch, readErr)))
	}
	return worst.orNil()
}

// failBatch writes the failure that ends a batch as its last answer.
func (c *explainCommand) failBatch(failure *graph.Failure) error {
	return c.output.explanation(&render.Explanation{Graph: eval.Unrun(&diag.Source{}, c.options, failure)})
}

// readWaitingLines waits for one line, and also reads those that have already arrived.
func readWaitingLines(input *bufio.Reader, lines []string) ([]string, error) {
	const mostLines = 128
	for range mostLines {
		line, err := syntax.ReadLine(input)
		if err != nil {
			return lines, err
		}
		if !syntax.IsBlank(line) {
			lines = append(lines, line)
		}
		if waiting, _ := input.Peek(input.Buffered()); bytes.IndexByte(waiting, '\n') < 0 {
			break
		}
	}
	return lines, nil
}

func (c *explainCommand) answer(work *chunk) {
	defer close(work.done)
	work.answers, work.status = work.answers[:0], fine
	for i := 0; i < len(work.lines) && work.err == nil; i++ {
		explanation := c.analyse(runLine(work.lines[i], c.options))
		work.answers, work.err = c.output.appendJSON(work.answers, explanation)
		work.status = max(work.status, statusOfExplanation(explanation))
		eval.Release(explanation.Graph)
	}
}
