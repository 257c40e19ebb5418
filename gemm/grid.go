package gemm

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// purpose is what a grid was made for: some threads, and a product that is alone or in a batch.
type purpose struct {
	threads int
	alone   bool
}

// grid cuts the C of a schedule's work into parts for threads. The parts are problems of their own, each with the
// tiles and the packing that suit its size, and share nothing.
type grid struct {
	purpose
	down, across int
	// parts are those that are not the last, and those that are, down and across.
	parts [2][2]*schedule
	// layers is set, in place of the rest, if k is cut too.
	layers *layers
}

// gridFor returns the grid for a purpose. A schedule keeps the latest two.
func (s *schedule) gridFor(use purpose) *grid {
	for i := range s.grids {
		if g := s.grids[i].Load(); g != nil && g.purpose == use {
			return g
		}
	}
	g := s.newGrid(use)
	s.grids[1].Store(s.grids[0].Swap(g))
	return g
}

func (s *schedule) newGrid(use purpose) *grid {
	rows, columns, groups := s.partSize(use)
	if groups > 1 {
		return &grid{purpose: use, layers: s.newLayers(rows, columns, groups)}
	}
	if s.machine.Vector > 0 {
		part := s.narrowed(rows, columns, s.k)
		rows, columns = part.sliceSize()
	}
	g := s.cutInto(rows, columns, s.k)
	g.purpose = use
	return g
}

func (s *schedule) cutInto(rows, columns, depth int) *grid {
	m, n := s.work.m, s.work.n
	g := &grid{down: ceilDiv(m, rows), across: ceilDiv(n, columns)}
	for i, rows := range [2]int{rows, m - (g.down-1)*rows} {
		for j, columns := range [2]int{columns, n - (g.across-1)*columns} {
			g.parts[i][j] = s.part(rows, columns, depth)
		}
	}
	return g
}

// part returns one of the parts, and moves the operands and the bias to where it lies.
func (g *grid) part(index int, o *operands, terms *kernel.Terms) *schedule {
	first := g.parts[0][0]
	p, size := &first.work, first.form.elementBytes()
	row, column := index%g.down, index/g.down
	i, j := row*p.m, column*p.n
	// The distances between the rows of op(A) and of C, and between the columns of op(B) and of C.
	a, b, rowOfC, columnOfC := &o.a, &o.b, p.ldc, 1
	rowOfA, columnOfB := p.lda, 1
	if first.swapped {
		a, b = b, a
	}
	if first.turnsC {
		rowOfC, columnOfC = 1, p.ldc
	}
	if p.form.has(transA) {
		rowOfA = 1
	}
	if p.form.has(transB) {
		columnOfB = p.ldb
	} else if first.panelN > 0 {
		columnOfB = p.k
	}
	if p.k > 0 {
		*a, *b = unsafe.Add(*a, i*rowOfA*size), unsafe.Add(*b, j*columnOfB*size)
	}
	o.c = unsafe.Add(o.c, (i*rowOfC+j*columnOfC)*size)
	terms.Bias = p.biasAt(terms.Bias, i, j)
	return g.parts[(row+1)/g.down][(column+1)/g.across]
}
