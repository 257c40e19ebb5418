package graph_test

import (
	"context"
	_ "embed"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnLevelZero(t *testing.T) { OnLevelZero(t) }

//go:embed testdata/kernels.cl
var kernelsText string

type buffer = sycl.Buffer[uint32]

// rig is a device with the test kernels, and one way of running graphs on it.
type rig struct {
	Rig
	step, mix, late, reverse, ends *sycl.Kernel
	// on is the queue for runs, and replay the option for Finalize.
	on     *sycl.Queue
	replay graph.Option
	native bool
}

func newRig(r Rig) rig {
	program := Keep(r.Device.Build(r.Context(), sycl.OpenCLC(kernelsText)))(r)
	kernel := func(name string) *sycl.Kernel { return Keep(program.Kernel(name))(r) }
	return rig{Rig: r, step: kernel("step_on"), mix: kernel("mix_in"), late: kernel("set_late"), reverse: kernel("reverse"), ends: kernel("ends"), on: r.Queue}
}

// eachDevice is for what does not depend on how graphs are replayed.
func eachDevice(t *testing.T, f func(rig)) { Each(t, func(r Rig) { f(newRig(r)) }) }

// eachWay runs f on each device, with both replays and both kinds of queue.
func eachWay(t *testing.T, f func(rig)) {
	eachDevice(t, func(r rig) {
		for _, way := range []struct {
			name               string
			native, outOfOrder bool
		}{{"prepared", false, false}, {"native", true, false}, {"prepared-out-of-order", false, true}, {"native-out-of-order", true, true}} {
			r.Run(way.name, func(t *testing.T) {
				r := r
				r.T, r.replay, r.native = t, graph.Option{}, way.native
				if way.native {
					r.replay = graph.Native()
				}
				if way.outOfOrder {
					r.on = r.newQueue(sycl.OutOfOrder())
				}
				f(r)
			})
		}
	})
}

func (r rig) newQueue(options ...sycl.QueueOption) *sycl.Queue {
	return Keep(r.Device.NewQueue(options...))(r)
}

func (r rig) newGraph() *graph.Graph { return Keep(graph.New(r.Device), nil)(r) }

func (r rig) finalize(g *graph.Graph) *graph.Exec {
	r.Helper()
	return Keep(g.Finalize(r.replay))(r)
}

// run queues some runs, and does not wait.
func (r rig) run(x *graph.Exec, times int) {
	r.Helper()
	for range times {
		require.NoError(r, x.Run(r.on))
	}
}

func (r rig) read(b *buffer) []uint32 {
	r.Helper()
	return Must(sycl.Download(r.Context(), r.on, b))(r)
}

func (r rig) of(values ...uint32) *buffer { return Upload(r.Rig, values...) }

func (r rig) view(b *buffer, low, high int) *buffer { return Keep(b.View(low, high))(r) }

// gate holds up the host functions that pass it until it is opened. If a call that should not wait for them
// does, the gate gives way and fails the test.
func (r rig) gate() (pass func() error, open func()) {
	ctx, open := context.WithTimeout(r.Context(), 10*time.Second)
	return func() error {
		<-ctx.Done()
		assert.ErrorIs(r, ctx.Err(), context.Canceled, "a call waited for a host function")
		return nil
	}, open
}

// unit is the number of elements at whose multiples a view can be passed to a kernel on any device.
func (r rig) unit() int { return max(1, r.Info.Alignment/4) }

// rounds keeps set_late busy for long enough that later calls overtake it.
const rounds = uint32(3e6)

var one = sycl.Range(1)

func u(n int) uint32 { return uint32(n) }
