package gemm

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

const (
	portableTile  = 4
	portableDepth = 256
	portableRows  = 128
)

// strided is op(X), whichever way X is stored.
type strided[T Float] struct {
	data         []T
	down, across int
}

func newStrided[T Float](data []T, transposed bool, ld int) strided[T] {
	if transposed {
		return strided[T]{data, 1, ld}
	}
	return strided[T]{data, ld, 1}
}

func (s strided[T]) at(row, column int) T { return s.data[row*s.down+column*s.across] }

// portable computes a product in plain Go. It also serves every product that has no terms.
func portable[T Float](s *schedule, o operands, args *kernel.Terms) {
	a := newStrided(unsafe.Slice((*T)(o.a), s.a.extent), s.form.has(transA), s.lda)
	b := newStrided(unsafe.Slice((*T)(o.b), s.b.extent), s.form.has(transB), s.ldb)
	c := unsafe.Slice((*T)(o.c), s.extentC)
	alpha, beta, low, high := *scalar[T](&args.Alpha), *scalar[T](&args.Beta), *scalar[T](&args.Low), *scalar[T](&args.High)
	row := func(i int) []T { return c[i*s.ldc:][:s.n] }

	for i := 0; i < s.m && beta != 1; i++ {
		if beta == 0 {
			clear(row(i))
			continue
		}
		for j, x := range row(i) {
			row(i)[j] = beta * x
		}
	}
	if alpha != 0 {
		addProduct(c, s.ldc, alpha, a, b, s.m, s.n, s.k)
	}
	e := s.form.epilogue()
	for i := 0; i < s.m && (e.Bias != kernel.NoBias || e.Clamp); i++ {
		bias := unsafe.Slice((*T)(args.Bias), s.bias.extent)
		for j, x := range row(i) {
			switch e.Bias {
			case kernel.PerRow:
				x += bias[i]
			case kernel.PerColumn:
				x += bias[j]
			}
			if e.Clamp {
				x = min(max(x, low), high)
			}
			row(i)[j] = x
		}
	}
}

// addProduct adds alpha*a*b to c, two rows by four columns at a time.
func addProduct[T Float](c []T, ldc int, alpha T, a, b strided[T], m, n, k int) {
	var storage [portableDepth][portableTile]T
	for top := 0; top < m; top += portableRows {
		bottom := min(top+portableRows, m)
		for l := 0; l < k; l += portableDepth {
			panel := storage[:min(portableDepth, k-l)]
			for j := 0; j < n; j += portableTile {
				columns := min(portableTile, n-j)
				for p := range panel {
					for q := range columns {
						panel[p][q] = b.at(l+p, j+q)
					}
				}
				for i := top; i < bottom; i += 2 {
					rows := min(2, bottom-i)
					sums := twoRows(a.data[i*a.down+l*a.across:], (rows-1)*a.down, a.across, panel)
					for y := range rows {
						for x, sum := range sums[y][:columns] {
							c[(i+y)*ldc+j+x] += alpha * sum
						}
					}
				}
			}
		}
	}
}

func twoRows[T Float](a []T, second, step int, panel [][portableTile]T) [2][portableTile]T {
	var s0, s1, s2, s3, t0, t1, t2, t3 T
	at := 0
	for p := range panel {
		x, y, b := a[at], a[at+second], &panel[p]
		s0, s1, s2, s3 = s0+x*b[0], s1+x*b[1], s2+x*b[2], s3+x*b[3]
		t0, t1, t2, t3 = t0+y*b[0], t1+y*b[1], t2+y*b[2], t3+y*b[3]
		at += step
	}
	return [2][portableTile]T{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}
