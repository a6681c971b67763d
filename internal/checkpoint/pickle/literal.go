package pickle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// literal returns the value that the current instruction spells out.
func (d *Decoder) literal() ref {
	const opaque = ref(Opaque)
	if d.skipped {
		return opaque
	}
	switch d.op {
	case opNone:
		return ref(None)
	case opNewTrue, opNewFalse:
		return boolRef(d.op == opNewTrue)
	case opBinInt1, opBinInt2:
		return d.newNumber(Int, littleEndian(d.operand))
	case opBinInt, opLong1, opLong4: // in two's complement
		if unused := 64 - 8*len(d.operand); unused >= 0 {
			return d.newNumber(Int, uint64(int64(littleEndian(d.operand)<<unused)>>unused))
		}
		return opaque
	case opBinFloat:
		return d.newNumber(Float, binary.BigEndian.Uint64(d.operand))
	case opGlobal, opInst:
		module, name, _ := bytes.Cut(d.operand, []byte("\n"))
		return d.newContainer(Global, d.newString(module), d.newString(name))
	case opExt1, opExt2, opExt4: // only the process that wrote it knows the name for this number
		return d.newContainer(Global, ref(None), d.newString(strconv.AppendUint([]byte("extension "), littleEndian(d.operand), 10)))
	case opInt, opLong:
		text := string(d.operand)
		if d.op == opInt && (text == "00" || text == "01") {
			return boolRef(text == "01")
		}
		if n, err := strconv.ParseInt(strings.TrimSuffix(text, "L"), 10, 64); err == nil {
			return d.newNumber(Int, uint64(n))
		} else if !errors.Is(err, strconv.ErrRange) {
			d.fail(fmt.Errorf("%.20q is not a number", d.operand))
		}
		return opaque
	case opFloat: // only protocol 0 has these, and the smallest take a thousand times as long to parse as to skip
		if len(d.operand) == 0 || len(bytes.Trim(d.operand, "0123456789+-.einfa")) > 0 {
			d.fail(fmt.Errorf("%.20q is not a number", d.operand))
		}
		return opaque
	case opString: // escapes are left in: only protocol 0 has them, and it cannot hold a tensor
		return d.newString(bytes.Trim(d.operand, `'"`))
	}
	return d.newString(d.operand)
}
