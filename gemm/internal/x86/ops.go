package x86

// Op is a vector instruction without its operands.
type Op *opcode

type opcode struct {
	prefix, table, code byte
	flags               flags
	// memoryBytes is the size of a memory operand that is not a whole vector.
	memoryBytes uint8
}

type flags uint8

const (
	double  flags = 1 << iota // the elements have 8 bytes, and EVEX.W is set
	vexW                      // VEX.W is set too
	withImm                   // a constant byte follows
)

// The implied prefixes and the opcode tables.
const (
	_, p66, pF3, pF2        = 0, 1, 2, 3
	t0F, t0F38, t0F3A uint8 = 1, 2, 3
)

func op(prefix, table, code byte, flags flags, memoryBytes uint8) Op {
	return &opcode{prefix, table, code, flags, memoryBytes}
}

// The instructions, under their Intel names less the V. A Store is the form whose r/m operand is written.
var (
	MOVUPS      = op(0, t0F, 0x10, 0, 0)
	MOVUPSStore = op(0, t0F, 0x11, 0, 0)
	MOVSS       = op(pF3, t0F, 0x10, 0, 4)
	MOVSSStore  = op(pF3, t0F, 0x11, 0, 4)
	MOVSD       = op(pF2, t0F, 0x10, double, 8)
	MOVSDStore  = op(pF2, t0F, 0x11, double, 8)
	BROADCASTSS = op(p66, t0F38, 0x18, 0, 4)
	BROADCASTSD = op(p66, t0F38, 0x19, double, 8) // not to an xmm

	XORPS      = op(0, t0F, 0x57, 0, 0)
	ADDPS      = op(0, t0F, 0x58, 0, 0)
	ADDPD      = op(p66, t0F, 0x58, double, 0)
	MULPS      = op(0, t0F, 0x59, 0, 0)
	MULPD      = op(p66, t0F, 0x59, double, 0)
	MINPS      = op(0, t0F, 0x5d, 0, 0)
	MINPD      = op(p66, t0F, 0x5d, double, 0)
	MAXPS      = op(0, t0F, 0x5f, 0, 0)
	MAXPD      = op(p66, t0F, 0x5f, double, 0)
	FMADD231PS = op(p66, t0F38, 0xb8, 0, 0)
	FMADD231PD = op(p66, t0F38, 0xb8, double|vexW, 0)

	UNPCKLPS = op(0, t0F, 0x14, 0, 0)
	UNPCKHPS = op(0, t0F, 0x15, 0, 0)
	UNPCKLPD = op(p66, t0F, 0x14, double, 0)
	UNPCKHPD = op(p66, t0F, 0x15, double, 0)
	// In their EVEX form, these two are INSERTF32X4 and EXTRACTF32X4.
	INSERTF128  = op(p66, t0F3A, 0x18, withImm, 16)
	EXTRACTF128 = op(p66, t0F3A, 0x19, withImm, 16)
	// These take a zmm.
	INSERTF32X8    = op(p66, t0F3A, 0x1a, withImm, 32)
	EXTRACTF32X8   = op(p66, t0F3A, 0x1b, withImm, 32)
	BROADCASTF32X4 = op(p66, t0F38, 0x1a, 0, 16)
	BROADCASTF32X8 = op(p66, t0F38, 0x1b, 0, 32)
	SHUFF32X4      = op(p66, t0F3A, 0x23, withImm, 0)
	PERMPS         = op(p66, t0F38, 0x16, 0, 0)

	// These have only the VEX form.
	MASKMOVPS = op(p66, t0F38, 0x2c, 0, 0)
	PCMPEQD   = op(p66, t0F, 0x76, 0, 0)
	kmovw     = op(0, t0F, 0x92, 0, 0)
	BLENDPS   = op(p66, t0F3A, 0x0c, withImm, 0)
)
