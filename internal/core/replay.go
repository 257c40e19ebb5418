package core

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// maxInstances bounds the launches of a Replay that get a kernel of their own. The others share one for
// each kernel, and set the arguments that differ from those of the launch before.
const maxInstances = 2048

// Step is one call to a driver, or one host function.
type Step struct {
	// Command is one of the Parts of a stored command, with no planned view. It is nil for a Call.
	Command *Command
	Call    *Call
	// Wave orders the steps on an out-of-order queue. Those of one wave are independent.
	Wave int64

	kernel *Kernel
	// private is set if no other step has the kernel, and preset if it holds the arguments too.
	private, preset bool
	// tag is a profiling tag's event in the latest run.
	tag *Event
}

// Replay is a list of steps that are ready to be queued. Its runs follow one another, on whichever queues
// they are. Its caller serialises the calls, and keeps what the steps use until AfterRuns lets it go.
type Replay struct {
	context *Context
	// native has the driver record what it can.
	native bool

	steps []Step
	// inOrder and inWaves are the two orders of steps.
	inOrder, inWaves []*Step
	instances        map[*Kernel][]*Kernel
	// borrowed are the kernels that steps share with other callers, in the one order in which runs lock them.
	borrowed []*Kernel
	// recorded holds the pieces for each kind of queue that has had a run.
	recorded map[backend.QueueOptions][]piece
	// changed is set from a change until the next run. A replay that changes before each is never recorded.
	changed bool
	// waits are the events that a run comes after, until they have ended.
	waits []*Event
	// fresh is the memory that a run has to admit, until none has to any more.
	fresh []*allocation
	// pinner has the Go memory that the steps read and write.
	pinner *runtime.Pinner
	// last is the queue of the latest run. Once that is idle, so is the Replay.
	last *Queue
	// lastNumber is that run's number on the queue, or 0 if it failed.
	lastNumber uint64
	waves      backend.Waves
}

// NewReplay returns an empty Replay.
func (c *Context) NewReplay(native bool) *Replay {
	r := &Replay{
		context: c, native: native, waves: new(barriers),
		instances: map[*Kernel][]*Kernel{}, recorded: map[backend.QueueOptions][]piece{},
	}
	if sequencer, ok := c.native.(backend.Sequencer); ok {
		r.waves = sequencer.NewWaves()
	}
	return r
}

// Load replaces the steps, which are in an order that respects their waves' dependencies, and takes them
// over. Runs wait for the events in after. If it fails, the old steps stay.
func (r *Replay) Load(steps []Step, after []*Event) error {
	waits := slices.Clone(after)
	borrowed, err := r.assignKernels(steps)
	if err != nil {
		return err
	}
	fresh := map[*allocation]bool{}
	inOrder := make([]*Step, len(steps))
	for i := range steps {
		inOrder[i] = &steps[i]
		c := steps[i].Command
		if c == nil {
			continue
		}
		c.eachView(func(v *View) {
			if v.fix() {
				fresh[v.memory] = true
			}
			if c.Op == OpLaunch && err == nil {
				_, err = v.argument()
			}
		})
	}
	if err != nil {
		return err
	}
	r.steps, r.inOrder, r.inWaves, r.borrowed, r.waits = steps, inOrder, slices.Clone(inOrder), borrowed, waits
	slices.SortStableFunc(r.inWaves, func(a, b *Step) int { return cmp.Compare(a.Wave, b.Wave) })
	r.fresh = slices.Collect(maps.Keys(fresh))
	oldPinner := r.pinner
	r.pinner = new(runtime.Pinner)
	for _, s := range inOrder {
		s.setArgs()
		if c := s.Command; c != nil && (c.Op == OpRead || c.Op == OpWrite) {
			r.pinner.Pin(&c.Host[0])
		}
	}
	if oldPinner == nil {
		r.pieces(backend.QueueOptions{})
		return nil
	}
	r.forgetRecordings()
	return r.AfterRuns(func() error { oldPinner.Unpin(); return nil })
}

// assignKernels gives each launch an instance, of those that earlier steps had if it can. It returns the
// kernels that cannot be cloned.
func (r *Replay) assignKernels(steps []Step) (borrowed []*Kernel, err error) {
	taken, private := map[*Kernel]int{}, 0
	for i := range steps {
		s := &steps[i]
		if s.Command == nil || s.Command.Op != OpLaunch {
			continue
		}
		k := s.Command.Kernel
		n, known := taken[k]
		cloner, ok := k.native.(backend.Cloner)
		if !ok {
			if s.kernel, taken[k] = k, 0; !known {
				borrowed = append(borrowed, k)
			}
			continue
		}
		if n == len(r.instances[k]) {
			instance, err := k.instance(cloner)
			if err != nil {
				return nil, err
			}
			r.instances[k] = append(r.instances[k], instance)
		}
		s.kernel, s.private = r.instances[k][n], private < maxInstances
		if s.private {
			taken[k]++
			private++
		}
	}
	slices.SortFunc(borrowed, func(a, b *Kernel) int { return cmp.Compare(reflect.ValueOf(a).Pointer(), reflect.ValueOf(b).Pointer()) })
	return borrowed, nil
}

func (s *Step) borrows() bool { return s.kernel != nil && s.kernel == s.Command.Kernel }

// setArgs leaves a failure for the next run to meet again and report.
func (s *Step) setArgs() { s.preset = s.private && s.kernel.setArgs(s.Command.Args) == nil }

// Patch gives the launch in step i another range or other values. Queued runs keep what they had.
func (r *Replay) Patch(i int, c *Command) {
	r.steps[i].Command = c
	r.steps[i].setArgs()
	r.forgetRecordings()
}

// Tag returns the event that the tag in step i had in the latest run, or nil.
func (r *Replay) Tag(i int) *Event { return r.steps[i].tag }

// Run queues the steps after the queue's earlier commands and before its later ones.
func (r *Replay) Run(q *Queue) (err error) {
	if err := q.checkOwner(r.context); err != nil {
		return err
	}
	if len(r.waits) > 0 {
		r.waits = slices.DeleteFunc(r.waits, (*Event).succeeded)
	}
	after, err := r.admit(q)
	if err != nil {
		return err
	}
	if r.last != nil && r.last != q {
		if fence := r.last.fence(); fence != nil {
			after = append(slices.Clip(after), fence)
		}
	}
	pieces := r.pieces(q.Options)
	r.changed = false

	for _, k := range r.borrowed {
		k.mu.Lock()
	}
	q.mu.Lock()
	defer func() {
		q.mu.Unlock()
		for _, k := range r.borrowed {
			k.mu.Unlock()
		}
	}()
	followsRun := r.last == q && r.lastNumber == q.submitted.Load()
	if len(after) > 0 || q.Options.OutOfOrder && !q.idle() && !followsRun {
		if _, err := q.enqueue(&Command{Op: OpBarrier}, after, false); err != nil {
			return err
		}
	}
	r.last = q
	defer func() {
		// A failed run counts too, for the steps before the failure, but may lack the barrier that ends a run.
		if r.lastNumber = q.submitted.Add(1); err != nil {
			r.lastNumber = 0
		}
	}()
	if pieces == nil || q.trace != nil {
		return r.issueSteps(q, r.order(q.Options))
	}
	for i := range pieces {
		if err := r.issuePiece(q, &pieces[i]); err != nil {
			return err
		}
	}
	return nil
}

// admit prepares the steps' memory for q, and returns what the run comes after.
func (r *Replay) admit(q *Queue) (after []*Event, err error) {
	r.fresh = slices.DeleteFunc(r.fresh, func(m *allocation) bool { return !m.fresh.Load() })
	err = r.context.retry(context.Background(), true, func() (err error) {
		after = r.waits
		for i := 0; i < len(r.fresh) && err == nil; i++ {
			after, err = q.admit(r.fresh[i], after)
		}
		return err
	})
	return after, err
}

func (r *Replay) order(options backend.QueueOptions) []*Step {
	if options.OutOfOrder {
		return r.inWaves
	}
	return r.inOrder
}

func (e *Event) succeeded() bool { return e.over() && e.err == nil }

// issueSteps leaves the queue so that later commands come after all of the steps. q.mu is held.
func (r *Replay) issueSteps(q *Queue, steps []*Step) (err error) {
	if !q.Options.OutOfOrder {
		for i := 0; i < len(steps) && err == nil; i++ {
			err = steps[i].issue(q, q.native)
		}
		return err
	}
	waves := r.waves
	if q.trace != nil { // its commands do not go through waves
		waves = new(barriers)
	}
	waves.Begin(q.native)
	for i := 0; i < len(steps) && err == nil; i++ {
		if i > 0 && steps[i].Wave != steps[i-1].Wave {
			err = waves.Next()
		}
		if err == nil {
			err = steps[i].issue(q, waves)
		}
	}
	return errors.Join(err, waves.End())
}

// barriers are the waves of any queue.
type barriers struct{ backend.Queue }

func (b *barriers) Begin(q backend.Queue) { b.Queue = q }
func (b *barriers) End() error            { return b.Next() }

func (b *barriers) Next() error {
	_, err := b.Barrier(backend.Sync{})
	return err
}

// issue gives the step to native, which is q's own or leads to it. Calls and tags are barriers on q itself.
func (s *Step) issue(q *Queue, native backend.Queue) error {
	return q.Context.retry(context.Background(), false, func() error { return s.attempt(q, native) })
}

func (s *Step) attempt(q *Queue, native backend.Queue) (err error) {
	switch {
	case q.trace != nil && s.Command != nil && s.Command.Op != OpTag:
		traced := *s.Command
		traced.Kernel = s.kernel
		_, err = q.enqueue(&traced, nil, false)
	case s.preset:
		if _, err := native.Launch(s.kernel.native, s.Command.Range, backend.Sync{}); err != nil {
			return s.kernel.errorf("%w", err)
		}
	case s.kernel != nil:
		_, err = s.kernel.issue(native, s.Command, backend.Sync{})
	case s.Call != nil:
		err = q.call(s.Call)
	case s.Command.Op == OpTag:
		s.tag, err = q.enqueue(s.Command, nil, true)
	default:
		_, err = s.Command.issue(native, backend.Sync{})
	}
	return err
}

// AfterRuns calls free once the runs so far have ended: at once if they have.
func (r *Replay) AfterRuns(free func() error) error {
	if r.last == nil {
		return free()
	}
	return whenIdle([]*Queue{r.last}, free)
}

// Free releases what the Replay has made. Its runs have ended.
func (r *Replay) Free() {
	own.Log(closePieces(r.recorded))
	if r.pinner != nil {
		r.pinner.Unpin()
	}
	for _, instances := range r.instances {
		for _, k := range instances {
			k.Drop()
		}
	}
	*r = Replay{}
}
