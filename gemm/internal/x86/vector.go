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
	a.encode(in.Op, in.Reg, in.Src.N, in.RM, bit(in.Zeroing, 7)|bit(in.Masked, 0))
	if in.Op.flags&withImm != 0 {
		a.emit(in.Imm)
	}
}

// Plain is a quicker Emit, for an instruction that has neither a mask nor a constant byte. src is Inst.Src.N.
func (a *Assembler) Plain(op Op, reg Vec, src uint8, rm Operand) { a.encode(op, reg, src, rm, 0) }

// encode takes the bits of a mask in their places in EVEX's last byte.
func (a *Assembler) encode(op Op, reg Vec, src uint8, rm Operand, masking byte) {
	notRXB := ^extension(reg.N, rm) << 5
	sourceAndPrefix := ^src&15<<3 | op.prefix
	length := reg.Bytes >> 5
	unit := uint8(1)
	switch {
	case length == 2 || (reg.N|src|rm.base) >= 16 || masking != 0 || rm.kind == broadcast:
		a.Code = append(a.Code, 0x62,
			notRXB|^reg.N&16|op.table,
			bit(op.flags&double != 0, 7)|sourceAndPrefix|4,
			masking|length<<5|bit(rm.kind == broadcast, 4)|^src&16>>1, op.code)
		// EVEX scales a short displacement by the size of the memory operand.
		switch {
		case rm.kind == broadcast:
			unit = 4 << (op.flags & double)
		case op.memoryBytes != 0:
			unit = op.memoryBytes
		default:
			unit = reg.Bytes
		}
	case op.table == t0F && notRXB&0x60 == 0x60:
		a.Code = append(a.Code, 0xc5, notRXB&0x80|sourceAndPrefix|length<<2, op.code)
	default:
		a.Code = append(a.Code, 0xc4, notRXB|op.table, bit(op.flags&vexW != 0, 7)|sourceAndPrefix|length<<2, op.code)
	}
	a.modRM(reg.N, rm, int32(unit))
}

// SetMask copies the low 16 bits of r to k1.
func (a *Assembler) SetMask(r Reg) {
	a.Emit(Inst{Op: kmovw, Reg: Vec{N: 1}, RM: r.Operand()})
}

// ZeroUpper spares the SSE code that follows the cost of the registers' upper halves.
func (a *Assembler) ZeroUpper() { a.emit(0xc5, 0xf8, 0x77) }

func bit(set bool, position uint8) byte {
	if set {
		return 1 << position
	}
	return 0
}
