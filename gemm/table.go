package gemm

import (
	"sync/atomic"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/team"
)

// table holds the schedules of recent problems. A problem has one set, where a newcomer replaces any entry.
var (
	table    [1 << setBits][4]atomic.Pointer[schedule]
	replaced atomic.Uint32
)

const setBits = 11

func setOf(m, n, k, lda, ldb, ldc int, f form) *[4]atomic.Pointer[schedule] {
	hash := uint64(m)*0x9e3779b97f4a7c15 + uint64(n)*0xc2b2ae3d27d4eb4f + uint64(k)*0x165667b19e3779f9 +
		(uint64(lda)<<42+uint64(ldb)<<28+uint64(ldc)<<14+uint64(f))*0xd6e8feb86659fd93
	return &table[hash>>(64-setBits)]
}

// recent returns a problem's schedule, or nil.
func recent(m, n, k, lda, ldb, ldc int, f form) *schedule {
	set := setOf(m, n, k, lda, ldb, ldc, f)
	for i := range set {
		if s := set[i].Load(); s != nil && s.m == m && s.n == n && s.k == k && s.lda == lda && s.ldb == ldb && s.ldc == ldc && s.form == f {
			return s
		}
	}
	return nil
}

// find returns a problem's schedule, which it makes if the table lacks it.
func find(p problem) (*schedule, error) {
	if s := recent(p.m, p.n, p.k, p.lda, p.ldb, p.ldc, p.form); s != nil {
		return s, nil
	}
	s, err := newSchedule(p)
	if err != nil {
		return nil, err
	}
	set := setOf(p.m, p.n, p.k, p.lda, p.ldb, p.ldc, p.form)
	for i := range set {
		if set[i].CompareAndSwap(nil, s) {
			return s, nil
		}
	}
	set[replaced.Add(1)%uint32(len(set))].Store(s)
	return s, nil
}

// Release gives back all that the package holds: it unmaps the generated code, frees the scratch memory and
// lets the helper goroutines end. It stops the world for an instant. Calls in flight, plans and packed weights
// keep working, and generate what they need again.
func Release() {
	for i := range table {
		for j := range table[i] {
			if table[i][j].Load() != nil {
				table[i][j].Store(nil)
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
	// Helpers are the goroutines that share in large products. They end about a millisecond after the last one.
	Helpers int
}

// Stats returns what the package holds now.
func Stats() Usage {
	kernels, bytes := code.Size()
	return Usage{kernels, bytes, code.ScratchSize(), team.Helpers()}
}
