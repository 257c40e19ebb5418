package kernel

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/x86"
)

const (
	regArgs    = x86.RDI
	regScratch = x86.R8 // on entry only

	// The starts of the row of tiles in A and C, and of the tile in B and C.
	regRowA  = x86.RSI
	regRowC  = x86.R10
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
	slotB, slotBias       = x86.At(x86.RSP, 24), x86.At(x86.RSP, 32)

	slotC, slotScratch = x86.At(x86.RSP, 40), x86.At(x86.RSP, 48)

	argAlpha       = arg(unsafe.Offsetof(Args{}.Alpha))
	argBeta        = arg(unsafe.Offsetof(Args{}.Beta))
	argLow         = arg(unsafe.Offsetof(Args{}.Low))
	argHigh        = arg(unsafe.Offsetof(Args{}.High))
	argBias        = arg(unsafe.Offsetof(Args{}.Bias))
	argLDA         = arg(unsafe.Offsetof(Args{}.LDA))
	argLDB         = arg(unsafe.Offsetof(Args{}.LDB))
	argLDC         = arg(unsafe.Offsetof(Args{}.LDC))
	argPanel       = arg(unsafe.Offsetof(Args{}.Panel))
	argRowTiles    = arg(unsafe.Offsetof(Args{}.RowTiles))
	argColumnTiles = arg(unsafe.Offsetof(Args{}.ColumnTiles))
	argTail        = arg(unsafe.Offsetof(Args{}.Tail))
	argTurns       = arg(unsafe.Offsetof(Args{}.Turns))
	argRest        = arg(unsafe.Offsetof(Args{}.Rest))
	argStream      = arg(unsafe.Offsetof(Args{}.Stream))
	argStreamTurn  = argStream.Plus(int(unsafe.Offsetof(Stream{}.Turn)))
	argStreamTile  = argStream.Plus(int(unsafe.Offsetof(Stream{}.Tile)))
	argStreamRow   = argStream.Plus(int(unsafe.Offsetof(Stream{}.Row)))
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
	if g.LDB == 0 || g.Padded && g.LDB < g.TileN*g.Element {
		g.Mov(regLDB, argLDB)
	}
	switch g.Job {
	case Transpose:
		g.transpose(regRowA, regRowC, g.lda(), g.ldc(), g.M, g.N, g.Padded)
	case Panels:
		g.panels()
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

// repeat emits a loop, counted in counter, that runs n times in a Whole kernel and as often as the argument
// says in any other. In both cases that may be never.
func (g *generator) repeat(counter x86.Operand, n int, argument x86.Operand, body func()) {
	var skip x86.Label
	switch {
	case !g.Whole:
		skip = g.skipIfZero(argument)
		g.Store(counter, regTurns)
	case n == 1:
		body()
		return
	case n == 0:
		return
	default:
		g.MovImm(counter, n)
	}
	top := g.Here()
	body()
	g.AddImm(counter, -1)
	g.JumpBackIfNotZero(top)
	if !g.Whole {
		g.Land(skip)
	}
}

// tail emits what follows a row's full tiles, if n columns are left for it.
func (g *generator) tail(n int, body func()) {
	switch {
	case n == 0:
	case g.Whole:
		body()
	default:
		skip := g.skipIfZero(argTail)
		body()
		g.Land(skip)
	}
}

func (g *generator) skipIfZero(argument x86.Operand) x86.Label {
	g.Mov(regTurns, argument)
	g.Test(regTurns)
	return g.JumpIfZero()
}

// bands emits the loops over m rows in tiles of a height: the full ones, then the rest. Only a Whole kernel has
// a rest. The body learns whether any row can follow it.
func (g *generator) bands(m, height int, body func(rows int, more bool)) {
	g.repeat(slotRows, m/height, argRowTiles, func() { body(height, !g.Whole || m > height) })
	if g.Whole && m%height != 0 {
		body(m%height, false)
	}
}
