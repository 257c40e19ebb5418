package soak

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/sycl"
)

// fault is one failure of one call in one job.
type fault struct {
	kind kind
	// stream makes the job's choices.
	stream   uint64
	function string
	nth      int
	shortage bool
}

func (f fault) String() string {
	return fmt.Sprintf("call %d of %s in %s job %d of seed %d (shortage: %v)", f.nth, f.function, f.kind.name, f.stream, *seed, f.shortage)
}

var (
	// frees matches the calls whose failure leaves their object in the driver.
	frees = regexp.MustCompile(`Release|Destroy|Free|Unmap`)
	// dispensable matches the calls that any job can do without.
	dispensable = regexp.MustCompile(strings.Join([]string{
		frees.String(), // whose failure is logged
		`Get|Query`,    // with a default, or for a time that nobody reads
		`WaitForEvents|Synchronize|Finish|Flush|Marker|SetUserEventStatus|HostSignal|HostReset`, // repeated, or done in another way
		`AppendBarrier|zeEvent(Pool)?Create`,                                                    // which are Level Zero's marker
		`Alloc|Resident|CreateBuffer|MapBuffer|clCreateCommandQueue`,                            // for staging, or to save a wait
		`WithBinary|BuildProgram|ModuleCreate`,                                                  // of a cached binary
	}, "|"))
	// recording matches the calls of a driver's recording of a graph, which is otherwise replayed step by step.
	recording = regexp.MustCompile(`Command.*KHR|zeCommand|zeFence|SetKernelArg|zeKernelSet`)
)

// mayRecover reports whether a job can succeed in spite of the fault without having lost an error.
func (f fault) mayRecover() bool {
	replays := f.kind.name == "graph" || f.kind.name == "algo"
	return f.shortage || dispensable.MatchString(f.function) || replays && recording.MatchString(f.function)
}

func TestSweep(t *testing.T) { eachDriver(t, sweep) }

func sweep(t *testing.T, d driver) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // each failed release is a warning
	// The first site fills the disk cache, and keeps the compilers running.
	first := openSite(t, d, false)
	defer func() { assert.NoError(t, first.closeAll()) }()
	s := &sweeper{t, d, objects()}

	faults := s.list()
	reached, errs := map[string]bool{}, 0
	for _, f := range faults {
		hit, err := s.try(f)
		if hit {
			reached[f.function] = true
		}
		switch {
		case !hit:
			assert.NoError(t, err, "%v, which never came", f)
		case errors.Is(err, errWrong):
			t.Errorf("%v: %v", f, err)
		case err == nil:
			assert.True(t, f.mayRecover(), "%v came back from no call", f)
		case f.shortage:
			assert.True(t, errors.Is(err, sycl.ErrOutOfHostMemory) || errors.Is(err, sycl.ErrOutOfResources), "%v has lost its cause: %v", f, err)
			fallthrough
		default:
			errs++
		}
	}
	t.Logf("%d faults, of which %d came back as errors, in %s", len(faults), errs, strings.Join(slices.Sorted(maps.Keys(reached)), " "))
	assert.Greater(t, len(reached), 20, "functions that were made to fail")
}

type sweeper struct {
	*testing.T
	driver
	// ours is what the runtime owns between jobs.
	ours map[string]int
}

// list counts the calls of some jobs of each kind, and returns the faults to try: in a brief run, one for each function.
func (s *sweeper) list() (faults []fault) {
	// Past so many calls of a function in a job, a spread of them fails.
	const most = 6
	streams := uint64(3)
	if *duration > 0 {
		streams = 6
	}
	for _, k := range kinds {
		for stream := range streams >> k.cost() {
			f := fault{kind: k, stream: stream}
			counts := map[string]int{}
			require.NoError(s, s.job(f, func() (after func()) {
				for _, function := range s.functions {
					counts[function] = s.calls(function)
				}
				return func() {
					for function, before := range counts {
						counts[function] = s.calls(function) - before
					}
				}
			}), k.name)
			for _, f.function = range s.functions {
				calls := counts[f.function]
				n := min(calls, most)
				for i := range n {
					f.nth, f.shortage = 1+i*(calls-1)/max(1, n-1), (uint64(i)+stream)%2 == 0
					faults = append(faults, f)
				}
			}
		}
	}
	if *duration > 0 {
		return faults
	}
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(faults), func(a, b int) { faults[a], faults[b] = faults[b], faults[a] })
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(strings.Compare(a.function, b.function), a.kind.cost()-b.kind.cost())
	})
	return slices.CompactFunc(faults, func(a, b fault) bool { return a.function == b.function })
}

// try returns the error of a job with a fault, and whether the job got as far as that call.
func (s *sweeper) try(f fault) (hit bool, err error) {
	theirs := s.live()
	err = s.job(f, func() (after func()) {
		before := s.calls(f.function)
		s.fail(f.function, f.nth, f.shortage)
		return func() {
			s.heal(f.function)
			hit = s.calls(f.function)-before >= f.nth
		}
	})
	left, violations := excess(s.live(), theirs), s.violations()
	if hit && frees.MatchString(f.function) {
		if kinds := slices.Collect(maps.Keys(left)); len(kinds) == 1 && left[kinds[0]] == 1 {
			clear(left)
		}
		// The object's parent had to go without it.
		violations = slices.DeleteFunc(violations, func(v string) bool { return strings.Contains(v, ": 1 objects of the ") })
	}
	assert.Empty(s, left, "handles left in the driver after %v", f)
	assert.Empty(s, violations, "%v", f)
	return hit, err
}

// job runs a fault's job on a new site, between the two halves of around, and then the next job on that site.
func (s *sweeper) job(f fault, around func() (after func())) error {
	defer watchdog(3*patience, f.String())()
	owner := openSite(s.T, s.driver, f.stream%2 == 0)
	j := newJob(owner.site, f.stream)
	after := around()
	err := j.run(f.kind.run)
	err = errors.Join(err, owner.queue.Wait(owner.ctx))
	// The job's queues go last, when all else of it has been released.
	require.Empty(s, lasting(func() map[string]int {
		return withoutZeros(map[string]int{"queue": objects()["queue"] - s.ours["queue"] - 1})
	}), "%v", f)
	after()

	assert.NoError(s, newJob(owner.site, f.stream).run(f.kind.run), "the job after %v", f)
	assert.NoError(s, errors.Join(owner.queue.Wait(owner.ctx), owner.closeAll()), "%v", f)
	require.Empty(s, lasting(func() map[string]int { return excess(objects(), s.ours) }), "objects left after %v", f)
	return err
}
