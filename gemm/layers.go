package gemm

import (
	"sync/atomic"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
	"github.com/gosycl/gosycl/internal/team"
)

// mostSums bounds the bytes of the layers' sums. A product that has more goes in waves.
const mostSums = 4 << 20

// layers cuts a product along k, for a C that is too small to go round the threads. A layer is one of the blocks that a
// single thread adds to C in turn. Here their sums are made at once, and then added in the same order by the same
// instructions, so the result has the same bits.
type layers struct {
	// grids cut a layer that is not the last, and the last.
	grids [2]*grid
	// groups is how many tasks a wave has for each part.
	groups  int
	tickets [passes]atomic.Uint64
}

// layerBytes returns the distance between the sums of two layers, which share no cache line.
func (s *strategy) layerBytes() int { return roundUp(s.work.m*s.work.n*s.machine.Element, 64) }

// layersAtOnce returns the layers in a wave, or 1 for a product that cannot be cut.
func (s *strategy) layersAtOnce() int {
	if s.machine.Vector == 0 || s.work.form.has(packedB) || s.bytes(s.work.m, s.work.n) > mostSums {
		return 1
	}
	all := ceilDiv(s.work.k, s.blockK)
	return even(all, mostSums/s.layerBytes(), 1)
}

// addingLayers returns what each thread pays for layers, in elements of C that it could have computed instead.
func (s *strategy) addingLayers(threads int) float64 {
	// These are in multiplications of vectors: for a cache line of sums to go to another core, for the threads to meet
	// after a wave, and for the calls of a layer.
	const moving, meeting, calling = 200, 8000, 200
	lines := s.bytes(s.work.m, s.work.n) / 64 / float64(min(threads, s.work.m))
	return (moving*lines + meeting/float64(s.layersAtOnce()) + calling) * float64(s.machine.Lanes()) / float64(s.blockK)
}

func (s *schedule) newLayers(rows, columns, groups int) *layers {
	// The layers are parts of a product that has no epilogue, and a C without gaps.
	bare := &schedule{problem: s.problem, strategy: s.strategy}
	bare.form, bare.work.form, bare.ldc = s.form.bare(), s.work.form.bare(), s.n
	if !s.swapped || s.turnsC {
		bare.work.ldc = s.n
	}
	l := &layers{groups: groups}
	for i, depth := range [2]int{s.blockK, (s.k-1)%s.blockK + 1} {
		l.grids[i] = bare.cutInto(rows, columns, depth)
	}
	return l
}

// wave is some layers of a call. Its tasks are first their parts, and then the rows of C.
type wave struct {
	*tasks
	first, count int
	// sums are those of the first layer.
	sums unsafe.Pointer
	// bands is 0 until the sums have been made.
	bands int
}

// inLayers does the product.
func (t *tasks) inLayers(crew team.Crew) {
	s, l, w := t.schedule, t.grid.layers, &t.wave
	atOnce := s.layersAtOnce()
	if bytes := atOnce * s.layerBytes(); len(t.memory) < bytes {
		t.memory = lineAligned[byte](bytes)
	}
	w.tasks, w.sums = t, unsafe.Pointer(&t.memory[0])
	for all := ceilDiv(s.k, s.blockK); w.first < all && t.failure.Load() == nil; w.first += atOnce {
		w.count, w.bands = min(atOnce, all-w.first), 0
		crew.Run(w, l.groups*l.grids[0].down*l.grids[0].across)
		w.bands = min(s.m, crew.Size(), ceilDiv(w.count*s.layerBytes(), 16<<10))
		crew.Run(w, w.bands)
	}
}

// Do runs one task.
func (w *wave) Do(task, member int) {
	if w.bands > 0 {
		w.report(w.add(shareOf(w.schedule.m, w.bands, task)))
		return
	}
	s, l, size := w.schedule, w.grid.layers, w.schedule.machine.Element
	alongA, alongB := size, s.ldb*size
	if s.form.has(transA) {
		alongA *= s.lda
	}
	if s.form.has(transB) {
		alongB = size
	}
	parts, set := l.grids[0].down*l.grids[0].across, settings{serial: w.settings.serial}
	for i, end := shareOf(w.count, l.groups, task/parts); i < end; i++ {
		term, g := (w.first+i)*s.blockK, l.grids[0]
		if term+s.blockK >= s.k {
			g = l.grids[1]
		}
		o := operands{unsafe.Add(w.a, term*alongA), unsafe.Add(w.b, term*alongB), unsafe.Add(w.sums, i*s.layerBytes())}
		part := g.part(task%parts, &o, &set.Terms)
		w.report(part.items(o, &set, 0, 1, member))
	}
}

// add finishes some rows of C with the sums of each layer in turn.
func (w *wave) add(top, bottom int) error {
	s, size := w.schedule, w.schedule.machine.Element
	width := 4 * s.machine.Lanes()
	args := kernel.Args{Terms: w.settings.Terms, LDA: s.n * size, LDC: s.ldc * size, Columns: kernel.CountsOf(s.n, width)}
	var adder worker
	for row := top; row < bottom; row += args.Rows.Full {
		// These rows stay in the first-level cache.
		args.Rows.Full, args.Bias = min(bottom-row, ceilDiv(16<<10, args.LDA)), s.biasAt(w.settings.Bias, row, 0)
		for i := range w.count {
			term := (w.first + i) * s.blockK
			at := passAt(term, term+s.blockK, s.k)
			sums := unsafe.Add(w.sums, i*s.layerBytes()+row*args.LDA)
			adder.call(&w.grid.layers.tickets[at], sums, nil, unsafe.Add(w.c, row*args.LDC), &args, func() kernel.Spec {
				spec := s.finishSpec(&s.problem, width, at)
				spec.Fetch.A = 4 * s.layerBytes()
				return spec
			})
		}
	}
	return adder.err
}
