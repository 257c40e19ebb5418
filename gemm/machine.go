package gemm

import (
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// processor is what the schedules are fitted to. Sizes are in bytes.
type processor struct {
	isa string
	// vector is 0 on the portable path.
	vector int
	l1, l2 int
	// amd is set for that maker's processors, whose prefetching differs from Intel's.
	amd bool
}

var thisProcessor = sync.OnceValue(func() processor {
	// Hypervisors may report no cache, or one that several cores share.
	p := processor{isa: "portable", l1: min(max(cpuid.CPU.Cache.L1D, 32<<10), 64<<10), l2: min(max(cpuid.CPU.Cache.L2, 256<<10), 2<<20)}
	p.amd = cpuid.CPU.VendorID == cpuid.AMD
	limit := strings.ToLower(os.Getenv("GOSYCL_GEMM_ISA"))
	switch limit {
	case "", "avx512", "avx2", "portable":
	default:
		slog.Warn("gosycl: GOSYCL_GEMM_ISA is ignored; want avx512, avx2 or portable", "value", limit)
	}
	// cpuid reports a vector extension only if the operating system saves its registers.
	switch {
	case limit == "portable" || !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) || !code.Permitted():
	case limit != "avx2" && cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL):
		p.isa, p.vector = "avx512", kernel.AVX512
	default:
		p.isa, p.vector = "avx2", kernel.AVX2
	}
	return p
})

// ISA returns the path that products take in this process: "avx512", "avx2" or "portable".
func ISA() string { return thisProcessor().isa }
