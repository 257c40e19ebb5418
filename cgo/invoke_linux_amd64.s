#include "textflag.h"
#include "go_asm.h"

GLOBL ·trampolineAddress(SB), NOPTR|RODATA, $8
DATA ·trampolineAddress(SB)/8, $trampoline<>(SB)

#define ARG(n) (frame_args+8*n)(R11)
#define SPILL(n) MOVQ ARG(n), AX; MOVQ AX, (8*(n-6))(SP)
#define DEPTH 80(SP)

// trampoline is a C function, void(frame*), that runs on the system stack. The frame is on the goroutine's
// stack, which moves if the callee calls back into Go, so it is found again by its distance from the top.
TEXT trampoline<>(SB), NOSPLIT, $96
	CALL _cgo_topofstack(SB)
	SUBQ DI, AX
	MOVQ AX, DEPTH
	MOVQ DI, R11

	SPILL(6); SPILL(7); SPILL(8); SPILL(9); SPILL(10)
	SPILL(11); SPILL(12); SPILL(13); SPILL(14); SPILL(15)
	MOVQ ARG(0), DI
	MOVQ ARG(1), SI
	MOVQ ARG(2), DX
	MOVQ ARG(3), CX
	MOVQ ARG(4), R8
	MOVQ ARG(5), R9
	MOVQ frame_address(R11), R10
	XORL AX, AX                  // no vector registers, for a variadic callee
	CALL R10

	MOVQ AX, DI
	CALL _cgo_topofstack(SB)
	SUBQ DEPTH, AX
	MOVQ DI, frame_result(AX)
	RET
