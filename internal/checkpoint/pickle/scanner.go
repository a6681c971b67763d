package pickle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// ErrCutOff means that the input ends before the pickle does.
var ErrCutOff = errors.New("the data ends early")

const (
	longestInstruction = 1 + 2*(maxString+len("\n")) // GLOBAL and its two lines
	bufferBytes        = 4 * longestInstruction
)

// instruction is an opcode and the bytes that go with it.
type instruction struct {
	op byte
	// operand leaves out a length before it and a newline after it. It is valid until the next instruction is read.
	operand    []byte
	passedOver bool // the operand is longer than maxString, and was not read
}

// number reads an operand of up to eight bytes as unsigned and little-endian.
func (in *instruction) number() uint64 { return littleEndian(in.operand) }

func littleEndian(data []byte) (n uint64) {
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// scanner splits its source into instructions, and checks each length against what is left of it.
type scanner struct {
	source   *io.SectionReader
	position int64
	buffer   []byte
	buffered int64 // where in the source the buffer starts
	refillAt int64 // from where on the buffer may not hold a whole instruction
}

// scan reads the next instruction into in.
func (s *scanner) scan(in *instruction) (err error) {
	if s.position < s.buffered || s.position >= s.refillAt {
		if err := s.fill(); err != nil {
			return err
		}
	}
	window := s.buffer[s.position-s.buffered:]
	s.position++
	in.op, in.operand, in.passedOver = window[0], nil, false
	switch encoding, size := operandOf(in.op); encoding {
	case bare:
	case fixed:
		in.operand, err = s.take(window[1:], size)
	case counted:
		in.operand, in.passedOver, err = s.counted(window[1:], size)
	case lines:
		in.operand, err = s.lines(window[1:], size)
	default:
		err = fmt.Errorf("0x%02x is not an opcode", in.op)
	}
	return err
}

// fill reads the buffer anew from the position on, where there must be at least an opcode.
func (s *scanner) fill() error {
	if err := s.need(1); err != nil {
		return err
	}
	s.buffer = s.buffer[:min(int64(cap(s.buffer)), s.left())]
	s.buffered, s.refillAt = s.position, s.position+int64(len(s.buffer))
	if s.refillAt < s.source.Size() {
		s.refillAt -= int64(longestInstruction)
	}
	if n, err := s.source.ReadAt(s.buffer, s.position); n < len(s.buffer) {
		return err
	}
	return nil
}

func (s *scanner) left() int64 { return s.source.Size() - s.position }

func (s *scanner) need(n uint64) error {
	if n > uint64(s.left()) {
		return fmt.Errorf("%w: %d more bytes are needed and %d are left", ErrCutOff, n, s.left())
	}
	return nil
}

func (s *scanner) advance(n uint64) error {
	if err := s.need(n); err != nil {
		return err
	}
	s.position += int64(n)
	return nil
}

func (s *scanner) take(rest []byte, n int) ([]byte, error) {
	if err := s.advance(uint64(n)); err != nil {
		return nil, err
	}
	return rest[:n], nil
}

func (s *scanner) counted(rest []byte, lengthBytes int) (operand []byte, passedOver bool, err error) {
	prefix, err := s.take(rest, lengthBytes)
	if err != nil {
		return nil, false, err
	}
	length := littleEndian(prefix)
	if length > maxString {
		return nil, true, s.advance(length)
	}
	operand, err = s.take(rest[lengthBytes:], int(length))
	return operand, false, err
}

func (s *scanner) lines(rest []byte, count int) ([]byte, error) {
	end := 0
	for range count {
		line, _, ends := bytes.Cut(rest[end:], []byte("\n"))
		if len(line) > maxString {
			return nil, fmt.Errorf("a line is longer than the limit of %d bytes", maxString)
		}
		if !ends {
			return nil, ErrCutOff
		}
		end += len(line) + len("\n")
	}
	s.position += int64(end)
	return rest[:end-len("\n")], nil
}
