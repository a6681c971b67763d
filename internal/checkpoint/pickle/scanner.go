package pickle

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

var errCutOff = errors.New("the data ends early")

const (
	longestInstruction = 1 + 2*(maxString+len("\n")) // GLOBAL and its two lines
	bufferBytes        = 4 * longestInstruction
)

// scanner splits its source into instructions, and checks each length against what is left of it.
// It has its own buffer because it goes back and forth, and bufio would read the file again each time.
type scanner struct {
	source   *io.SectionReader
	position int64
	buffer   []byte
	buffered int64 // where in the source the buffer starts
	refillAt int64 // from here on, the buffer may not hold a whole instruction
	err      error // the first failure

	// The current instruction:
	op      byte
	operand []byte // without the length before it or the newline after it
	skipped bool   // the operand is longer than maxString, and was not read
}

func (s *scanner) fail(err error) { s.err = cmp.Or(s.err, err) }

// scan reads the next instruction.
func (s *scanner) scan() {
	if s.position < s.buffered || s.position >= s.refillAt {
		s.fill()
	}
	if !s.need(1) {
		return
	}
	s.op, s.operand, s.skipped = s.take(1)[0], nil, false
	switch encoding, size := operandOf(s.op); encoding {
	case fixed:
		s.operand = s.take(uint64(size))
	case counted:
		if length := littleEndian(s.take(uint64(size))); length <= maxString {
			s.operand = s.take(length)
		} else if s.need(length) {
			s.position, s.skipped = s.position+int64(length), true
		}
	case lines:
		s.operand = s.takeLines(size)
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

// literal returns the value that the current instruction spells out.
func (s *scanner) literal() Value {
	if s.skipped {
		return Opaque{}
	}
	switch s.op {
	case opNone:
		return nil
	case opNewTrue, opNewFalse:
		return Bool(s.op == opNewTrue)
	case opBinInt1, opBinInt2:
		return Int(littleEndian(s.operand))
	case opBinInt, opLong1, opLong4: // in two's complement
		if unused := 64 - 8*len(s.operand); unused >= 0 {
			return Int(littleEndian(s.operand)<<unused) >> unused
		}
		return Opaque{}
	case opBinFloat:
		return Float(math.Float64frombits(binary.BigEndian.Uint64(s.operand)))
	case opGlobal, opInst:
		module, name, _ := strings.Cut(string(s.operand), "\n")
		return Global{Module: module, Name: name}
	case opExt1, opExt2, opExt4:
		return Global{Module: "copyreg", Name: fmt.Sprint("extension ", littleEndian(s.operand))}
	case opInt, opLong:
		text := string(s.operand)
		if s.op == opInt && (text == "00" || text == "01") {
			return Bool(text == "01")
		}
		n, err := strconv.ParseInt(strings.TrimSuffix(text, "L"), 10, 64)
		return s.parsed(Int(n), err)
	case opFloat:
		x, err := strconv.ParseFloat(string(s.operand), 64)
		return s.parsed(Float(x), err)
	case opString: // escapes are left in: only protocol 0 has them, and it cannot hold a tensor
		return String(bytes.Trim(s.operand, `'"`))
	}
	return String(s.operand)
}

// parsed returns a number that was written as text, given the error from parsing it.
func (s *scanner) parsed(number Value, err error) Value {
	if errors.Is(err, strconv.ErrRange) {
		return Opaque{}
	} else if err != nil {
		s.fail(fmt.Errorf("%.20q is not a number", s.operand))
	}
	return number
}
