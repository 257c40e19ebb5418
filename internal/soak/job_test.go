package soak

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

//go:embed testdata/kernels.cl
var kernels string

// group divides every launch. It is fixed, since PoCL compiles a kernel again for each group size.
const group = 16

// errWrong is a result that no failure excuses.
var errWrong = errors.New("wrong result")

// site is an open device with what its jobs share.
type site struct {
	selector string
	dev      *sycl.Device
	queue    *sycl.Queue
	// axpy and churn are of variant 0.
	axpy, churn *sycl.Kernel
}

// job is one request to a service. Its steps end it at their first error, by a panic that run turns back.
type job struct {
	*site
	*rand.Rand
	ctx   context.Context
	owned []io.Closer
	// survived is the errors after which the job went on.
	survived error
}

type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(ok bool, format string, args ...any) {
	if !ok {
		check(fmt.Errorf("%w: %s", errWrong, fmt.Sprintf(format, args...)))
	}
}

func same[T comparable](what string, want, got []T) {
	expect(len(got) == len(want), "%s has %d elements, not %d", what, len(got), len(want))
	for i := range want {
		if got[i] != want[i] {
			expect(false, "element %d of %d of %s is %v, not %v", i, len(want), what, got[i], want[i])
		}
	}
}

func attempt(f func()) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case failure:
			err = value.error
		default:
			panic(value)
		}
	}()
	f()
	return nil
}

// run calls f, and then closes all that the job owns.
func (j *job) run(f func(*job)) error {
	err := attempt(func() { f(j) })
	return errors.Join(err, j.survived, j.closeAll())
}

// twice gives a step a second try, on the same objects: a failure must have spoilt none of them.
func (j *job) twice(step func() error) {
	if err := step(); err != nil {
		j.survived = errors.Join(j.survived, err)
		err = step()
		expect(err == nil, "the second try failed too: %v", err)
	}
}

func (j *job) closeAll() (err error) {
	j.Shuffle(len(j.owned), func(a, b int) { j.owned[a], j.owned[b] = j.owned[b], j.owned[a] })
	for _, c := range j.owned {
		err = errors.Join(err, c.Close())
	}
	j.owned = nil
	return err
}

// keep gives the job an object to close.
func keep[T io.Closer](j *job, object T) T {
	j.owned = append(j.owned, object)
	return object
}

// closeSome closes about half of the objects now, in any order, whatever work they still have.
func (j *job) closeSome(objects ...io.Closer) {
	for _, i := range j.Perm(len(objects)) {
		if j.heads() {
			check(objects[i].Close())
		}
	}
}

func (j *job) heads() bool { return j.IntN(2) == 0 }

// open moves the job to a site of its own. A staged one moves data as a GPU with its own memory does.
func (j *job) open(staged bool) {
	s := &site{selector: j.selector, dev: keep(j, must(sycl.Open(j.selector)))}
	j.site = s
	if staged {
		(*own.Ref[core.Device])(s.dev).Peek().Context.Stage(devtest.SmallStaging)
	}
	s.queue = keep(j, must(s.dev.NewQueue()))
	program := keep(j, must(j.build(j.ctx, 0)))
	s.axpy, s.churn = keep(j, must(program.Kernel("axpy"))), keep(j, must(program.Kernel("churn")))
}

func (j *job) build(ctx context.Context, variant uint32) (*sycl.Program, error) {
	return j.dev.Build(ctx, sycl.OpenCLC(kernels), sycl.Flags(fmt.Sprintf("-DVARIANT=%du", variant)))
}

// newQueue makes a queue of any kind.
func (j *job) newQueue() *sycl.Queue {
	options := []sycl.QueueOption{sycl.OutOfOrder(), sycl.Profiling()}
	options = slices.DeleteFunc(options, func(sycl.QueueOption) bool { return j.heads() })
	if j.IntN(8) == 0 {
		options = append(options, sycl.Tracing(4))
	}
	return keep(j, must(j.dev.NewQueue(options...)))
}

// inOrder returns the site's queue or a new one.
func (j *job) inOrder() *sycl.Queue {
	if j.heads() {
		return j.queue
	}
	return keep(j, must(j.dev.NewQueue()))
}

// length returns up to 128 KB of elements, which is past every threshold of a staged site. Most lengths are short.
func (j *job) length() int { return group * (1 + j.IntN(2<<j.IntN(11))) }

func (j *job) values(n int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = j.Uint32()
	}
	return values
}

func upload[T any](j *job, q *sycl.Queue, values []T) *sycl.Buffer[T] {
	return keep(j, must(sycl.Upload(j.ctx, q, values)))
}

func (j *job) zeros(n int) *sycl.Buffer[uint32] { return keep(j, must(sycl.Alloc[uint32](j.dev, n))) }

func holds[T comparable](j *job, q *sycl.Queue, b *sycl.Buffer[T], want []T) {
	got := make([]T, b.Len())
	j.twice(func() error { return sycl.Read(j.ctx, q, got, b) })
	same("the buffer", want, got)
}

func over(n int) sycl.NDRange { return sycl.Range(n).Local(group) }

// axpy and churn are the kernels on the host.

func axpy(x, y []uint32, a, variant uint32) []uint32 {
	for i := range y {
		y[i] += a*x[i] + variant
	}
	return y
}

func churn(y []uint32, rounds uint32) []uint32 {
	for i := range y {
		for range rounds {
			y[i] = (y[i]^y[i]>>7)*1664525 + 1
		}
	}
	return y
}
