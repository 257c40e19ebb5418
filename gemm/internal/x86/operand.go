// Package x86 encodes the x86-64 instructions that the GEMM kernels are made of. Vector instructions take
// the VEX form where that can express them, and the EVEX form otherwise.
package x86

// Reg is a 64-bit general-purpose register.
type Reg uint8

// The general-purpose registers, in the order of their encoding.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// Vec is a vector register: xmm, ymm or zmm as Bytes is 16, 32 or 64.
type Vec struct{ N, Bytes uint8 }

// Operand is a register or a place in memory: what the r/m field of an instruction can name. With no more than four
// fields, the compiler keeps it in registers, which makes generating much faster.
type Operand struct {
	disp int32
	// base is the register's number, for a register.
	base uint8
	// index has a register's number in its low half, and in its high half the scale, which is 0 without an index.
	index uint8
	kind  kind
}

type kind uint8

const (
	register kind = iota
	memory
	broadcast
	// near has a place in the code for its disp.
	near
)

// Operand returns the register as an operand.
func (r Reg) Operand() Operand { return Operand{base: uint8(r)} }

// Operand returns the register as an operand.
func (v Vec) Operand() Operand { return Operand{base: v.N} }

// At is the memory at base+disp.
func At(base Reg, disp int) Operand { return Operand{base: uint8(base), kind: memory}.Plus(disp) }

// Near is the memory at a place in the code, for an instruction that has no constant byte.
func Near(place Label) Operand { return Operand{disp: int32(place), kind: near} }

// Plus moves a memory operand by some bytes.
func (o Operand) Plus(bytes int) Operand {
	o.disp = imm32(int(o.disp) + bytes)
	return o
}

// Indexed adds index*scale to a memory operand. The scale is 1, 2, 4 or 8, and the index is not RSP.
func (o Operand) Indexed(index Reg, scale int) Operand {
	o.index = uint8(scale)<<4 | uint8(index)
	return o
}

// Broadcast makes a memory operand one element that fills every lane. It needs AVX-512.
func (o Operand) Broadcast() Operand {
	o.kind = broadcast
	return o
}

func imm32(value int) int32 {
	if value != int(int32(value)) {
		panic("x86: a constant does not fit in 32 bits")
	}
	return int32(value)
}

func fitsByte(value int32) bool { return value == int32(int8(value)) }
