package gemm

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// product does one product. It need not pack B if the last task with this scratch memory was of the same call and
// packed the same.
func (w *worker) product(o operands, set *settings) {
	if w.swapped {
		o.a, o.b = o.b, o.a
	}
	if w.scratch == nil && (w.packA || w.packB || w.turnsC || w.sliceK > 0) {
		if w.scratch, w.err = code.TakeScratch(w.member); w.err != nil {
			return
		}
	}
	var holds [4]uintptr
	if w.holdsB && set.serial != 0 {
		holds = [...]uintptr{set.serial, uintptr(o.b), uintptr(w.work.n), uintptr(w.tileN)}
		w.hasB = w.scratch.Holds == holds
	}
	w.sweep(o, &set.Terms, set.backwards)
	if w.scratch != nil {
		if w.scratch.Holds = holds; w.err != nil {
			clear(w.scratch.Holds[:])
		}
	}
}

// region is a part of the C of a schedule's work. Its borders are those of tiles.
type region struct{ top, bottom, left, right int }

// multiply does a region strip by strip, each in scratch memory if C is turned.
func (w *worker) multiply(o operands, terms *kernel.Terms, r region) {
	p, size := &w.work, w.machine.Element
	w.args.Terms, w.bias = *terms, terms.Bias
	a, b, c := matrix{o.a, p.lda * size}, matrix{o.b, p.ldb * size}, matrix{o.c, p.ldc * size}
	for top := r.top; top < r.bottom; top += w.stripM {
		for left := r.left; left < r.right; left += w.stripN {
			rows, columns := min(w.stripM, r.bottom-top), min(w.stripN, r.right-left)
			strip := region{top, top + rows, left, left + columns}
			if !w.turnsC {
				w.blocks(a, b, c.from(top, left*size), strip)
				continue
			}
			turned, part := matrix{unsafe.Add(w.scratch.Start, scratchB+scratchA), paddedRow(columns * size)}, c.from(left, top*size)
			if p.form.epilogue().Beta != kernel.Zero {
				w.transpose(turned, part, columns, rows, true)
			}
			w.blocks(a, b, turned, strip)
			w.transpose(part, turned, rows, columns, false)
		}
	}
}
