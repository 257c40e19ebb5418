//go:build linux

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

type float interface{ float32 | float64 }

func sizeOf[T float]() int { return int(unsafe.Sizeof(T(0))) }

// memory is mapped by gosycl and by every peer, so that all work on the very same pages. The first half holds
// the inputs, and the second the result. Only the pages that are used take up room.
type memory struct {
	file  *os.File
	bytes []byte
	// filled is the number of bytes that hold random elements of size bytes each.
	filled, size int
}

const half = 4 << 30

func newMemory() (*memory, error) {
	fd, err := unix.MemfdCreate("matrices", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	m := &memory{file: os.NewFile(uintptr(fd), "matrices")}
	if err := m.file.Truncate(2 * half); err != nil {
		return nil, err
	}
	m.bytes, err = unix.Mmap(fd, 0, 2*half, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return m, err
}

func view[T float](m *memory, offset, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&m.bytes[offset])), n)
}

// problem is a shape with its operands, each aligned to a cache line.
type problem[T float] struct {
	shape
	a, b, c, bias []T
	lda, ldb, ldc int
	// request is how a peer is asked for it.
	request string
}

func newProblem[T float](m *memory, s shape, how mode) (*problem[T], error) {
	size := sizeOf[T]()
	a, b, c := s.matrices()
	after := func(offset, n int) int { return (offset + n*size + 63) &^ 63 }
	atB := after(0, a.len())
	atBias := after(atB, b.len())
	end := after(atBias, s.n)
	atC := half + end%4096 // as if it came next, so that small operands do not alias in the cache
	if end > half || after(atC, c.len()) > 2*half {
		return nil, fmt.Errorf("%v needs more than %d GiB", s, half>>30)
	}
	if m.size != size {
		m.filled, m.size = 0, size
	}
	if end > m.filled {
		r := rand.New(rand.NewPCG(1, uint64(m.filled)))
		fresh := view[T](m, m.filled, (end-m.filled)/size)
		for i := range fresh {
			fresh[i] = T(2*r.Float64() - 1)
		}
		m.filled = end
	}
	p := &problem[T]{shape: s, lda: a.ld, ldb: b.ld, ldc: c.ld,
		a: view[T](m, 0, a.len()), b: view[T](m, atB, b.len()), c: view[T](m, atC, c.len()), bias: view[T](m, atBias, s.n)}
	if how != layer {
		atBias = -1
	}
	p.request = fmt.Sprint(size, s.ta, s.tb, s.m, s.n, s.k, a.ld, b.ld, c.ld, 0, atB, atC, atBias)
	return p, nil
}

// takeResult returns C without its padding, and spoils it, so that the next rival cannot pass by doing nothing.
func (p *problem[T]) takeResult() []T {
	result := make([]T, 0, p.m*p.n)
	for i := range p.m {
		row := p.c[i*p.ldc:][:p.n]
		result = append(result, row...)
		for j := range row {
			row[j] = 1e9
		}
	}
	return result
}

// agree checks two results of sums of k products below 1, which rounding alone cannot set this far apart.
func agree[T float](ours, theirs []T, k int) error {
	tolerance := 8 * float64(k+1) * map[int]float64{4: 0x1p-23, 8: 0x1p-52}[sizeOf[T]()]
	for i := range ours {
		if !(math.Abs(float64(ours[i]-theirs[i])) <= tolerance) {
			return fmt.Errorf("element %d is %v, and gosycl's is %v", i, theirs[i], ours[i])
		}
	}
	return nil
}
