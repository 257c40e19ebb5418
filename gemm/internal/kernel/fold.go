package kernel

import (
	"encoding/binary"

	"github.com/gosycl/gosycl/gemm/internal/x86"
)

// Folds returns how many times the last vector of a row of some columns fits in a vector: 1, 2 or 4.
//
// A kernel that folds gives each column of that vector so many lanes. They take neighbouring elements of A, which
// one load repeats across a vector: those of several rows if A is transposed, and otherwise those of several terms,
// whose sums are added at the end. Only the second way changes the order of the sum.
func (m Machine) Folds(columns int) int {
	if last := columns * m.Element % m.Vector; m.Vector == AVX512 && last > 0 {
		return m.Vector / widthFor(last)
	}
	return 1
}

// permutations are the places of the two constants that folding needs. The first turns pieces that lie side by side
// into a vector in which each column's elements do, and the second undoes that.
type permutations struct{ mix, part x86.Label }

// foldConstants emits the permutations, at the start of the kernel.
func (g *generator) foldConstants() {
	folds, words := g.Folds(g.Columns.Rest), g.Element/4
	var mix, part [AVX512]byte
	for word := range AVX512 / 4 {
		lane := word / words
		from := (lane%folds*(g.Lanes()/folds)+lane/folds)*words + word%words
		binary.LittleEndian.PutUint32(part[4*from:], uint32(word))
		if g.TransA {
			from %= AVX512 / 4 / folds // all the rows take the first piece
		}
		binary.LittleEndian.PutUint32(mix[4*word:], uint32(from))
	}
	over := g.Jump()
	g.mix, g.part = g.Constant(mix[:]), g.Constant(part[:])
	g.Land(over)
}

// fold emits the sums of a tile's last vector.
type fold struct {
	*generator
	sums
	folds int
	// A piece is what one term has of the vector, at the width of a register.
	piece, pieceBytes int
}

// foldOf returns the fold of a tile, or nil.
func (g *generator) foldOf(s sums) *fold {
	folds := g.Folds(s.rowBytes / g.Element)
	if !g.Fold || folds == 1 || g.TransA && s.rows < folds {
		return nil
	}
	return &fold{g, s, folds, s.pieces() - 1, g.Vector / folds}
}

// groups calls f with the register of each sum, and the first row that it has. If the rows do not come out even,
// the last group has some of the one before.
func (f *fold) groups(do func(n, row, first int)) {
	rows := 1
	if f.TransA {
		rows = f.folds
	}
	for row := 0; row < f.rows; row += rows {
		do(f.register(row, f.piece), row, min(row, f.rows-rows))
	}
}

// term takes the piece of B at from, for the term with some index in its turn. The register of the tile's first
// held vector is free meanwhile.
func (f *fold) term(index int, a *cursor, from x86.Operand, bytes int) {
	b, spare := f.Registers()-1, f.free
	if index %= f.folds; f.TransA || index == 0 {
		f.load(b, bytes, from)
	} else {
		f.insert(b, f.Vector, f.pieceBytes, index, from, bytes, spare)
	}
	back := 0
	if !f.TransA {
		if index < f.folds-1 {
			return
		}
		back = index * f.Element
	}
	f.load(spare, f.Vector, x86.Near(f.mix))
	f.op(x86.PERMPS, f.Vector, b, spare, b)
	repeat := [...]x86.Op{x86.BROADCASTSD, x86.BROADCASTF32X4, x86.BROADCASTF32X8}[f.folds*f.Element/16]
	f.groups(func(n, _, first int) {
		f.opMemory(repeat, f.Vector, spare, 0, a.at(first).Plus(-back))
		f.op(f.fma, f.Vector, n, b, spare)
	})
}

// unfold leaves each row's sums at the start of its own register.
func (f *fold) unfold() {
	part, spare := f.free, f.free+1
	f.load(part, f.Vector, x86.Near(f.part))
	f.groups(func(n, row, first int) {
		f.op(x86.PERMPS, f.Vector, n, part, n)
		if !f.TransA {
			f.addHalves(n, f.pieceBytes, spare)
			return
		}
		for i := first + f.folds - 1; i >= row && i > first; i-- {
			f.extract(f.register(i, f.piece), n, f.Vector, f.pieceBytes, i-first)
		}
	})
}
