package gemm

import (
	"sync/atomic"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// pass says where a block lies along k. The first applies beta, and the last the bias and the clamp.
type pass uint8

const (
	firstPass pass = 1 << iota
	lastPass
	passes
)

// productsPerCall bounds a call into generated code, which cannot be pre-empted, to about 100 µs.
const productsPerCall = 1 << 18 // of vectors

// worker does regions with the shared kernels, on one thread. After a failure it does nothing more.
type worker struct {
	*schedule
	member  int
	scratch *code.Scratch
	// hasB is set if the scratch memory has all of B already.
	hasB bool
	args kernel.Args
	bias unsafe.Pointer
	err  error
}

// matrix is memory with the distance between its rows, in bytes.
type matrix struct {
	start unsafe.Pointer
	ld    int
}

func (m matrix) from(row, columnBytes int) matrix {
	return matrix{unsafe.Add(m.start, row*m.ld+columnBytes), m.ld}
}

func (w *worker) returnScratch() {
	if w.scratch != nil {
		w.scratch.Return(w.member)
	}
}

// call runs a kernel, which spec describes if the ticket turns out to be void.
func (w *worker) call(ticket *atomic.Uint64, a, b, c unsafe.Pointer, args *kernel.Args, spec func() kernel.Spec) {
	for w.err == nil && !code.Call(code.Ticket(ticket.Load()), a, b, c, &args.Terms) {
		described := spec()
		var found code.Ticket
		found, w.err = code.Find(&described)
		ticket.Store(uint64(found))
	}
}

// blocks computes a region, whose first element c points to.
func (w *worker) blocks(a, b, c matrix, r region) {
	p, size := &w.work, w.machine.Element
	for i := r.top; i < r.bottom; i += w.blockM {
		rows := min(w.blockM, r.bottom-i)
		for l := 0; l < p.k; l += w.blockK {
			depth, at := min(w.blockK, p.k-l), pass(0)
			if l == 0 {
				at |= firstPass
			}
			if l+depth == p.k {
				at |= lastPass
			}
			blockA := w.blockOfA(a, i, l, rows, depth)
			for j := r.left; j < r.right; j += w.blockN {
				columns := min(w.blockN, r.right-j)
				blockB := w.blockOfB(b, l, j, depth, columns)
				w.tiles(blockA, blockB, c.from(i-r.top, (j-r.left)*size), region{i, i + rows, j, j + columns}, depth, at)
			}
		}
	}
}

func (w *worker) blockOfA(a matrix, i, l, rows, depth int) matrix {
	size := w.machine.Element
	if !w.work.form.has(transA) {
		return a.from(i, l*size)
	}
	block := a.from(l, i*size)
	if !w.packA {
		return block
	}
	packed := matrix{unsafe.Add(w.scratch.Start, scratchB), paddedRow(depth * size)}
	w.transpose(packed, block, depth, rows, true)
	return packed
}

// blockOfB also sets the distance between the tiles' parts of the block.
func (w *worker) blockOfB(b matrix, l, j, depth, columns int) matrix {
	p, size := &w.work, w.machine.Element
	panelRow := w.tileN * size
	if p.form.has(packedB) {
		w.args.Panel = p.k * panelRow
		return matrix{unsafe.Add(b.start, (j*p.k+l*w.panelN)*size), p.k * w.panelN * size}
	}
	if p.form.has(transB) {
		b = b.from(j, l*size)
	} else {
		b = b.from(l, j*size)
	}
	switch {
	case w.job == kernel.Dot:
		if w.packB {
			packed := matrix{w.scratch.Start, paddedRow(depth * size)}
			w.move(packed, b, columns, depth, !p.form.has(transB), true)
			b = packed
		}
		w.args.Panel = w.tileN * b.ld
	case w.packB:
		w.args.Panel = depth * panelRow
		packed := matrix{w.scratch.Start, panelRow}
		if w.holdsB {
			packed.start = unsafe.Add(packed.start, (l*roundUp(p.n, w.tileN)+j*depth)*size)
		}
		if !w.hasB {
			w.packPanels(packed.start, w.args.Panel, b, p.form.has(transB), depth, columns)
		}
		b = packed
	default:
		w.args.Panel = panelRow
	}
	return b
}

// tiles adds the product of two blocks to a region of C.
func (w *worker) tiles(a, b, c matrix, r region, depth int, at pass) {
	size, args := w.machine.Element, &w.args
	step, rowOfA := kernel.OuterStep, a.ld
	if w.job == kernel.Dot {
		step = w.machine.Lanes()
	} else if w.work.form.has(transA) && !w.packA {
		rowOfA = size
	}
	columns := r.right - r.left
	args.LDA, args.LDB, args.LDC = a.ld, b.ld, c.ld
	args.ColumnTiles, args.Tail = columns/w.tileN, columns%w.tileN
	args.Turns, args.Rest = depth/step, depth%step

	// However shallow the block, each element of C may take a cache miss.
	most := max(1, productsPerCall*w.machine.Lanes()/(w.tileM*roundUp(columns, w.tileN)*max(depth, 128)))
	for i := r.top; i < r.bottom; {
		height, last := w.tileM, 0
		if args.RowTiles = min((r.bottom-i)/height, most); args.RowTiles == 0 {
			args.RowTiles, height, last = 1, r.bottom-i, 1
		}
		args.Bias = w.work.biasAt(w.bias, i, r.left)
		rowA := unsafe.Add(a.start, (i-r.top)*rowOfA)
		if w.prefetch.Stream > 0 {
			w.aimStream(rowA, b, (i-r.top)/w.tileM)
		}
		w.call(&w.tickets[at][last], rowA, b.start, c.from(i-r.top, 0).start, args,
			func() kernel.Spec { return w.sharedSpec(height, at) })
		i += args.RowTiles * height
	}
}

// aimStream points the stream at what comes next, for a call that starts at some row of tiles of its block.
func (w *worker) aimStream(rowA unsafe.Pointer, b matrix, row int) {
	args, lines := &w.args, w.prefetch.Stream
	tiles := args.ColumnTiles + min(args.Tail, 1)
	switch w.prefetch.Across {
	case kernel.RowsOfA: // the next row of tiles
		turn := kernel.OuterStep * w.machine.Element
		if w.job == kernel.Dot {
			turn = w.machine.Vector
		}
		args.Stream = kernel.Stream{
			Start: uintptr(rowA) + uintptr(w.tileM*args.LDA),
			Turn:  turn, Tile: lines*args.LDA - turn*args.Turns, Row: (w.tileM - tiles*lines) * args.LDA,
		}
	case kernel.Lines: // the next panel, some for each row of tiles
		turn := ceilDiv(kernel.OuterStep*w.tileN*w.machine.Element, ceilDiv(w.work.m, w.tileM))
		args.Stream = kernel.Stream{Start: uintptr(b.start) + uintptr(args.Panel+row*turn*args.Turns), Turn: turn}
	}
}
