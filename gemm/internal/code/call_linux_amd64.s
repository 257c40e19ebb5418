#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"

TEXT ·Call(SB), NOSPLIT|NOFRAME, $0-41
	TESTQ $const_needsScratch, ticket+0(FP)
	JNZ   2(PC)
	JMP   ·plain(SB)
	JMP   ·withScratch(SB)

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

// The frame is frameBytes.
TEXT ·plain(SB), 0, $32-41
	NO_LOCAL_POINTERS
	RUN(0)

// The frame is frameBytes, StackScratch, and 64 bytes to align that.
TEXT ·withScratch(SB), 0, $32864-41
	NO_LOCAL_POINTERS
	LEAQ (const_frameBytes+63)(SP), R8
	ANDQ $-64, R8
	RUN(const_needsScratch)
