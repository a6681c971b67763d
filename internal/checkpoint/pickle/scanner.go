package pickle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

var errCutOff = errors.New("the data ends early")

const (
	longestInstruction = 1 + 2*(maxString+len("\n")) // GLOBAL and its two lines
	bufferBytes        = 4 * longestInstruction
)

// scanner splits its source into instructions, and checks each length against what is left of it.
// It has its own buffer so that it can pass over a long string, which bufio would read.
type scanner struct {
	source   *io.SectionReader
	position int64
	buffer   []byte
	buffered int64 // where in the source the buffer starts
	refillAt int64 // from here on, the buffer may not hold a whole instruction
	err      error // the first failure

	// The current instruction:
	op        byte
	operand   []byte // without the length before it or the newline after it
	textBytes int    // the length of the operand, unless that is of a fixed size
	skipped   bool   // the operand is longer than maxString, and was not read
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// scan reads the next instruction.
func (s *scanner) scan() {
	if s.position >= s.refillAt {
		s.fill()
	}
	if !s.need(1) {
		return
	}
	s.op, s.operand, s.textBytes, s.skipped = s.buffer[s.position-s.buffered], nil, 0, false
	s.position++
	switch encoding, size := operandOf(s.op); encoding {
	case fixed:
		s.operand = s.take(uint64(size))
	case counted:
		if length := littleEndian(s.take(uint64(size))); length <= maxString {
			s.operand, s.textBytes = s.take(length), int(length)
		} else if s.need(length) {
			s.position, s.skipped = s.position+int64(length), true
		}
	case lines:
		s.operand = s.takeLines(size)
		s.textBytes = len(s.operand)
	case noOpcode:
		s.fail(fmt.Errorf("0x%02x is not an opcode", s.op))
	}
}

// fill reads the buffer again, starting at the position.
func (s *scanner) fill() {
	s.buffer = s.buffer[:min(int64(cap(s.buffer)), s.source.Size()-s.position)]
	s.buffered, s.refillAt = s.position, s.position+int64(len(s.buffer))
	if s.refillAt < s.source.Size() {
		s.refillAt -= int64(longestInstruction)
	}
	if n, err := s.source.ReadAt(s.buffer, s.position); n < len(s.buffer) {
		s.fail(err)
	}
}

// need fails unless n more bytes are left.
func (s *scanner) need(n uint64) bool {
	if left := s.source.Size() - s.position; n > uint64(left) {
		s.fail(fmt.Errorf("%w: the next value takes %d B, and %d B are left", errCutOff, n, left))
	}
	return s.err == nil
}

func (s *scanner) take(n uint64) []byte {
	if !s.need(n) {
		return nil
	}
	rest := s.buffer[s.position-s.buffered:]
	s.position += int64(n)
	return rest[:n]
}

func (s *scanner) takeLines(count int) []byte {
	rest, end := s.buffer[s.position-s.buffered:], 0
	for i := 0; i < count && s.err == nil; i++ {
		line, _, ends := bytes.Cut(rest[end:], []byte("\n"))
		if len(line) > maxString {
			s.fail(fmt.Errorf("a line is longer than the limit of %d bytes", maxString))
		} else if !ends {
			s.fail(errCutOff)
		}
		end += len(line) + len("\n")
	}
	return bytes.TrimSuffix(s.take(uint64(end)), []byte("\n"))
}

// littleEndian reads an unsigned integer of up to eight bytes.
func littleEndian(data []byte) (n uint64) {
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	return n
}
