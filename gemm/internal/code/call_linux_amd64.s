#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"

TEXT ·Call(SB), NOSPLIT|NOFRAME, $0-41
	MOVQ  ticket+0(FP), AX
	TESTB $const_needsSome, AX
	JNZ   some
	TESTB $const_needsAll, AX
	JNZ   all
	JMP   ·noScratch(SB)

some:
	JMP ·someScratch(SB)

all:
	JMP ·allScratch(SB)

// The functions below are not NOSPLIT: the stack check on entry is where a long product gets pre-empted.
// From the check of the ticket until the kernel has returned, nothing can stop the goroutine.

#define RUN(mark) \
	MOVQ ticket+0(FP), AX     \
	SUBQ ·firstTicket(SB), AX \
	CMPQ AX, $const_Limit     \
	JAE  void                 \
	ADDQ ·base(SB), AX        \
	SUBQ $mark, AX            \
	MOVQ a+8(FP), SI          \
	MOVQ b+16(FP), DX         \
	MOVQ c+24(FP), R10        \
	MOVQ args+32(FP), DI      \
	CALL AX                   \
	MOVB $1, ran+40(FP)       \
	RET                       \
void:                         \
	MOVB $0, ran+40(FP)       \
	RET

#define SCRATCH \
	LEAQ (const_frameBytes+63)(SP), R8 \
	ANDQ $-64, R8

// Each frame is frameBytes, then the scratch memory and 64 bytes to align it.

TEXT ·noScratch(SB), 0, $56-41
	NO_LOCAL_POINTERS
	RUN(0)

TEXT ·someScratch(SB), 0, $8312-41
	NO_LOCAL_POINTERS
	SCRATCH
	RUN(const_needsSome)

TEXT ·allScratch(SB), 0, $32888-41
	NO_LOCAL_POINTERS
	SCRATCH
	RUN(const_needsAll)
