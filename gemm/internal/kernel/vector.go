package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// arithmetic holds the instructions that differ between the element types.
type arithmetic struct{ add, mul, fma, min, max, broadcast x86.Op }

func arithmeticOf(element int) arithmetic {
	if element == 4 {
		return arithmetic{x86.ADDPS, x86.MULPS, x86.FMADD231PS, x86.MINPS, x86.MAXPS, x86.BROADCASTSS}
	}
	return arithmetic{x86.ADDPD, x86.MULPD, x86.FMADD231PD, x86.MINPD, x86.MAXPD, x86.BROADCASTSD}
}

// laneBytes is the part of a vector within which the cheap shuffles work.
const laneBytes = 16

// widthFor returns the narrowest vector that holds some bytes. A wider one would touch more cache lines.
func widthFor(bytes int) int {
	switch {
	case bytes <= 16:
		return 16
	case bytes <= 32:
		return 32
	}
	return 64
}

// vec names register n at the width for some bytes.
func vec(n, bytes int) x86.Vec { return x86.Vec{N: uint8(n), Bytes: uint8(widthFor(bytes))} }

// NeedsMask reports whether moving so many bytes of a vector takes a mask. On AVX2 that is a vector register.
func NeedsMask(bytes int) bool { return bytes&(bytes-1) != 0 }

// op is dst = a op b, on the registers' first bytes.
func (g *generator) op(op x86.Op, bytes, dst, a, b int) {
	g.opMemory(op, bytes, dst, a, vec(b, bytes).Operand())
}

func (g *generator) opMemory(op x86.Op, bytes, dst, a int, b x86.Operand) {
	g.check(dst | a)
	g.Plain(op, vec(dst, bytes), uint8(a), b)
}

func (m Machine) check(register int) {
	if register >= m.Registers() {
		panic("gemm: a tile needs more registers than there are")
	}
}

func (g *generator) zero(n int) { g.op(x86.XORPS, laneBytes, n, n, n) }

// splat fills the first bytes of register n with an element.
func (g *generator) splat(n, bytes int, from x86.Operand) {
	g.opMemory(g.broadcast, max(bytes, 32), n, 0, from)
}

func (g *generator) maskRegister() int { return g.Registers() - 1 }

// setMask prepares load and store for partial vectors of some bytes. It may use regTemp and register spare.
func (g *generator) setMask(bytes, spare int) {
	lanes := 1<<(bytes/4) - 1
	switch mask := g.maskRegister(); {
	case !NeedsMask(bytes):
	case g.Vector == AVX512:
		g.MovImm(regTemp.Operand(), lanes)
		g.SetMask(regTemp)
	default:
		g.zero(mask)
		g.op(x86.PCMPEQD, 32, spare, spare, spare)
		g.Emit(x86.Inst{Op: x86.BLENDPS, Reg: vec(mask, 32), Src: vec(mask, 32), RM: vec(spare, 32).Operand(), Imm: uint8(lanes)})
	}
}

// load reads exactly so many bytes, and clears the rest of the register.
func (g *generator) load(n, bytes int, from x86.Operand) {
	switch {
	case bytes == 4:
		g.opMemory(x86.MOVSS, bytes, n, 0, from)
	case bytes == 8:
		g.opMemory(x86.MOVSD, bytes, n, 0, from)
	case !NeedsMask(bytes):
		g.opMemory(x86.MOVUPS, bytes, n, 0, from)
	case g.Vector == AVX512:
		g.Emit(x86.Inst{Op: x86.MOVUPS, Reg: vec(n, bytes), RM: from, Masked: true, Zeroing: true})
	default:
		g.opMemory(x86.MASKMOVPS, bytes, n, g.maskRegister(), from)
	}
}

// store writes exactly so many bytes, and may destroy the register.
func (g *generator) store(to x86.Operand, n, bytes int) {
	switch {
	case bytes == 4:
		g.opMemory(x86.MOVSSStore, bytes, n, 0, to)
	case bytes == 8:
		g.opMemory(x86.MOVSDStore, bytes, n, 0, to)
	case !NeedsMask(bytes):
		g.opMemory(x86.MOVUPSStore, bytes, n, 0, to)
	case g.Vector == AVX512:
		g.Emit(x86.Inst{Op: x86.MOVUPSStore, Reg: vec(n, bytes), RM: to, Masked: true})
	// AVX2's masked store takes dozens of cycles on AMD, so the vector goes in pieces.
	case bytes > 16:
		g.store(to, n, 16)
		g.extract(n, n, 32, 16, 1)
		g.store(to.Plus(16), n, bytes-16)
	default:
		g.store(to, n, 8)
		g.op(x86.UNPCKHPD, 16, n, n, n)
		g.store(to.Plus(8), n, 4)
	}
}

// extract moves one of the pieces of src, at a width, to dst.
func (g *generator) extract(dst, src, width, pieceBytes, piece int) {
	op := x86.EXTRACTF128
	if pieceBytes == 32 {
		op = x86.EXTRACTF32X8
	}
	g.Emit(x86.Inst{Op: op, Reg: vec(src, width), RM: vec(dst, width).Operand(), Imm: uint8(piece)})
}

// insert loads exactly so many bytes into one of the pieces of register n, at a width, and clears the rest of that piece.
func (g *generator) insert(n, width, pieceBytes, piece int, from x86.Operand, bytes, spare int) {
	if bytes < pieceBytes {
		g.load(spare, bytes, from)
		from = vec(spare, bytes).Operand()
	}
	op := x86.INSERTF128
	if pieceBytes == 32 {
		op = x86.INSERTF32X8
	}
	g.Emit(x86.Inst{Op: op, Reg: vec(n, width), Src: vec(n, width), RM: from, Imm: uint8(piece)})
}

// addHalves adds the upper half of register n to the lower, until so many bytes are left.
func (g *generator) addHalves(n, bytes, spare int) {
	for width := g.Vector; width > bytes; width /= 2 {
		g.extract(spare, n, width, width/2, 1)
		g.op(g.add, width/2, n, n, spare)
	}
}

// opLoad is dst = a op memory, for a vector that may be partial. That takes register spare.
func (g *generator) opLoad(op x86.Op, bytes, dst, a int, from x86.Operand, spare int) {
	if bytes == widthFor(bytes) {
		g.opMemory(op, bytes, dst, a, from)
		return
	}
	g.load(spare, bytes, from)
	g.op(op, bytes, dst, a, spare)
}
