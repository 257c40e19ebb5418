package gemm

import (
	"sync/atomic"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// bytesPerCall bounds what one call into generated code moves.
const bytesPerCall = 256 << 10

// transposers are the tickets of the Transpose kernels: by element size, padding, rows and columns left over.
var transposers [2][2][16][16]atomic.Uint64

// transpose writes the transpose of src, which has rows and columns, to dst.
func (w *worker) transpose(dst, src matrix, rows, columns int, padded bool) {
	lanes, size := w.machine.Lanes(), w.machine.Element
	tickets := &transposers[size/8][0]
	if padded {
		tickets = &transposers[size/8][1]
	}
	args := kernel.Args{LDA: src.ld, LDC: dst.ld}
	widest := bytesPerCall / w.machine.Vector
	for j := 0; j < columns; j += widest {
		width := min(widest, columns-j)
		args.ColumnTiles, args.Tail = width/lanes, width%lanes
		for i := 0; i < rows; {
			height := lanes
			if args.RowTiles = min((rows-i)/lanes, widest/width); args.RowTiles == 0 {
				args.RowTiles, height = 1, rows-i
			}
			w.call(&tickets[height-1][args.Tail], src.from(i, j*size).start, nil, dst.from(j, i*size).start, &args, func() kernel.Spec {
				return kernel.Spec{Machine: w.machine, Job: kernel.Transpose, TileM: height, N: args.Tail, Padded: padded,
					Fetch: kernel.Prefetch{A: 256}}
			})
			i += args.RowTiles * height
		}
	}
}

// move fills some rows and columns of dst from src, or from its transpose. A padded dst has room to end each row on a
// whole vector.
func (w *worker) move(dst, src matrix, rows, columns int, transposed, padded bool) {
	if transposed {
		w.transpose(dst, src, columns, rows, padded)
		return
	}
	for i, bytes := 0, columns*w.machine.Element; i < rows && w.err == nil; i++ {
		copy(unsafe.Slice((*byte)(dst.from(i, 0).start), bytes), unsafe.Slice((*byte)(src.from(i, 0).start), bytes))
	}
}

// packPanels lays out op(b), which has depth rows and some columns, as panels of tileN columns that are panel
// bytes apart. The columns end where a tile does, or where the problem does.
func (w *worker) packPanels(dst unsafe.Pointer, panel int, b matrix, transposed bool, depth, columns int) {
	panelRow := w.tileN * w.machine.Element
	if transposed {
		for j := 0; j < columns; j += w.tileN {
			w.transpose(matrix{unsafe.Add(dst, j/w.tileN*panel), panelRow}, b.from(j, 0), min(w.tileN, columns-j), depth, true)
		}
		return
	}
	args := kernel.Args{LDA: b.ld, Panel: panel, ColumnTiles: columns / w.tileN, Tail: columns % w.tileN}
	for l := 0; l < depth; l += args.RowTiles {
		args.RowTiles = min(depth-l, max(1, bytesPerCall/(ceilDiv(columns, w.tileN)*panelRow)))
		w.call(&w.panels, b.from(l, 0).start, nil, unsafe.Add(dst, l*panelRow), &args, func() kernel.Spec {
			return kernel.Spec{Machine: w.machine, Job: kernel.Panels, TileN: w.tileN, N: w.work.n % w.tileN,
				Fetch: kernel.Prefetch{A: 4}}
		})
	}
}
