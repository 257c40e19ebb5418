package x86_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm/internal/x86"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// listing is code with the text that objdump should give for it.
type listing struct {
	x86.Assembler
	want []string
}

func (l *listing) expect(format string, args ...any) {
	l.want = append(l.want, fmt.Sprintf(format, args...))
}

func (l *listing) check(t *testing.T) {
	testenv.NativeOnly(t)
	file := filepath.Join(t.TempDir(), "code")
	require.NoError(t, os.WriteFile(file, l.Code, 0o600))
	out, err := exec.Command(testenv.Tool(t, "objdump"), "-D", "-b", "binary", "-m", "i386:x86-64", "--no-show-raw-insn", file).Output()
	require.NoError(t, err)
	var got []string
	for line := range strings.Lines(string(out)) {
		if _, text, ok := strings.Cut(line, ":\t"); ok {
			got = append(got, strings.Join(strings.Fields(strings.TrimPrefix(text, "{evex}")), " "))
		}
	}
	for i := range min(len(got), len(l.want)) {
		require.Equal(t, l.want[i], got[i], "instruction %d", i)
	}
	require.Len(t, got, len(l.want))
}

var names = strings.Fields("%rax %rcx %rdx %rbx %rsp %rbp %rsi %rdi %r8 %r9 %r10 %r11 %r12 %r13 %r14 %r15")

type place struct {
	x86.Operand
	text string
}

// places has every base with every kind of displacement, and every index.
func places() (all []place) {
	for base := range x86.Reg(16) {
		for i, disp := range []int{0, 4, -8, 127, 128, -128, 508, 512, 1016, 2032, 4064, 8128, 8192, -8192, 1 << 30} {
			text := fmt.Sprintf("%#x", disp)
			if disp == 0 && base&7 != x86.RBP {
				text = ""
			}
			all = append(all, place{x86.At(base, disp), fmt.Sprintf("%s(%s)", text, names[base])})
			if index, scale := (base+x86.Reg(i))%16, 1<<(i%4); index != x86.RSP {
				all = append(all, place{x86.At(base, disp).Indexed(index, scale), fmt.Sprintf("%s(%s,%s,%d)", text, names[base], names[index], scale)})
			}
		}
	}
	return all
}

func name(v x86.Vec) string { return fmt.Sprintf("%%%cmm%d", "xyz"[v.Bytes/32], v.N) }

func TestIntegerInstructions(t *testing.T) {
	var l listing
	for i, p := range places() {
		r, other := x86.Reg(i%16), x86.Reg(i/16%16)
		imm := []int{1, 127, 128, 1 << 20}[i%4]
		l.Mov(r, p.Operand)
		l.expect("mov %s,%s", p.text, names[r])
		l.Store(p.Operand, r)
		l.expect("mov %s,%s", names[r], p.text)
		l.MovImm(p.Operand, imm)
		l.expect("movq $%#x,%s", imm, p.text)
		l.Lea(r, p.Operand)
		l.expect("lea %s,%s", p.text, names[r])
		l.Add(r, other.Operand())
		l.expect("add %s,%s", names[other], names[r])
		l.AddImm(p.Operand, -imm)
		l.expect("addq $%#x,%s", uint64(-imm), p.text)
		l.MulImm(r, p.Operand, imm)
		l.expect("imul $%#x,%s,%s", imm, p.text, names[r])
		l.Test(r)
		l.expect("test %s,%[1]s", names[r])
		l.Prefetch(x86.L1+x86.Level(i%2), p.Operand)
		l.expect("prefetcht%d %s", i%2, p.text)
	}
	l.check(t)
}

func TestJumps(t *testing.T) {
	var l listing
	for _, distance := range []int{0, 126, 127, 1000} {
		forward := l.JumpIfZero()
		top := l.Here()
		l.expect("je %#x", int(top)+distance)
		for range distance {
			l.Ret()
			l.expect("ret")
		}
		l.Land(forward)
		l.JumpBackIfNotZero(top)
		l.expect("jne %#x", int(top))
	}
	l.check(t)
}

func TestConstants(t *testing.T) {
	var l listing
	over := l.Jump()
	l.expect("jmp 0x8")
	place := l.Constant([]byte{0xc3, 0xc3})
	l.want = append(l.want, "int3", "ret", "ret")
	l.Land(over)
	l.Emit(x86.Inst{Op: x86.MOVUPS, Reg: x86.Vec{N: 30, Bytes: 64}, RM: x86.Near(place)})
	l.expect("vmovups -0xc(%%rip),%%zmm30 # 0x6")
	l.check(t)
}

func TestVectorInstructions(t *testing.T) {
	binary := map[string]x86.Op{
		"xorps": x86.XORPS, "addps": x86.ADDPS, "addpd": x86.ADDPD, "mulps": x86.MULPS, "mulpd": x86.MULPD,
		"minps": x86.MINPS, "minpd": x86.MINPD, "maxps": x86.MAXPS, "maxpd": x86.MAXPD,
		"fmadd231ps": x86.FMADD231PS, "fmadd231pd": x86.FMADD231PD,
		"unpcklps": x86.UNPCKLPS, "unpckhps": x86.UNPCKHPS, "unpcklpd": x86.UNPCKLPD, "unpckhpd": x86.UNPCKHPD,
	}
	var l listing
	for i, p := range places() {
		for _, bytes := range []uint8{16, 32, 64} {
			at := func(n int, bytes uint8) x86.Vec { return x86.Vec{N: uint8(n % (16 << (i % 2))), Bytes: bytes} }
			dst, a, b, low := at(i/2, bytes), at(i/3, bytes), at(i/7, bytes), at(i/5, 16)
			for text, op := range binary {
				l.Emit(x86.Inst{Op: op, Reg: dst, Src: a, RM: b.Operand()})
				l.expect("v%s %s,%s,%s", text, name(b), name(a), name(dst))
				l.Emit(x86.Inst{Op: op, Reg: dst, Src: a, RM: p.Operand})
				l.expect("v%s %s,%s,%s", text, p.text, name(a), name(dst))
			}
			for text, size := range map[string]uint8{"fmadd231ps": 4, "fmadd231pd": 8} {
				l.Emit(x86.Inst{Op: binary[text], Reg: dst, Src: a, RM: p.Broadcast()})
				l.expect("v%s %s{1to%d},%s,%s", text, p.text, bytes/size, name(a), name(dst))
			}
			load := func(text string, op x86.Op, v x86.Vec) {
				l.Emit(x86.Inst{Op: op, Reg: v, RM: p.Operand})
				l.expect("v%s %s,%s", text, p.text, name(v))
			}
			move := func(text string, from, to x86.Op, v x86.Vec) {
				load(text, from, v)
				l.Emit(x86.Inst{Op: to, Reg: v, RM: p.Operand})
				l.expect("v%s %s,%s", text, name(v), p.text)
			}
			move("movups", x86.MOVUPS, x86.MOVUPSStore, dst)
			move("movss", x86.MOVSS, x86.MOVSSStore, low)
			move("movsd", x86.MOVSD, x86.MOVSDStore, low)
			l.Emit(x86.Inst{Op: x86.MOVUPS, Reg: dst, RM: p.Operand, Masked: true, Zeroing: true})
			l.expect("vmovups %s,%s{%%k1}{z}", p.text, name(dst))
			l.Emit(x86.Inst{Op: x86.MOVUPSStore, Reg: dst, RM: p.Operand, Masked: true})
			l.expect("vmovups %s,%s{%%k1}", name(dst), p.text)
			if bytes == 16 {
				continue
			}
			load("broadcastss", x86.BROADCASTSS, dst)
			load("broadcastsd", x86.BROADCASTSD, dst)
			lane := func(registers uint8) string {
				return map[bool]string{false: "f128", true: "f32x4"}[bytes == 64 || registers >= 16]
			}
			l.Emit(x86.Inst{Op: x86.INSERTF128, Reg: dst, Src: a, RM: p.Operand, Imm: 1})
			l.expect("vinsert%s $0x1,%s,%s,%s", lane(dst.N|a.N), p.text, name(a), name(dst))
			l.Emit(x86.Inst{Op: x86.EXTRACTF128, Reg: dst, RM: low.Operand(), Imm: 1})
			l.expect("vextract%s $0x1,%s,%s", lane(dst.N|low.N), name(dst), name(low))
			if bytes == 64 {
				l.Emit(x86.Inst{Op: x86.EXTRACTF32X8, Reg: dst, RM: a.Operand(), Imm: 1})
				l.expect("vextractf32x8 $0x1,%s,%s", name(dst), name(x86.Vec{N: a.N, Bytes: 32}))
				l.Emit(x86.Inst{Op: x86.INSERTF32X8, Reg: dst, Src: a, RM: p.Operand, Imm: 1})
				l.expect("vinsertf32x8 $0x1,%s,%s,%s", p.text, name(a), name(dst))
				l.Emit(x86.Inst{Op: x86.PERMPS, Reg: dst, Src: a, RM: b.Operand()})
				l.expect("vpermps %s,%s,%s", name(b), name(a), name(dst))
				l.Emit(x86.Inst{Op: x86.SHUFF32X4, Reg: dst, Src: a, RM: b.Operand(), Imm: 0xdd})
				l.expect("vshuff32x4 $0xdd,%s,%s,%s", name(b), name(a), name(dst))
				load("broadcastf32x4", x86.BROADCASTF32X4, dst)
				load("broadcastf32x8", x86.BROADCASTF32X8, dst)
			} else if i%2 == 0 {
				l.Emit(x86.Inst{Op: x86.MASKMOVPS, Reg: dst, Src: a, RM: p.Operand})
				l.expect("vmaskmovps %s,%s,%s", p.text, name(a), name(dst))
				l.Emit(x86.Inst{Op: x86.PCMPEQD, Reg: dst, Src: a, RM: b.Operand()})
				l.expect("vpcmpeqd %s,%s,%s", name(b), name(a), name(dst))
				l.Emit(x86.Inst{Op: x86.BLENDPS, Reg: dst, Src: a, RM: b.Operand(), Imm: 7})
				l.expect("vblendps $0x7,%s,%s,%s", name(b), name(a), name(dst))
			}
		}
	}
	l.SetMask(x86.RAX)
	l.expect("kmovw %%eax,%%k1")
	l.ZeroUpper()
	l.expect("vzeroupper")
	l.check(t)
}

// objdump cannot tell a long encoding from the shortest. These bytes are the GNU assembler's.
func TestShortestEncodings(t *testing.T) {
	y, z := func(n uint8) x86.Vec { return x86.Vec{N: n, Bytes: 32} }, func(n uint8) x86.Vec { return x86.Vec{N: n, Bytes: 64} }
	for want, in := range map[string]x86.Inst{
		"c5fc104220":     {Op: x86.MOVUPS, Reg: y(0), RM: x86.At(x86.RDX, 32)},
		"c4e275b8c2":     {Op: x86.FMADD231PS, Reg: y(0), Src: y(1), RM: y(2).Operand()},
		"62f17c4810427f": {Op: x86.MOVUPS, Reg: z(0), RM: x86.At(x86.RDX, 127*64)},
		"62f2f558b8467f": {Op: x86.FMADD231PD, Reg: z(0), Src: z(1), RM: x86.At(x86.RSI, 127*8).Broadcast()},
	} {
		var a x86.Assembler
		a.Emit(in)
		assert.Equal(t, want, hex.EncodeToString(a.Code))
	}
}
