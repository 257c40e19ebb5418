package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// Detour is the way of a matrix through scratch memory.
type Detour uint8

// The detours. A Turned matrix is stored as the transpose of what the job works on.
const (
	Direct Detour = iota
	Copied
	Turned
)

// Detours are those of a product's matrices. C is never Copied.
type Detours struct{ A, B, C Detour }

// staged is a matrix in scratch memory, as the job works on it. Its rows are whole vectors.
type staged struct {
	Detour
	rows, columns int
	offset, ld    int
}

// staging lays out the scratch memory.
func (s *Spec) staging() (a, b, c staged, bytes int) {
	place := func(detour Detour, rows, columns int) staged {
		m := staged{detour, rows, columns, bytes, roundUp(columns*s.Element, s.Vector)}
		if detour != Direct {
			bytes += rows * m.ld
		}
		return m
	}
	if s.Job == Dot {
		b = place(s.Detours.B, s.N, s.K)
	} else {
		b = place(s.Detours.B, s.K, s.N)
	}
	a, c = place(s.Detours.A, s.M, s.K), place(s.Detours.C, s.M, s.N)
	return a, b, c, bytes
}

// ScratchBytes returns the memory that a kernel needs. It must be aligned to a vector.
func (s *Spec) ScratchBytes() int {
	_, _, _, bytes := s.staging()
	return bytes
}

// product emits an Outer or Dot kernel.
func (g *generator) product() {
	if g.Detours != (Detours{}) {
		g.Store(slotScratch, regScratch)
	}
	if g.Swapped {
		g.Mov(regTemp, regTileA.Operand())
		g.Mov(regTileA, regTileB.Operand())
		g.Mov(regTileB, regTemp.Operand())
	}
	a, b, c, _ := g.staging()
	ldc := g.ldc()
	if c.Detour != Direct {
		g.Store(slotC, regLineC)
	}
	g.stage(a, regTileA, &g.LDA, true)
	g.stage(b, regTileB, &g.LDB, true)
	g.stage(c, regLineC, &g.LDC, g.Beta != Zero)
	g.Padded = g.Padded || b.Detour != Direct
	g.tiles()
	if c.Detour != Direct {
		g.pointAt(regTileA, c)
		g.Mov(regLineC, slotC)
		g.transpose(regTileA, regLineC, g.ldc(), ldc, wholeSide(c.rows, g.Lanes(), slotRows), wholeSide(c.columns, g.Lanes(), slotColumns), false)
	}
}

// stage makes a matrix's register and stride those of its place in scratch memory, which it fills if it is to be read.
func (g *generator) stage(m staged, r x86.Reg, ld *int, read bool) {
	if m.Detour == Direct {
		return
	}
	if from, to := constant(*ld), constant(m.ld); read {
		g.pointAt(regTileC, m)
		if m.Detour == Turned {
			g.transpose(r, regTileC, from, to, wholeSide(m.columns, g.Lanes(), slotRows), wholeSide(m.rows, g.Lanes(), slotColumns), true)
		} else {
			const vectors = 8
			g.copy(r, regTileC, from, to, constant(vectors*g.Vector), wholeSide(m.rows, 1, slotRows), wholeSide(m.columns, vectors*g.Lanes(), regTurns.Operand()))
		}
	}
	g.pointAt(r, m)
	*ld = m.ld
}

func (g *generator) pointAt(r x86.Reg, m staged) {
	g.Mov(r, slotScratch)
	if m.offset > 0 {
		g.AddImm(r.Operand(), m.offset)
	}
}
