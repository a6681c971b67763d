package pickle

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

func (d *Decoder) scalar(op byte) (Value, error) {
	switch op {
	case opNone:
		return nil, nil
	case opNewTrue, opNewFalse:
		return op == opNewTrue, nil
	case opBinInt1, opBinInt2:
		n, err := d.in.uint(operandWidth(op))
		return int64(n), err
	case opBinInt:
		return d.signed(4)
	case opBinFloat:
		n, err := d.in.uint(8)
		return math.Float64frombits(bits.ReverseBytes64(n)), err
	case opExt1, opExt2, opExt4:
		code, err := d.in.uint(operandWidth(op))
		return Global{Module: "copyreg", Name: "extension " + strconv.FormatUint(code, 10)}, err
	case opInt, opLong, opFloat, opString, opUnicode:
		text, err := d.keptLine()
		if err != nil {
			return nil, err
		}
		return parseText(op, text)
	}
	width := operandWidth(op)
	if width == 0 {
		return nil, fmt.Errorf("0x%02x is not an opcode", op)
	}
	length, err := d.in.uint(width)
	if err != nil {
		return nil, err
	}
	if op == opLong1 || op == opLong4 {
		return d.signed(length)
	}
	return d.string(length)
}

// operandWidth returns the bytes in the number or the length that follows an opcode.
func operandWidth(op byte) int {
	switch op {
	case opBinInt1, opExt1, opLong1, opShortBinString, opShortBinBytes, opShortBinUnicode:
		return 1
	case opBinInt2, opExt2:
		return 2
	case opExt4, opLong4, opBinString, opBinBytes, opBinUnicode:
		return 4
	case opBinUnicode8, opBinBytes8, opByteArray8:
		return 8
	}
	return 0
}

// signed reads a little-endian two's complement integer.
func (d *Decoder) signed(width uint64) (Value, error) {
	if width > 8 {
		return Opaque{}, d.in.skip(width)
	}
	n, err := d.in.uint(int(width))
	unused := 64 - 8*width
	return int64(n<<unused) >> unused, err
}

func (d *Decoder) string(length uint64) (Value, error) {
	if length > MaxString {
		return Opaque{}, d.in.skip(length)
	}
	data, err := d.in.take(int(length))
	if err != nil {
		return nil, err
	}
	return string(data), d.keep(len(data))
}

func (d *Decoder) keptLine() (string, error) {
	text, err := d.in.line()
	if err != nil {
		return "", err
	}
	return text, d.keep(len(text))
}

func (d *Decoder) keep(bytes int) error {
	d.stringBytes += bytes
	if d.stringBytes > MaxStringBytes {
		return fmt.Errorf("its strings take more than the limit of %d MiB", MaxStringBytes>>20)
	}
	return nil
}

// parseText reads the text forms of protocol 0. Strings keep their escapes: no tensor is written in
// that protocol, and the later ones use its forms only for numbers and booleans.
func parseText(op byte, text string) (Value, error) {
	var value Value
	var err error
	switch {
	case op == opUnicode:
		return text, nil
	case op == opString:
		return strings.Trim(text, `'"`), nil
	case op == opFloat:
		value, err = strconv.ParseFloat(text, 64)
	case op == opInt && (text == "00" || text == "01"):
		return text == "01", nil
	default:
		value, err = strconv.ParseInt(strings.TrimSuffix(text, "L"), 10, 64)
	}
	if errors.Is(err, strconv.ErrRange) {
		return Opaque{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%.20q is not a number", text)
	}
	return value, nil
}
