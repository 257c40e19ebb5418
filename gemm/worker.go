package gemm

import (
	"sync/atomic"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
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
			depth, at := min(w.blockK, p.k-l), passAt(l, l+w.blockK, p.k)
			if w.sliceK > 0 {
				w.slices(a, b, c.from(i-r.top, 0), region{i, i + rows, r.left, r.right}, l, l+depth, at)
				continue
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

// slices does the terms from l to end a few at a time, in scratch memory. That has no bearing on their order.
func (w *worker) slices(a, b, c matrix, r region, l, end int, at pass) {
	rows, columns := r.bottom-r.top, r.right-r.left
	sums := matrix{w.scratch.Start, paddedRow(columns * w.machine.Element)}
	for slice := firstSlice; l < end; l, slice = l+w.sliceK, laterSlice {
		depth := min(w.sliceK, end-l)
		w.tiles(w.blockOfA(a, r.top, l, rows, depth), w.blockOfB(b, l, r.left, depth, columns), sums, r, depth, slice)
	}
	args := kernel.Args{Terms: w.args.Terms, LDA: sums.ld, LDC: c.ld, Rows: kernel.Counts{Full: rows}, Columns: kernel.CountsOf(columns, w.tileN)}
	args.Bias = w.work.biasAt(w.bias, r.top, r.left)
	w.call(&w.tickets[at], sums.start, nil, c.start, &args, func() kernel.Spec { return w.finishSpec(&w.work, w.tileN, at) })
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
			w.move(packed, b, columns, depth, !p.form.has(transB))
			b = packed
		}
		w.args.Panel = w.tileN * b.ld
	case w.packB:
		w.args.Panel = w.panelBytes()
		packed := matrix{w.scratch.Start, panelRow}
		if w.holdsB {
			packed.start = unsafe.Add(packed.start, (l/w.blockK*ceilDiv(p.n, w.tileN)+j/w.tileN)*w.args.Panel)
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
	rowOfA := a.ld
	args.Turns, args.Rest = depth/kernel.OuterStep, depth%kernel.OuterStep
	if w.job == kernel.Dot {
		vectors := depth / w.machine.Lanes()
		args.Turns, args.Rest = vectors/w.chains, vectors%w.chains
	} else if w.work.form.has(transA) && !w.packA {
		rowOfA = size
	}
	rows, columns := r.bottom-r.top, r.right-r.left
	args.LDA, args.LDB, args.LDC = a.ld, b.ld, c.ld

	// However shallow the block, each element of C may take a cache miss.
	most := productsPerCall * w.machine.Lanes() / max(depth, 128)
	height, width := rows, columns
	switch {
	case rows*columns <= most:
	case w.down:
		width = max(1, most/(rows*w.tileN)) * w.tileN
	default:
		height = max(1, most/(w.tileM*roundUp(columns, w.tileN))) * w.tileM
	}
	for i := 0; i < rows; i += height {
		args.Rows = kernel.CountsOf(min(height, rows-i), w.tileM)
		for j := 0; j < columns; j += width {
			args.Columns = kernel.CountsOf(min(width, columns-j), w.tileN)
			args.Bias = w.work.biasAt(w.bias, r.top+i, r.left+j)
			tileA, tileB := unsafe.Add(a.start, i*rowOfA), unsafe.Add(b.start, j/w.tileN*args.Panel)
			if w.prefetch.Stream > 0 {
				w.aimStream(tileA, tileB)
			}
			w.call(&w.tickets[at], tileA, tileB, c.from(i, j*size).start, args, func() kernel.Spec { return w.sharedSpec(at) })
		}
	}
}

// aimStream points the stream at what comes after a call's first tiles.
func (w *worker) aimStream(tileA, tileB unsafe.Pointer) {
	args, lines := &w.args, w.prefetch.Stream
	switch w.prefetch.Across {
	case kernel.RowsOfA: // the next row of tiles
		turn, tiles := kernel.OuterStep*w.machine.Element, args.Columns.Full+args.Columns.Rest
		if w.job == kernel.Dot {
			turn = w.machine.Vector * w.chains
		}
		args.Stream = kernel.Stream{
			Start: uintptr(tileA) + uintptr(w.tileM*args.LDA),
			Turn:  turn, Tile: lines*args.LDA - turn*args.Turns, Line: (w.tileM - tiles*lines) * args.LDA,
		}
	case kernel.Lines: // the next panel, some for each tile
		tiles := args.Rows.Full + args.Rows.Rest
		turn := ceilDiv(kernel.OuterStep*w.tileN*w.machine.Element, tiles)
		args.Stream = kernel.Stream{Start: uintptr(tileB) + uintptr(args.Panel), Turn: turn, Line: args.Panel - tiles*turn*args.Turns}
	}
}
