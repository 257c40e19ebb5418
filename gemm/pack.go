package gemm

import (
	"sync/atomic"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// bytesPerCall bounds what one call into generated code moves.
const bytesPerCall = 256 << 10

// lineAligned returns room for n elements, which starts on a cache line.
func lineAligned[T Float | byte](n int) []T {
	size := unsafe.Sizeof(T(0))
	memory := make([]T, n+int(64/size))
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%64/size:]
}

// transposers are the tickets of the Transpose kernels: by element size, by padding or else pace, and by the rows and
// columns that are left over.
var transposers [2][1 + ways + 1][16][16]atomic.Uint64

// transpose writes the transpose of src, which has rows and columns, to dst. That is padded unless it is C.
func (w *worker) transpose(dst, src matrix, rows, columns int, padded bool) {
	lanes, size := w.machine.Lanes(), w.machine.Element
	widest := bytesPerCall / w.machine.Vector
	for j := 0; j < columns; j += widest {
		width := min(widest, columns-j)
		for i, most := 0, widest/width*lanes; i < rows; i += most {
			w.transposePanels(dst.from(j, i*size), src.from(i, j*size), min(most, rows-i), width, 1, 0, padded)
		}
	}
}

// transposePanels is one call of a kernel, for some panels of src that go to places a distance apart. Their rows are whole
// vectors if there are several.
func (w *worker) transposePanels(dst, src matrix, rows, columns, panels, distance int, padded bool) {
	lanes, size, kind := w.machine.Lanes(), w.machine.Element, 0
	if !padded {
		kind = 1 + w.pace
	}
	args := kernel.Args{LDA: src.ld, LDC: dst.ld, Panels: panels, Panel: distance - rows*size,
		Rows: kernel.CountsOf(rows, lanes), Columns: kernel.CountsOf(columns, lanes)}
	w.call(&transposers[size/8][kind][rows%lanes][columns%lanes], src.start, nil, dst.start, &args, func() kernel.Spec {
		return kernel.Spec{Machine: w.machine, Job: kernel.Transpose, Rows: kernel.CutOf(rows, lanes), Columns: kernel.CutOf(columns, lanes),
			Padded: padded, Pace: max(0, kind-1), Fetch: kernel.Prefetch{A: 256}}
	})
}

// move fills some rows and columns of dst from src, or from its transpose. dst has room to end each row on a whole vector.
func (w *worker) move(dst, src matrix, rows, columns int, transposed bool) {
	if transposed {
		w.transpose(dst, src, columns, rows, true)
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
		for j, count := 0, 0; j < columns; j += count * w.tileN {
			to := matrix{unsafe.Add(dst, j/w.tileN*panel), panelRow}
			if count = min((columns-j)/w.tileN, bytesPerCall/panel); count > 1 {
				w.transposePanels(to, b.from(j, 0), w.tileN, depth, count, panel, true)
			} else {
				count = 1
				w.transpose(to, b.from(j, 0), min(w.tileN, columns-j), depth, true)
			}
		}
		return
	}
	args := kernel.Args{LDA: b.ld, Panel: panel, Columns: kernel.CountsOf(columns, w.tileN)}
	for l := 0; l < depth; l += args.Rows.Full {
		args.Rows.Full = min(depth-l, max(1, bytesPerCall/(ceilDiv(columns, w.tileN)*panelRow)))
		w.call(&w.panels, b.from(l, 0).start, nil, unsafe.Add(dst, l*panelRow), &args, func() kernel.Spec {
			return kernel.Spec{Machine: w.machine, Job: kernel.Panels, Rows: kernel.Cut{Size: 1}, Columns: kernel.CutOf(w.work.n, w.tileN), Fetch: kernel.Prefetch{A: 4}}
		})
	}
}
