package x86

import (
	"encoding/binary"
	"math/bits"
)

// Assembler appends instructions to Code.
type Assembler struct{ Code []byte }

// emit copies its bytes through memory, so the code that nearly every instruction runs appends them itself.
func (a *Assembler) emit(bytes ...byte) { a.Code = append(a.Code, bytes...) }

func (a *Assembler) emit32(value int32) {
	a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(value))
}

// modRM emits the bytes that name the operands. A one-byte displacement counts in units of unit bytes.
func (a *Assembler) modRM(reg uint8, rm Operand, unit int32) {
	const needsSIB, needsDisp = 4, 5 // the low bits of RSP and R12, and of RBP and R13
	reg, base := reg&7<<3, rm.base&7
	if rm.kind == register {
		a.Code = append(a.Code, 0xc0|reg|base)
		return
	}
	if rm.kind == near {
		a.Code = append(a.Code, reg|needsDisp)
		a.emit32(rm.disp - int32(a.Here()) - 4)
		return
	}
	short := rm.disp >> bits.TrailingZeros32(uint32(unit))
	var mod byte = 0x80
	switch {
	case rm.disp == 0 && base != needsDisp:
		mod = 0
	case short*unit == rm.disp && fitsByte(short):
		mod = 0x40
	}
	switch {
	case rm.index != 0:
		a.Code = append(a.Code, mod|reg|needsSIB, byte(bits.TrailingZeros8(rm.index>>4))<<6|rm.index&7<<3|base)
	case base == needsSIB:
		a.Code = append(a.Code, mod|reg|needsSIB, needsSIB<<3|base)
	default:
		a.Code = append(a.Code, mod|reg|base)
	}
	switch mod {
	case 0x40:
		a.Code = append(a.Code, byte(short))
	case 0x80:
		a.emit32(rm.disp)
	}
}

// extension returns the R, X and B bits, which hold what the three-bit fields cannot.
func extension(reg uint8, rm Operand) byte {
	x := rm.index >> 3 & 1
	if rm.kind == register {
		x = rm.base >> 4
	}
	return reg>>3&1<<2 | x<<1 | rm.base>>3&1
}

// Label is a place in the code.
type Label int

// Here returns the place of the next instruction.
func (a *Assembler) Here() Label { return Label(len(a.Code)) }

// JumpBackIfNotZero jumps to an earlier place.
func (a *Assembler) JumpBackIfNotZero(to Label) {
	if distance := int32(to - a.Here() - 2); fitsByte(distance) {
		a.emit(0x75, byte(distance))
		return
	}
	a.emit(0x0f, 0x85)
	a.emit32(int32(to - a.Here() - 4))
}

// JumpIfZero jumps to the place where its result is given to Land.
func (a *Assembler) JumpIfZero() Label {
	a.emit(0x0f, 0x84, 0, 0, 0, 0)
	return a.Here()
}

// Jump always jumps to the place where its result is given to Land.
func (a *Assembler) Jump() Label {
	a.emit(0xe9, 0, 0, 0, 0)
	return a.Here()
}

// Constant emits data, at a multiple of its size from the start of the code, and returns its place.
func (a *Assembler) Constant(data []byte) Label {
	for len(a.Code)%len(data) != 0 {
		a.emit(0xcc)
	}
	a.emit(data...)
	return a.Here() - Label(len(data))
}

// Land makes a forward jump arrive here.
func (a *Assembler) Land(jump Label) {
	binary.LittleEndian.PutUint32(a.Code[jump-4:], uint32(a.Here()-jump))
}
