package gemm

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/internal/team"
)

// table holds the schedules of recent problems. A problem has one set, where a newcomer replaces any entry.
var (
	table    [1 << setBits]set
	replaced atomic.Uint32
)

const setBits = 11

// set holds a *schedule or nil in each place. With atomic.Pointer, its find would be too large to inline.
type set [4]unsafe.Pointer

func setOf(m, n, k, lda, ldb, ldc int, f form) *set {
	hash := uint32(m)*0x9e3779b1 + uint32(n)*0x85ebca77 + uint32(k)*0xc2b2ae3d +
		uint32(lda)*0x27d4eb2f + uint32(ldb)*0x165667b1 + uint32(ldc)*0xd6e8feb9 + uint32(f)*0x7feb352d
	return &table[hash>>(32-setBits)]
}

// find returns a problem's schedule, or nil.
func (s *set) find(m, n, k, lda, ldb, ldc int, f form) *schedule {
	for i := range s {
		if e := (*schedule)(atomic.LoadPointer(&s[i])); e != nil && e.m == m && e.n == n && e.k == k && e.lda == lda && e.ldb == ldb && e.ldc == ldc && e.form == f {
			return e
		}
	}
	return nil
}

// find returns a problem's schedule, which it makes if the table lacks it.
func find(m, n, k, lda, ldb, ldc int, f form) (*schedule, error) {
	set := setOf(m, n, k, lda, ldb, ldc, f)
	if s := set.find(m, n, k, lda, ldb, ldc, f); s != nil {
		return s, nil
	}
	s, err := newSchedule(problem{m, n, k, lda, ldb, ldc, f})
	if err != nil {
		return nil, err
	}
	for i := range set {
		if atomic.CompareAndSwapPointer(&set[i], nil, unsafe.Pointer(s)) {
			return s, nil
		}
	}
	atomic.StorePointer(&set[replaced.Add(1)%uint32(len(set))], unsafe.Pointer(s))
	return s, nil
}

// Release gives back all that the package holds: it unmaps the generated code, frees the scratch memory and
// lets the helper goroutines end. It stops the world for an instant. Calls in flight, plans and packed weights
// keep working, and generate what they need again.
func Release() {
	for i := range table {
		for j := range table[i] {
			if atomic.LoadPointer(&table[i][j]) != nil {
				atomic.StorePointer(&table[i][j], nil)
			}
		}
	}
	code.Release()
	code.ReleaseScratch()
	team.Dismiss()
}

// Usage is what the package holds.
type Usage struct {
	// Kernels take CodeBytes, which stay under 32 MiB however many shapes there are.
	Kernels, CodeBytes int
	// ScratchBytes are mapped for packing: up to 4 MiB for each thread that has multiplied.
	ScratchBytes int
	// Helpers are the goroutines that share in large products, and in copies to and from a device. They end within a millisecond of the last one.
	Helpers int
	// Generating is the time that those kernels took to make.
	Generating time.Duration
}

// Stats returns what the package holds now.
func Stats() Usage {
	kernels, bytes, spent := code.Size()
	return Usage{kernels, bytes, code.ScratchSize(), team.Helpers(), spent}
}
