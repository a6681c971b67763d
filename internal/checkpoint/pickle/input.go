package pickle

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// ErrCutOff means that the input ends before the pickle does.
var ErrCutOff = errors.New("the data ends early")

// input reads a stream of known size, and checks each length against what is left of it.
type input struct {
	source   io.Reader
	buffer   *bufio.Reader
	position int64
	size     int64
}

func (in *input) need(n uint64) error {
	if left := in.size - in.position; n > uint64(left) {
		return fmt.Errorf("%w: %d more bytes are needed and %d are left", ErrCutOff, n, left)
	}
	return nil
}

// take returns the next n bytes, at most MaxString. They are valid until the next read.
func (in *input) take(n int) ([]byte, error) {
	if err := in.need(uint64(n)); err != nil {
		return nil, err
	}
	data, err := in.buffer.Peek(n)
	if err != nil {
		return nil, cutOff(err)
	}
	in.position += int64(n)
	_, err = in.buffer.Discard(n)
	return data, err
}

// uint reads a little-endian number of up to eight bytes.
func (in *input) uint(width int) (uint64, error) {
	data, err := in.take(width)
	var n uint64
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	return n, err
}

// line reads up to a newline, which it drops.
func (in *input) line() (string, error) {
	data, err := in.buffer.ReadSlice('\n')
	if len(data) > MaxString {
		return "", fmt.Errorf("a line is longer than the limit of %d bytes", MaxString)
	}
	if err != nil {
		return "", cutOff(err)
	}
	if err := in.need(uint64(len(data))); err != nil {
		return "", err
	}
	in.position += int64(len(data))
	return string(data[:len(data)-1]), nil
}

// skip passes over n bytes, without reading them if the source can seek.
func (in *input) skip(n uint64) error {
	if err := in.need(n); err != nil {
		return err
	}
	in.position += int64(n)
	unbuffered := int64(n) - int64(in.buffer.Buffered())
	if seeker, ok := in.source.(io.Seeker); ok && unbuffered > 0 {
		in.buffer.Reset(in.source)
		_, err := seeker.Seek(unbuffered, io.SeekCurrent)
		return err
	}
	_, err := io.CopyN(io.Discard, in.buffer, int64(n))
	return cutOff(err)
}

func cutOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutOff
	}
	return err
}
