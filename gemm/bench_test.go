package gemm_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm"
)

// BenchmarkStopTheWorld reports how long the garbage collector, or anything else that stops the world, waits for a
// 4096³ product. The comparisons with other libraries are in bench/gemm.
func BenchmarkStopTheWorld(b *testing.B) {
	const n = 4096
	x, c := slices.Repeat([]float32{1}, n*n), slices.Repeat([]float32{1}, n*n)
	var waits []time.Duration
	for b.Loop() {
		done := make(chan error, 1)
		go func() {
			done <- gemm.Sgemm(gemm.Trans, gemm.Trans, n, n, n, 1, x, n, x, n, 0, c, n, gemm.Threads(max(1, runtime.GOMAXPROCS(0)-1)))
		}()
		for ; len(done) == 0; time.Sleep(time.Millisecond) {
			began := time.Now()
			runtime.ReadMemStats(new(runtime.MemStats))
			waits = append(waits, time.Since(began))
		}
		require.NoError(b, <-done)
	}
	slices.Sort(waits)
	b.ReportMetric(float64(waits[len(waits)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(waits[len(waits)*99/100].Microseconds()), "p99-µs")
	b.ReportMetric(float64(waits[len(waits)-1].Microseconds()), "max-µs")
}
