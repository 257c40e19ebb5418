package kernel

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/x86"
)

const (
	regArgs    = x86.RDI
	regScratch = x86.R8 // on entry only

	// Where the tile starts in each matrix, and where its row or column of tiles does in C.
	regTileA = x86.RSI
	regLineC = x86.R10
	regTileB = x86.RDX
	regTileC = x86.RBX

	// What moves in the inner loop.
	regA0, regA1 = x86.R8, x86.R9
	regB0, regB1 = x86.R11, x86.R12
	regStream    = regB1
	regTurns     = x86.RCX

	regLDA, regLDA3, regLDB = x86.R13, x86.R14, x86.R15
	regTemp                 = x86.RAX

	lineBytes = 64
)

var (
	slotRows, slotColumns = x86.At(x86.RSP, 8), x86.At(x86.RSP, 16)
	slotStart, slotBias   = x86.At(x86.RSP, 24), x86.At(x86.RSP, 32)

	slotC, slotScratch = x86.At(x86.RSP, 40), x86.At(x86.RSP, 48)
	slotIdle           = x86.At(x86.RSP, 56)

	argAlpha      = arg(unsafe.Offsetof(Args{}.Alpha))
	argBeta       = arg(unsafe.Offsetof(Args{}.Beta))
	argLow        = arg(unsafe.Offsetof(Args{}.Low))
	argHigh       = arg(unsafe.Offsetof(Args{}.High))
	argBias       = arg(unsafe.Offsetof(Args{}.Bias))
	argLDA        = arg(unsafe.Offsetof(Args{}.LDA))
	argLDB        = arg(unsafe.Offsetof(Args{}.LDB))
	argLDC        = arg(unsafe.Offsetof(Args{}.LDC))
	argPanel      = arg(unsafe.Offsetof(Args{}.Panel))
	argPanels     = arg(unsafe.Offsetof(Args{}.Panels))
	argRows       = arg(unsafe.Offsetof(Args{}.Rows))
	argColumns    = arg(unsafe.Offsetof(Args{}.Columns))
	argTurns      = arg(unsafe.Offsetof(Args{}.Turns))
	argRest       = arg(unsafe.Offsetof(Args{}.Rest))
	argStream     = arg(unsafe.Offsetof(Args{}.Stream))
	argStreamTurn = argStream.Plus(int(unsafe.Offsetof(Stream{}.Turn)))
	argStreamTile = argStream.Plus(int(unsafe.Offsetof(Stream{}.Tile)))
	argStreamLine = argStream.Plus(int(unsafe.Offsetof(Stream{}.Line)))
)

func arg(offset uintptr) x86.Operand { return x86.At(regArgs, int(offset)) }

type generator struct {
	x86.Assembler
	Spec
	arithmetic
	permutations
}

// Generate appends the code of a kernel, which does not depend on its address, to buffer.
func Generate(buffer []byte, spec Spec) []byte {
	g := generator{Assembler: x86.Assembler{Code: buffer}, Spec: spec, arithmetic: arithmeticOf(spec.Element)}
	if g.Fold {
		g.foldConstants()
	}
	if g.LDA == 0 {
		g.Mov(regLDA, argLDA)
		g.Lea(regLDA3, x86.At(regLDA, 0).Indexed(regLDA, 2))
	}
	if g.LDB == 0 || g.Padded && g.LDB < g.Columns.Size*g.Element {
		g.Mov(regLDB, argLDB)
	}
	switch g.Job {
	case Transpose:
		g.repeat(slotStart, 0, argPanels, func() {
			g.transpose(regTileA, regLineC, g.lda(), g.ldc(), g.down(), g.across(), g.Padded)
			g.Add(regLineC, argPanel)
		})
	case Panels:
		columns := g.across()
		columns.counter = regTurns.Operand()
		g.copy(regTileA, regLineC, g.lda(), constant(columns.Size*g.Element), stride{variable: argPanel}, g.down(), columns)
	default:
		g.product()
	}
	g.ZeroUpper()
	g.Ret()
	return g.Code
}

func (g *generator) lda() stride { return stride{g.LDA, regLDA.Operand()} }
func (g *generator) ldb() stride { return stride{g.LDB, regLDB.Operand()} }
func (g *generator) ldc() stride { return stride{g.LDC, argLDC} }
