package x86

// Inst is a vector instruction with its operands.
type Inst struct {
	Op Op
	// Reg is the destination, except in a store or an extraction. It gives the instruction its width.
	Reg Vec
	// Src is the first source of an instruction that has two. Otherwise it stays zero.
	Src Vec
	RM  Operand
	Imm uint8
	// Masked limits the instruction to the lanes in k1, and Zeroing clears the others.
	Masked, Zeroing bool
}

// Emit emits a vector instruction.
func (a *Assembler) Emit(in Inst) {
	op, rm := in.Op, in.RM
	notRXB := ^extension(in.Reg.N, rm) << 5
	sourceAndPrefix := ^in.Src.N&15<<3 | op.prefix
	length := in.Reg.Bytes >> 5
	unit := uint8(1)
	switch {
	case length == 2 || (in.Reg.N|in.Src.N|rm.base) >= 16 || in.Masked || rm.broadcast:
		a.emit(0x62,
			notRXB|^in.Reg.N&16|op.table,
			bit(op.flags&double != 0, 7)|sourceAndPrefix|4,
			bit(in.Zeroing, 7)|length<<5|bit(rm.broadcast, 4)|^in.Src.N&16>>1|bit(in.Masked, 0))
		// EVEX scales a short displacement by the size of the memory operand.
		switch {
		case rm.broadcast:
			unit = 4 << (op.flags & double)
		case op.memoryBytes != 0:
			unit = op.memoryBytes
		default:
			unit = in.Reg.Bytes
		}
	case op.table == t0F && notRXB&0x60 == 0x60:
		a.emit(0xc5, notRXB&0x80|sourceAndPrefix|length<<2)
	default:
		a.emit(0xc4, notRXB|op.table, bit(op.flags&vexW != 0, 7)|sourceAndPrefix|length<<2)
	}
	a.emit(op.opcode)
	a.modRM(in.Reg.N, rm, int32(unit))
	if op.flags&withImm != 0 {
		a.emit(in.Imm)
	}
}

// SetMask copies the low 16 bits of r to k1.
func (a *Assembler) SetMask(r Reg) {
	a.Emit(Inst{Op: Op{table: t0F, opcode: 0x92}, Reg: Vec{N: 1}, RM: r.Operand()})
}

// ZeroUpper spares the SSE code that follows the cost of the registers' upper halves.
func (a *Assembler) ZeroUpper() { a.emit(0xc5, 0xf8, 0x77) }

func bit(set bool, position uint8) byte {
	if set {
		return 1 << position
	}
	return 0
}
