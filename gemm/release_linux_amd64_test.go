package gemm_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/internal/testenv"
)

// ones multiplies matrices of ones, so that every result is k.
type ones struct {
	m, n, k int
	a, b, c []float32
}

func newOnes(m, n, k int) ones {
	return ones{m, n, k, slices.Repeat([]float32{1}, m*k), slices.Repeat([]float32{1}, k*n), make([]float32, m*n)}
}

func (o ones) multiply(t testing.TB) {
	clear(o.c)
	o.check(t, gemm.Sgemm(gemm.NoTrans, gemm.Trans, o.m, o.n, o.k, 1, o.a, o.k, o.b, o.k, 0, o.c, o.n))
}

func (o ones) check(t testing.TB, err error) {
	if err != nil || slices.Min(o.c) != float32(o.k) || slices.Max(o.c) != float32(o.k) {
		t.Errorf("%d×%d×%d is wrong: %v", o.m, o.n, o.k, err)
	}
}

func (o ones) plan(t testing.TB) *gemm.Plan[float32] {
	p, err := gemm.NewPlan[float32](gemm.NoTrans, gemm.Trans, o.m, o.n, o.k, 1, o.k, o.k, 0, o.n)
	require.NoError(t, err)
	return p
}

func needGeneratedCode(t *testing.T) {
	if gemm.ISA() == "portable" {
		t.Skip("no code is generated here")
	}
}

// anonymousCode returns the mappings that are executable and have no file.
func anonymousCode(t *testing.T) (lines []string) {
	for line := range strings.Lines(testenv.Mappings(t)) {
		if fields := strings.Fields(line); len(fields) == 5 && fields[1][2] == 'x' {
			lines = append(lines, fields[1])
		}
	}
	return lines
}

func TestTableFillsLazilyAndEmpties(t *testing.T) {
	needGeneratedCode(t)
	gemm.Release()
	assert.Empty(t, anonymousCode(t))

	small := newOnes(5, 6, 7)
	plan := small.plan(t)
	assert.Equal(t, 1, gemm.Stats().Kernels)
	assert.Positive(t, gemm.Stats().Generating)
	newOnes(300, 300, 300).multiply(t)
	assert.Positive(t, gemm.Stats().ScratchBytes)
	assert.Equal(t, []string{"r-xp"}, anonymousCode(t))

	gemm.Release()
	require.Eventually(t, func() bool { return gemm.Stats() == gemm.Usage{} }, time.Minute, time.Millisecond)
	assert.Empty(t, anonymousCode(t))
	small.check(t, plan.Run(small.a, small.b, small.c))
	assert.Positive(t, gemm.Stats().Kernels)
}

func TestCyclesOfUseAndReleaseStayFlat(t *testing.T) {
	large, small := newOnes(130, 130, 130), newOnes(9, 9, 9)
	measure := func(cycles int) (mappings, resident int) {
		for range cycles {
			large.multiply(t)
			small.check(t, small.plan(t).Run(small.a, small.b, small.c))
			gemm.Release()
		}
		debug.FreeOSMemory()
		return strings.Count(testenv.Mappings(t), "\n"), testenv.Resident(t)
	}
	mappings, resident := measure(200)
	laterMappings, laterResident := measure(1000)
	// The runtime may start a few threads. One leak in each cycle would be 1,000 mappings or 12 MB.
	assert.Less(t, laterMappings-mappings, 40)
	assert.Less(t, laterResident-resident, 8<<20)
}

func TestTableIsBounded(t *testing.T) {
	needGeneratedCode(t)
	const limit = 32 << 20
	first, all := newOnes(3, 3, 3), newOnes(24, 24, 24)
	plan := first.plan(t)
	for i := range 24 * 24 * 24 {
		o := ones{1 + i%24, 1 + i/24%24, 1 + i/24/24, all.a, all.b, all.c}
		o.c = o.c[:o.m*o.n]
		o.check(t, o.plan(t).Run(o.a, o.b, o.c))
		require.LessOrEqual(t, gemm.Stats().CodeBytes, limit)
	}
	first.check(t, plan.Run(first.a, first.b, first.c))
}

func TestReleaseDuringProducts(t *testing.T) {
	var stop atomic.Bool
	var wg sync.WaitGroup
	for _, o := range []ones{newOnes(4, 4, 4), newOnes(60, 60, 60), newOnes(2, 500, 500), newOnes(400, 400, 400)} {
		plan := o.plan(t)
		wg.Go(func() {
			for !stop.Load() {
				o.multiply(t)
				o.check(t, plan.Run(o.a, o.b, o.c))
			}
		})
	}
	for range 40 {
		time.Sleep(time.Millisecond)
		gemm.Release()
	}
	stop.Store(true)
	wg.Wait()
}

// Unmapping code is safe only because of this.
func TestReleaseStopsTheWorld(t *testing.T) {
	needGeneratedCode(t)
	pauses := func() (n uint64) {
		sample := []metrics.Sample{{Name: "/sched/pauses/total/other:seconds"}}
		metrics.Read(sample)
		for _, count := range sample[0].Value.Float64Histogram().Counts {
			n += count
		}
		return n
	}
	newOnes(4, 4, 4).multiply(t)
	before := pauses()
	gemm.Release()
	assert.Greater(t, pauses(), before)
}

func TestOwnKernelGivesTheSameBits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	values := make([]float32, 2*70*70)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	for range 400 {
		m, n, k := 1+random.IntN(70), 1+random.IntN(70), 1+random.IntN(70)
		tA, tB := gemm.Transpose(random.IntN(2) == 0), gemm.Transpose(random.IntN(2) == 0)
		a, b := values[:70*70], values[70*70:]
		first, later := slices.Clone(a), slices.Clone(a)
		require.NoError(t, gemm.Sgemm(tA, tB, m, n, k, 0.3, a, 70, b, 70, 0.7, first, 70))
		plan, err := gemm.NewPlan[float32](tA, tB, m, n, k, 0.3, 70, 70, 0.7, 70)
		require.NoError(t, err)
		require.NoError(t, plan.Run(a, b, later))
		require.True(t, slices.Equal(first, later), "%d×%d×%d", m, n, k)
	}
}

func TestCallsAllocateNothing(t *testing.T) {
	for _, o := range []ones{newOnes(2, 3, 4), newOnes(32, 32, 32), newOnes(200, 200, 200)} {
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			_ = gemm.Sgemm(gemm.Trans, gemm.Trans, o.m, o.n, o.k, 2, o.a, o.m, o.b, o.k, 0, o.c, o.n, gemm.BiasPerColumn(o.b), gemm.ReLU(), gemm.Threads(1))
		}))
	}
}

func TestCollectorProfilerAndTracerWorkDuringAProduct(t *testing.T) {
	needGeneratedCode(t)
	o := newOnes(2048, 2048, 2048)
	var profile, events bytes.Buffer
	require.NoError(t, pprof.StartCPUProfile(&profile))
	require.NoError(t, trace.Start(&events))

	// On one thread, this goroutine gets to run only if the product can be pre-empted.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var stage atomic.Int32
	done := make(chan error)
	go func() {
		stage.Store(1)
		err := gemm.Sgemm(gemm.NoTrans, gemm.NoTrans, o.m, o.n, o.k, 1, o.a, o.k, o.b, o.n, 0, o.c, o.n)
		stage.Store(2)
		done <- err
	}()
	turns := 0
	for stage.Load() != 2 {
		runtime.ReadMemStats(new(runtime.MemStats))
		if runtime.Gosched(); stage.Load() == 1 {
			turns++
		}
	}
	o.check(t, <-done)
	trace.Stop()
	pprof.StopCPUProfile()
	assert.Greater(t, turns, 1)
	assert.Contains(t, events.String(), "gemm.(*worker)")

	unzipped, err := gzip.NewReader(&profile)
	require.NoError(t, err)
	text, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	assert.Contains(t, string(text), "runtime._ExternalCode")
}

func TestPortableWhereExecutableMemoryIsForbidden(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t)
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("PR_SET_MDWE needs Linux 6.3:", err)
	}
	newOnes(33, 34, 35).multiply(t)
	assert.Equal(t, "portable", gemm.ISA())
}
