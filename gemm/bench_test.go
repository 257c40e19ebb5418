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
// 4096³ product. Plain Go, which can be stopped anywhere, shows what the operating system adds. The comparisons with
// other libraries are in bench/gemm.
func BenchmarkStopTheWorld(b *testing.B) {
	const n = 4096
	x, c := slices.Repeat([]float32{1}, n*n), slices.Repeat([]float32{1}, n*n)
	b.Run("product", func(b *testing.B) {
		stopDuring(b, func() error {
			return gemm.Sgemm(gemm.Trans, gemm.Trans, n, n, n, 1, x, n, x, n, 0, c, n, gemm.Threads(1))
		})
	})
	b.Run("plain Go", func(b *testing.B) {
		stopDuring(b, func() error {
			for began := time.Now(); time.Since(began) < time.Second/2; {
				for i := range n {
					c[i] += x[i]
				}
			}
			return nil
		})
	})
}

func stopDuring(b *testing.B, work func() error) {
	var waits []time.Duration
	for b.Loop() {
		done := make(chan error, 1)
		go func() { done <- work() }()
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
	b.ReportMetric(float64(waits[len(waits)*999/1000].Microseconds()), "p99.9-µs")
	b.ReportMetric(float64(waits[len(waits)-1].Microseconds()), "max-µs")
}
