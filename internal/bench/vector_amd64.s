#include "textflag.h"

// SSE2 is part of every amd64 CPU, so nothing has to be detected.
#define ADD16(OP, at) \
	MOVOU at(SI), X0; \
	MOVOU at(DX), X1; \
	OP    X1, X0;     \
	MOVOU X0, at(DI)

// The body of a vectorAdd. There is at least one block.
#define ADD_BLOCKS(OP) \
	MOVQ out+0(FP), DI;     \
	MOVQ a+8(FP), SI;       \
	MOVQ b+16(FP), DX;      \
	MOVQ blocks+24(FP), CX; \
	MOVQ aStep+32(FP), BX;  \
next:                       \
	ADD16(OP, 0);           \
	ADD16(OP, 16);          \
	ADD16(OP, 32);          \
	ADD16(OP, 48);          \
	ADDQ BX, SI;            \
	ADDQ $64, DX;           \
	ADDQ $64, DI;           \
	DECQ CX;                \
	JNZ  next;              \
	RET

TEXT ·addUint8(SB), NOSPLIT, $0-40
	ADD_BLOCKS(PADDB)

TEXT ·addUint16(SB), NOSPLIT, $0-40
	ADD_BLOCKS(PADDW)

TEXT ·addUint32(SB), NOSPLIT, $0-40
	ADD_BLOCKS(PADDL)

TEXT ·addUint64(SB), NOSPLIT, $0-40
	ADD_BLOCKS(PADDQ)

TEXT ·addFloat32(SB), NOSPLIT, $0-40
	ADD_BLOCKS(ADDPS)

TEXT ·addFloat64(SB), NOSPLIT, $0-40
	ADD_BLOCKS(ADDPD)
