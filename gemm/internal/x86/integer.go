package x86

// wide emits a 64-bit instruction with a one-byte opcode.
func (a *Assembler) wide(opcode byte, reg Reg, rm Operand) {
	a.emit(0x48|extension(uint8(reg), rm), opcode)
	a.modRM(uint8(reg), rm, 1)
}

// wideImm emits an instruction whose opcode plus 2 is the form with a one-byte constant.
func (a *Assembler) wideImm(opcode byte, reg Reg, rm Operand, value int) {
	if imm := imm32(value); fitsByte(imm) {
		a.wide(opcode+2, reg, rm)
		a.emit(byte(imm))
	} else {
		a.wide(opcode, reg, rm)
		a.emit32(imm)
	}
}

// Mov is dst = src.
func (a *Assembler) Mov(dst Reg, src Operand) { a.wide(0x8b, dst, src) }

// Store is dst = src.
func (a *Assembler) Store(dst Operand, src Reg) { a.wide(0x89, src, dst) }

// MovImm is dst = value.
func (a *Assembler) MovImm(dst Operand, value int) {
	a.wide(0xc7, 0, dst)
	a.emit32(imm32(value))
}

// Lea is dst = the address of src.
func (a *Assembler) Lea(dst Reg, src Operand) { a.wide(0x8d, dst, src) }

// Add is dst += src.
func (a *Assembler) Add(dst Reg, src Operand) { a.wide(0x03, dst, src) }

// AddImm is dst += value. It sets the zero flag by the result.
func (a *Assembler) AddImm(dst Operand, value int) { a.wideImm(0x81, 0, dst, value) }

// MulImm is dst = src * value.
func (a *Assembler) MulImm(dst Reg, src Operand, value int) { a.wideImm(0x69, dst, src, value) }

// Test sets the zero flag by r.
func (a *Assembler) Test(r Reg) { a.wide(0x85, r, r.Operand()) }

// Level is the nearest cache that a prefetch fills.
type Level uint8

// The caches.
const (
	L1 Level = 1 + iota
	L2
)

// Prefetch asks for a cache line. It never faults.
func (a *Assembler) Prefetch(level Level, line Operand) {
	if rex := extension(0, line); rex != 0 {
		a.emit(0x40 | rex)
	}
	a.emit(0x0f, 0x18)
	a.modRM(uint8(level), line, 1)
}

// Ret returns.
func (a *Assembler) Ret() { a.emit(0xc3) }
