package device

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gosycl/gosycl/sycl"
)

var errWrong = errors.New("wrong result")

// trials runs tiles on one set of random operands.
type trials struct {
	*GEMM
	queue  *sycl.Queue
	values []float32
	// A and B are the halves of inputs.
	inputs, c *sycl.Buffer[float32]
}

// newTrials makes room for matrices of so many elements. The caller closes the result, also after an error.
func newTrials(ctx context.Context, dev *sycl.Device, elements int) (t *trials, err error) {
	t = &trials{values: make([]float32, 2*elements)}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range t.values {
		t.values[i] = 2*random.Float32() - 1
	}
	if t.GEMM, err = New(dev); err != nil {
		return t, err
	}
	if t.queue, err = dev.NewQueue(); err != nil {
		return t, err
	}
	if t.inputs, err = sycl.Upload(ctx, t.queue, t.values); err != nil {
		return t, err
	}
	t.c, err = sycl.Alloc[float32](dev, elements)
	return t, err
}

func (t *trials) Close() error {
	return errors.Join(t.c.Close(), t.inputs.Close(), t.queue.Close(), t.GEMM.Close())
}

// problem returns a product of dense matrices. The low bits of layout transpose A and B, and the third pads
// their rows to whole vectors.
func (t *trials) problem(m, n, k, layout int) problem {
	transA, transB := layout&1 != 0, layout&2 != 0
	a, b := operand{buffer: t.inputs, ld: k}, operand{buffer: t.inputs, ld: n, offset: len(t.values) / 2}
	if transA {
		a.ld = m
	}
	if transB {
		b.ld = k
	}
	if layout&4 != 0 {
		a.ld, b.ld = ceilDiv(a.ld, 4)*4, ceilDiv(b.ld, 4)*4
	} else {
		a.offset = 1
	}
	p := newProblem(transA, transB, m, n, k, 1, 0, a, b, operand{buffer: t.c, ld: n})
	p.normalize(&t.info)
	return p
}

// verifiedElements is room for the matrices of verify, whatever the tile.
const verifiedElements = 1 << 19

var everyLayout = []int{0, 1, 2, 3, 4, 5, 6, 7}

// verify builds some variants of a tile side by side, and compares their results, whole and in parts, with the host's.
func (t *trials) verify(ctx context.Context, candidate *tile, layouts ...int) error {
	problems := make([]problem, len(layouts))
	var builds errgroup.Group
	for i, layout := range layouts {
		problems[i] = t.problem(candidate.M+5, candidate.N+19, 4*candidate.K+3, layout)
		builds.Go(func() error {
			_, err := t.kernel(ctx, problems[i].variant(candidate))
			return err
		})
	}
	if err := builds.Wait(); err != nil {
		return err
	}
	for i := range 2 * len(problems) {
		p := &problems[i/2]
		if err := t.compare(ctx, p, newPlan(p, candidate, 1+i%2)); err != nil {
			return err
		}
	}
	return nil
}

func (t *trials) compare(ctx context.Context, p *problem, pl plan) error {
	c, err := t.c.View(0, p.results())
	if err != nil {
		return err
	}
	defer c.Close()
	if _, err := sycl.Fill(t.queue, c, float32(math.NaN())); err != nil {
		return err
	}
	if err := t.run(ctx, t.queue, p, pl); err != nil {
		return err
	}
	results, err := sycl.Download(ctx, t.queue, c)
	if err != nil {
		return err
	}
	at := func(o *operand, line, term int) float64 {
		if o.alongK {
			line, term = term, line
		}
		return float64(t.values[o.offset+term*o.ld+line])
	}
	for e := range results {
		i, j := e/p.n, e%p.n
		var want, size float64
		for term := range p.k {
			x := at(&p.a, i, term) * at(&p.b, j, term)
			want, size = want+x, size+math.Abs(x)
		}
		if got := results[i*p.c.ld+j*p.columnC]; !(math.Abs(float64(got)-want) <= float64(p.k)*0x1p-23*size) {
			return fmt.Errorf("%w: element (%d, %d) is %v, want %v", errWrong, i, j, got, want)
		}
	}
	return nil
}

// time returns the nanoseconds that a plan takes among others of its kind, in the best of three samples.
func (t *trials) time(ctx context.Context, p *problem, pl plan) (float64, error) {
	const sample = float64(time.Millisecond)
	least, calls := math.Inf(1), 2
	for range 3 {
		start := time.Now()
		for range calls {
			if err := t.run(ctx, t.queue, p, pl); err != nil {
				return 0, err
			}
		}
		if err := t.queue.Wait(ctx); err != nil {
			return 0, err
		}
		least = min(least, float64(max(time.Since(start), 1))/float64(calls))
		calls = int(math.Ceil(sample / least))
	}
	return least, nil
}

// dropKernels keeps a search from holding every candidate's code.
func (t *trials) dropKernels() error { return t.replaceKernels(map[variant]*sycl.Kernel{}) }
