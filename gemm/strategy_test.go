package gemm

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// Running a product shows this only for the caches of the machine at hand, and for sizes that fit in a test.
func TestEveryStrategyFitsItsMemoryAndRegisters(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	side := func() int { return int(math.Exp2(random.Float64() * []float64{5, 10, 24}[random.IntN(3)])) }
	var buffer []byte
	check := func(s *schedule, shared bool) {
		within := func(what string, bytes, limit int) {
			if bytes > limit {
				require.Failf(t, "too large", "%s takes %d bytes of %d in %+v", what, bytes, limit, s.strategy)
			}
		}
		size := s.machine.Element
		row := paddedRow(s.blockK * size)
		if s.packA {
			within("A", s.blockM*row, scratchA)
		}
		switch {
		case s.holdsB:
			within("B", ceilDiv(s.work.n, s.tileN)*ceilDiv(s.work.k, s.blockK)*s.panelBytes(), scratchB)
		case s.packB && s.job == kernel.Dot:
			within("B", s.blockN*row, scratchB)
		case s.packB:
			within("B", s.blockN/s.tileN*s.panelBytes(), scratchB)
		}
		if s.sliceK > 0 {
			within("the sums", s.stripM*paddedRow(s.stripN*size), scratchB)
		}
		if s.turnsC {
			within("C", s.stripM*paddedRow(s.stripN*size), scratchC)
		}
		// The generator panics if it runs out of registers or a constant does not fit.
		if s.small {
			whole := s.wholeSpec()
			within("the stack", whole.ScratchBytes(), code.StackScratch)
			buffer = kernel.Generate(buffer[:0], whole)
		}
		if shared {
			buffer = kernel.Generate(buffer[:0], s.sharedSpec(firstPass|lastPass))
		}
		if shared && s.sliceK > 0 {
			buffer = kernel.Generate(buffer[:0], s.finishSpec(&s.work, s.tileN, firstPass|lastPass))
		}
	}
	for i := range 60000 {
		cpu := processor{vector: kernel.AVX2 << random.IntN(2), l1: 32 << 10 << random.IntN(2), l2: 256 << 10 << random.IntN(4), amd: random.IntN(2) == 0}
		f := []form{0, transA, transB, transA | transB, packedB, packedB | transA}[random.IntN(6)]
		p := problem{m: side(), n: side(), k: side(), form: f | factors(2, float32(random.IntN(3))) | double*form(random.IntN(2))}
		if f.has(packedB) {
			p.n += 48 // narrower weights are not in panels
		}
		stride := func(transposed bool, rows, columns int) int {
			if transposed {
				columns = rows
			}
			return max(columns, []int{0, 0, 1024, 1 << 25}[random.IntN(4)])
		}
		p.lda, p.ldb, p.ldc = stride(f.has(transA), p.m, p.k), stride(f.has(transB), p.k, p.n), stride(false, p.m, p.n)

		whole := chooseStrategy(p, cpu)
		check(&schedule{problem: p, strategy: whole}, i%4 == 0)

		rows, columns, groups := whole.partSize(purpose{2 + random.IntN(31), true})
		depth := p.k
		if groups > 1 {
			depth = []int{whole.blockK, (p.k-1)%whole.blockK + 1}[random.IntN(2)]
			require.LessOrEqual(t, whole.layersAtOnce()*whole.layerBytes(), mostSums)
		}
		if random.IntN(2) == 0 {
			rows, columns = 1+random.IntN(rows), (whole.work.n-1)%columns+1
		}
		part := whole.narrowed(rows, columns, depth)
		foldsTerms := func(s strategy) bool { return s.fold && !s.work.form.has(transA) }
		if min(part.blockK, depth) != min(whole.blockK, depth) || foldsTerms(part) != (foldsTerms(whole) && whole.machine.Folds(columns) > 1) {
			require.Failf(t, "a part sums in another order", "%+v of %+v", part, whole)
		}
		check(&schedule{problem: p, strategy: part}, i%4 == 0)
	}
}
