package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
)

// kind is a sort of job. Its weight is its share of a soak.
type kind struct {
	name   string
	weight int
	run    func(*job)
}

// cost is 1 for the jobs that are rare because they take long, and otherwise 0.
func (k kind) cost() int { return map[bool]int{true: 1}[k.weight < 10] }

var kinds = []kind{
	{"launch", 400, launches},
	{"queues", 400, acrossQueues},
	{"memory", 400, hostMemory},
	{"graph", 400, graphs},
	{"tags", 300, tags},
	{"cancel", 300, cancellations},
	{"close", 300, closeInUse},
	{"host GEMM", 200, hostGEMM},
	{"device GEMM", 50, deviceGEMM},
	{"algo", 50, everyday},
	{"build", 20, builds},
	{"device", 10, ownDevice},
	{"compile", 1, compiles},
}

func launches(j *job) {
	q, n := j.inOrder(), j.length()
	xs, want := j.values(n), make([]uint32, n)
	x, y := upload(j, q, xs), j.zeros(n)
	for range 1 + j.IntN(4) {
		a := j.Uint32()
		j.twice(func() error { return q.Launch(j.axpy, over(n), x, y, a) })
		axpy(xs, want, a, 0)
	}
	j.closeSome(x)
	holds(j, q, y, want)
}

// acrossQueues chains commands on two queues by their events alone.
func acrossQueues(j *job) {
	const viewStart = 1024 // aligned on every device
	p, q, n, a, filling := j.newQueue(), j.newQueue(), j.length(), j.Uint32(), j.Uint32()
	xs, got := j.values(n), make([]uint32, n)
	x, whole, z := j.zeros(n), j.zeros(viewStart+n), j.zeros(n)
	y := keep(j, must(whole.View(viewStart, viewStart+n)))
	j.closeSome(whole)
	inputs := []*sycl.Event{must(sycl.WriteAsync(p, x, xs)), must(sycl.Fill(q, y, filling))}
	launched := must(p.Submit(j.axpy, over(n), inputs, x, y, a))
	read := must(sycl.ReadAsync(q, got, z, must(sycl.Copy(p, z, y, launched))))
	j.closeSome(p, q, x, y, z)
	check(read.Wait(j.ctx))
	same("the read", axpy(xs, slices.Repeat([]uint32{filling}, n), a, 0), got)
}

// hostMemory goes through pinned memory, and through shared memory where there is some.
func hostMemory(j *job) {
	q, n, a := j.inOrder(), j.length(), j.Uint32()
	xs, x, pinned := j.values(n), j.zeros(n), keep(j, must(sycl.AllocPinned[uint32](j.dev, n)))
	check(pinned.Access(func(elements []uint32) error {
		copy(elements, xs)
		_, err := sycl.WriteAsync(q, x, elements)
		return err
	}))
	j.closeSome(pinned)
	if !j.dev.Info().SharedMemory {
		holds(j, q, x, xs)
		return
	}
	y := keep(j, must(sycl.Alloc[uint32](j.dev, n, sycl.Shared())))
	check(q.Launch(j.axpy, over(n), x, y, a))
	check(q.Wait(j.ctx))
	check(y.Access(func(got []uint32) { same("shared memory", axpy(xs, make([]uint32, n), a, 0), got) }))
}

func tags(j *job) {
	const rounds = 100
	q, ys := j.newQueue(), j.values(group)
	y, first := upload(j, q, ys), keep(j, must(q.Tag()))
	check(q.Launch(j.churn, over(group), y, uint32(rounds)))
	must(q.Tag()) // never read or closed
	last := keep(j, must(q.Tag()))
	j.closeSome(q)
	end, start := must(last.Time(j.ctx)), must(first.Time(j.ctx))
	expect(start <= end && end-start < time.Hour, "tags at %v and then %v", start, end)
	holds(j, j.queue, y, churn(ys, rounds))
}

// graphs runs out = a*y + b*x with y = b*x, several times, on two queues and with changes in between.
func graphs(j *job) {
	queues, n, a, b := []*sycl.Queue{j.newQueue(), j.newQueue()}, j.length(), j.Uint32(), j.Uint32()
	xs, got, calls, hosted, timed := j.values(n), make([]uint32, n), 0, j.heads(), j.heads()
	x, out := upload(j, queues[0], xs), j.zeros(n)

	g := keep(j, graph.New(j.dev))
	y := graph.Alloc[uint32](g, n)
	g.Launch(j.axpy, over(n), x, y, b)
	graph.Copy(g, out, y)
	last := g.Launch(j.axpy, over(n), y, out, a)
	g.Free(y)
	graph.Read(g, got, out)
	if hosted {
		g.Host(func() error { calls++; return nil })
	}
	var tag graph.Node
	if timed {
		tag = g.Tag()
	}
	exec := keep(j, must(g.Finalize([]graph.Option{graph.Native(), {}}[j.IntN(2)])))
	j.closeSome(g, out)

	runs, q := 1+j.IntN(4), queues[0]
	for range runs {
		switch j.IntN(4) {
		case 0:
			a = j.Uint32()
			j.twice(func() error { return exec.Update(graph.SetArg(last, 2, a)) })
		case 1:
			old := x
			xs = j.values(n)
			x = upload(j, j.queue, xs)
			j.twice(func() error { return exec.Update(graph.Replace(old, x)) })
			j.closeSome(old)
		}
		q = queues[j.IntN(2)]
		j.twice(func() error { return exec.Run(q) })
	}
	if timed {
		must(exec.Time(j.ctx, tag))
	}
	j.closeSome(exec, x)
	check(q.Wait(j.ctx))
	ys := axpy(xs, make([]uint32, n), b, 0)
	same("the graph's read", axpy(ys, slices.Clone(ys), a, 0), got)
	expect(!hosted || calls == runs || j.survived != nil, "%d calls of the host function in %d runs", calls, runs)
}

// soon returns a context that ends within a millisecond.
func (j *job) soon() context.Context {
	ctx, cancel := context.WithTimeout(j.ctx, time.Duration(j.IntN(1000))*time.Microsecond)
	keep(j, closer(cancel))
	return ctx
}

type closer func()

func (c closer) Close() error { c(); return nil }

// unless ends the job at any error but the given one, and reports whether there was none.
func unless(expected, err error) bool {
	if !errors.Is(err, expected) {
		check(err)
	}
	return err == nil
}

// cancellations gives up waits and transfers, and abandons their slices. The work must still come out right.
func cancellations(j *job) {
	const rounds = 5000
	q, n := j.inOrder(), j.length()
	want := j.values(n)
	y := upload(j, q, want)
	check(q.Launch(j.churn, over(group), y, uint32(rounds)))
	churn(want[:group], rounds)
	ctx := j.soon()
	if got, err := sycl.Download(ctx, q, y); unless(context.DeadlineExceeded, err) {
		same("the download", want, got)
	}
	if b, err := sycl.Upload(j.soon(), q, j.values(n)); unless(context.DeadlineExceeded, err) {
		keep(j, b)
	}
	unless(context.DeadlineExceeded, q.Wait(j.soon()))
	if j.heads() {
		holds(j, q, y, want)
	}
}

// closeInUse closes things while another goroutine launches with them. Just the launches that were accepted happen.
func closeInUse(j *job) {
	q, n, xs := keep(j, must(j.dev.NewQueue())), group, j.values(group)
	program := keep(j, must(j.build(j.ctx, 0)))
	k, x, y := keep(j, must(program.Kernel("axpy"))), upload(j, q, xs), j.zeros(n)
	victim, begun := []io.Closer{program, k, x}[j.IntN(3)], make(chan struct{})
	var closing sync.WaitGroup
	var errs [2]error
	for i := range errs {
		closing.Go(func() { <-begun; errs[i] = victim.Close() })
	}
	close(begun)
	defer closing.Wait()
	var accepted uint32
	for accepted < 8 && unless(sycl.ErrClosed, q.Launch(k, over(n), x, y, uint32(1))) {
		accepted++
	}
	closing.Wait()
	check(errors.Join(errs[:]...))
	holds(j, q, y, axpy(xs, make([]uint32, n), accepted, 0))
}

func builds(j *job) {
	const variants = 3
	variant := j.Uint32N(variants)
	switch j.IntN(8) {
	case 0:
		j.dev.ClearCache()
	case 1:
		check(j.dev.TrimPool(j.ctx))
	case 2:
		if p, err := j.build(j.soon(), variant); unless(context.DeadlineExceeded, err) {
			keep(j, p)
		}
	}
	j.use(keep(j, must(j.build(j.ctx, variant))), variant)
}

var compiled atomic.Int64

// compiles builds a source that no cache of the runtime has seen, in one step or in two.
func compiles(j *job) {
	source := sycl.OpenCLC(fmt.Sprintf("// %d\n#define VARIANT 0u\n%s", compiled.Add(1), kernels))
	if j.heads() {
		j.use(keep(j, must(j.dev.Build(j.ctx, source))), 0)
	} else {
		j.use(keep(j, must(j.dev.Link(j.ctx, must(j.dev.Compile(j.ctx, source))))), 0)
	}
}

func (j *job) use(program *sycl.Program, variant uint32) {
	k, q, xs := keep(j, must(program.Kernel("axpy"))), j.inOrder(), j.values(group)
	x, y := upload(j, q, xs), j.zeros(group)
	j.closeSome(program)
	check(q.Launch(k, over(group), x, y, uint32(3)))
	j.closeSome(program, k, x)
	holds(j, q, y, axpy(xs, make([]uint32, group), 3, variant))
}

// ownDevice opens a device, and may close it with work queued.
func ownDevice(j *job) {
	want := j.dev.Info()
	j.open(j.heads())
	expect(j.dev.Info().Name == want.Name, "%s is %s now, not %s", want.ID, j.dev.Info().Name, want.Name)
	tags(j)
	n := j.length()
	xs := j.values(n)
	x, y := upload(j, j.queue, xs), j.zeros(n)
	j.closeSome(j.dev)
	check(j.queue.Launch(j.axpy, over(n), x, y, uint32(5)))
	j.closeSome(j.dev, j.axpy, x)
	holds(j, j.queue, y, axpy(xs, make([]uint32, n), 5, 0))
}
