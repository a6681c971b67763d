package pickle

// The opcodes, named as in Python's pickletools.
const (
	opMark           = '('
	opStop           = '.'
	opPop            = '0'
	opPopMark        = '1'
	opDup            = '2'
	opFloat          = 'F'
	opInt            = 'I'
	opBinInt         = 'J'
	opBinInt1        = 'K'
	opLong           = 'L'
	opBinInt2        = 'M'
	opNone           = 'N'
	opPersID         = 'P'
	opBinPersID      = 'Q'
	opReduce         = 'R'
	opString         = 'S'
	opBinString      = 'T'
	opShortBinString = 'U'
	opUnicode        = 'V'
	opBinUnicode     = 'X'
	opAppend         = 'a'
	opBuild          = 'b'
	opGlobal         = 'c'
	opDict           = 'd'
	opEmptyDict      = '}'
	opAppends        = 'e'
	opGet            = 'g'
	opBinGet         = 'h'
	opInst           = 'i'
	opLongBinGet     = 'j'
	opList           = 'l'
	opEmptyList      = ']'
	opObj            = 'o'
	opPut            = 'p'
	opBinPut         = 'q'
	opLongBinPut     = 'r'
	opSetItem        = 's'
	opTuple          = 't'
	opEmptyTuple     = ')'
	opSetItems       = 'u'
	opBinFloat       = 'G'
	opBinBytes       = 'B'
	opShortBinBytes  = 'C'

	opProto           = 0x80
	opNewObj          = 0x81
	opExt1            = 0x82
	opExt2            = 0x83
	opExt4            = 0x84
	opTuple1          = 0x85
	opTuple2          = 0x86
	opTuple3          = 0x87
	opNewTrue         = 0x88
	opNewFalse        = 0x89
	opLong1           = 0x8a
	opLong4           = 0x8b
	opShortBinUnicode = 0x8c
	opBinUnicode8     = 0x8d
	opBinBytes8       = 0x8e
	opEmptySet        = 0x8f
	opAddItems        = 0x90
	opFrozenSet       = 0x91
	opNewObjEx        = 0x92
	opStackGlobal     = 0x93
	opMemoize         = 0x94
	opFrame           = 0x95
	opByteArray8      = 0x96
	opNextBuffer      = 0x97
	opReadOnlyBuffer  = 0x98
)

const highestProtocol = 5

// encoding is how the operand that follows an opcode is written.
type encoding uint8

const (
	noOpcode encoding = iota
	bare              // there is none
	fixed             // size bytes
	counted           // a length of size bytes, then that many
	lines             // size lines
)

func operandOf(op byte) (e encoding, size int) {
	switch op {
	case opMark, opStop, opPop, opPopMark, opDup, opMemoize, opNone, opNewTrue, opNewFalse,
		opEmptyTuple, opTuple, opTuple1, opTuple2, opTuple3, opEmptyList, opList, opAppend, opAppends,
		opEmptyDict, opDict, opSetItem, opSetItems, opEmptySet, opAddItems, opFrozenSet,
		opStackGlobal, opReduce, opObj, opNewObj, opNewObjEx, opBuild, opBinPersID, opNextBuffer, opReadOnlyBuffer:
		return bare, 0
	case opProto, opBinInt1, opBinGet, opBinPut, opExt1:
		return fixed, 1
	case opBinInt2, opExt2:
		return fixed, 2
	case opBinInt, opLongBinGet, opLongBinPut, opExt4:
		return fixed, 4
	case opBinFloat, opFrame:
		return fixed, 8
	case opLong1, opShortBinString, opShortBinBytes, opShortBinUnicode:
		return counted, 1
	case opLong4, opBinString, opBinBytes, opBinUnicode:
		return counted, 4
	case opBinUnicode8, opBinBytes8, opByteArray8:
		return counted, 8
	case opInt, opLong, opFloat, opString, opUnicode, opGet, opPut, opPersID:
		return lines, 1
	case opGlobal, opInst:
		return lines, 2
	}
	return noOpcode, 0
}
