package x86

// Op is a vector instruction without its operands.
type Op struct {
	prefix, table, opcode byte
	flags                 flags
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

// The instructions, under their Intel names less the V. A Store is the form whose r/m operand is written.
var (
	MOVUPS      = Op{0, t0F, 0x10, 0, 0}
	MOVUPSStore = Op{0, t0F, 0x11, 0, 0}
	MOVSS       = Op{pF3, t0F, 0x10, 0, 4}
	MOVSSStore  = Op{pF3, t0F, 0x11, 0, 4}
	MOVSD       = Op{pF2, t0F, 0x10, double, 8}
	MOVSDStore  = Op{pF2, t0F, 0x11, double, 8}
	BROADCASTSS = Op{p66, t0F38, 0x18, 0, 4}
	BROADCASTSD = Op{p66, t0F38, 0x19, double, 8} // not to an xmm

	XORPS      = Op{0, t0F, 0x57, 0, 0}
	ADDPS      = Op{0, t0F, 0x58, 0, 0}
	ADDPD      = Op{p66, t0F, 0x58, double, 0}
	MULPS      = Op{0, t0F, 0x59, 0, 0}
	MULPD      = Op{p66, t0F, 0x59, double, 0}
	MINPS      = Op{0, t0F, 0x5d, 0, 0}
	MINPD      = Op{p66, t0F, 0x5d, double, 0}
	MAXPS      = Op{0, t0F, 0x5f, 0, 0}
	MAXPD      = Op{p66, t0F, 0x5f, double, 0}
	FMADD231PS = Op{p66, t0F38, 0xb8, 0, 0}
	FMADD231PD = Op{p66, t0F38, 0xb8, double | vexW, 0}

	UNPCKLPS = Op{0, t0F, 0x14, 0, 0}
	UNPCKHPS = Op{0, t0F, 0x15, 0, 0}
	UNPCKLPD = Op{p66, t0F, 0x14, double, 0}
	UNPCKHPD = Op{p66, t0F, 0x15, double, 0}
	// In their EVEX form, these two are INSERTF32X4 and EXTRACTF32X4.
	INSERTF128  = Op{p66, t0F3A, 0x18, withImm, 16}
	EXTRACTF128 = Op{p66, t0F3A, 0x19, withImm, 16}
	// These take a zmm.
	INSERTF32X8    = Op{p66, t0F3A, 0x1a, withImm, 32}
	EXTRACTF32X8   = Op{p66, t0F3A, 0x1b, withImm, 32}
	BROADCASTF32X4 = Op{p66, t0F38, 0x1a, 0, 16}
	BROADCASTF32X8 = Op{p66, t0F38, 0x1b, 0, 32}
	SHUFF32X4      = Op{p66, t0F3A, 0x23, withImm, 0}
	PERMPS         = Op{p66, t0F38, 0x16, 0, 0}

	// These have only the VEX form.
	MASKMOVPS = Op{p66, t0F38, 0x2c, 0, 0}
	PCMPEQD   = Op{p66, t0F, 0x76, 0, 0}
	BLENDPS   = Op{p66, t0F3A, 0x0c, withImm, 0}
)
