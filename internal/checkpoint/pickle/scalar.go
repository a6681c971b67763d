package pickle

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

func scalar(in *instruction) (Value, error) {
	if in.passedOver {
		return Opaque{}, nil
	}
	switch in.op {
	case opNone:
		return nil, nil
	case opNewTrue, opNewFalse:
		return in.op == opNewTrue, nil
	case opBinInt1, opBinInt2:
		return int64(in.number()), nil
	case opBinInt, opLong1, opLong4:
		return signed(in.operand), nil
	case opBinFloat:
		return math.Float64frombits(binary.BigEndian.Uint64(in.operand)), nil
	case opExt1, opExt2, opExt4:
		return Global{Module: "copyreg", Name: "extension " + strconv.FormatUint(in.number(), 10)}, nil
	case opInt, opLong, opFloat, opString, opUnicode:
		return parseText(in.op, string(in.operand))
	}
	return string(in.operand), nil // str, bytes or bytearray
}

// signed reads a little-endian two's complement integer.
func signed(data []byte) Value {
	if len(data) > 8 {
		return Opaque{}
	}
	unused := 64 - 8*len(data)
	return int64(littleEndian(data)<<unused) >> unused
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
