package device

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// GEMM multiplies matrices on one device. It holds at most 8 kernels for each of its dozen tiles, and up to 16 MiB of scratch memory for
// each of the four queues that needed some last.
type GEMM struct {
	// device is a reference of its own, so that the user's may be closed first.
	device *sycl.Device
	info   sycl.DeviceInfo
	units  int
	ladder atomic.Pointer[ladder]
	// stored is the ladder that came from a file, if one did.
	stored *ladder

	mu sync.RWMutex
	// kernels is nil after Close.
	kernels map[variant]*sycl.Kernel
	scratch scratch
}

// New returns a GEMM for a device, with the tuning that [Tune] stored for it or else the defaults. It builds nothing yet.
func New(dev *sycl.Device) (*GEMM, error) {
	d, err := (*own.Ref[core.Device])(dev).Acquire()
	if err != nil {
		return nil, fmt.Errorf("gemm: device: %w", err)
	}
	g := &GEMM{device: (*sycl.Device)(own.NewRef(&d.Object, d)), info: dev.Info(), kernels: map[variant]*sycl.Kernel{}}
	g.units = computeUnits(&g.info)
	if l := load(&g.info); l != nil {
		g.stored = &l
		g.ladder.Store(g.stored)
	} else {
		g.ladder.Store(new(defaultLadder(&g.info)))
	}
	return g, nil
}

// Tuned reports whether the GEMM uses a stored tuning.
func (g *GEMM) Tuned() bool { return g != nil && g.stored != nil && g.ladder.Load() == g.stored }

// Close releases the kernels and the scratch memory. Products that are queued or in a graph still run.
func (g *GEMM) Close() error {
	if g == nil {
		return nil
	}
	return errors.Join(g.replaceKernels(nil), g.scratch.close(), g.device.Close())
}

// Sgemm queues C = alpha*op(A)*op(B) + beta*C on q, where op(A) is m×k, op(B) is k×n and C is m×n. Matrices are
// row-major, and a leading dimension (lda, ldb, ldc) is the distance between the rows of one as it is stored.
// With beta = 0, C is not read. With alpha = 0 or k = 0, A and B are not read.
//
// It waits only to build a kernel that it has not needed before, which is what ctx can cancel. A mistake in the
// arguments matches [gemm.ErrDimension], [gemm.ErrShort] or [gemm.ErrOverlap], and queues nothing. On an
// out-of-order queue, barriers order the product with other commands.
func (g *GEMM) Sgemm(ctx context.Context, q *sycl.Queue, tA, tB gemm.Transpose, m, n, k int,
	alpha float32, a *sycl.Buffer[float32], lda int, b *sycl.Buffer[float32], ldb int,
	beta float32, c *sycl.Buffer[float32], ldc int, options ...Option,
) error {
	p := newProblem(bool(tA), bool(tB), m, n, k, alpha, beta, operand{buffer: a, ld: lda}, operand{buffer: b, ld: ldb}, operand{buffer: c, ld: ldc})
	if err := g.multiply(ctx, q, &p, options); err != nil {
		return fmt.Errorf("gemm: %w", err)
	}
	return nil
}

func (g *GEMM) multiply(ctx context.Context, q *sycl.Queue, p *problem, options []Option) error {
	if g == nil || g.device == nil {
		return sycl.ErrClosed
	}
	if err := p.apply(options); err != nil {
		return err
	}
	if err := p.check(); err != nil || p.results() == 0 {
		return err
	}
	p.normalize(&g.info)
	l := g.ladder.Load()
	pl := l.choose(p, g.units)
	err := g.run(ctx, q, p, pl)
	if l == g.stored && refused(err, pl.groups(p)) {
		slog.Warn("gemm: the stored tuning does not work on this device; using the defaults", "error", err)
		g.ladder.CompareAndSwap(l, new(defaultLadder(&g.info)))
		return g.run(ctx, q, p, g.ladder.Load().choose(p, g.units))
	}
	return err
}

// refused reports whether an error may be the fault of a tile, and came before any launch that writes C.
func refused(err error, groups int) bool {
	return err != nil && (errors.As(err, new(*sycl.BuildError)) || errors.Is(err, sycl.ErrOutOfResources) && groups <= maxGroups)
}

// kernel returns a variant's kernel, which stays the GEMM's. The device's cache joins simultaneous builds.
func (g *GEMM) kernel(ctx context.Context, v variant) (*sycl.Kernel, error) {
	g.mu.RLock()
	k := g.kernels[v]
	g.mu.RUnlock()
	if k != nil {
		return k, nil
	}
	program, err := g.device.Build(ctx, sycl.OpenCLC(v.source()), v.buildOptions()...)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.kernels == nil {
		return nil, sycl.ErrClosed
	}
	if k = g.kernels[v]; k == nil {
		if k, err = program.Kernel("sgemm"); err == nil {
			g.kernels[v] = k
		}
	}
	return k, err
}

func (g *GEMM) replaceKernels(with map[variant]*sycl.Kernel) (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, k := range g.kernels {
		err = errors.Join(err, k.Close())
	}
	g.kernels = with
	return err
}
