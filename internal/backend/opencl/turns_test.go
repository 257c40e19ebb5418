package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl"
)

func TestWhichDriversNeedTurns(t *testing.T) {
	for version, want := range map[string]bool{"3.1+debian": false, "4.0": true, "5.0+debian": true, "6.0": false, "45.0": false} {
		assert.Equal(t, want, needsTurns(&backend.Info{Platform: pocl, Type: backend.CPU, DriverVersion: version}), version)
	}
	assert.False(t, needsTurns(&backend.Info{Platform: "Intel(R) OpenCL", Type: backend.CPU, DriverVersion: "5.0"}))
}

// Any PoCL shows the order. That it keeps those two versions alive shows in sycl's TestRequestsNeverSeeEachOther.
func TestLaunchesWithOtherRangesTakeTurns(t *testing.T) {
	devices, err := Devices()
	i := slices.IndexFunc(devices, func(d backend.Device) bool { return d.(*device).info.Platform == pocl })
	if i < 0 {
		testenv.Missing(t, "pocl", err)
	}
	d := *devices[i].(*device)
	d.turns = new(turns)
	keep := func(it interface{ Close() error }, err error) {
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, it.Close()) })
	}
	var source strings.Builder
	for i := range mostTurns {
		fmt.Fprintf(&source, "kernel void k%d(void) {}\n", i)
	}
	// Each queue is of another opening of the device.
	var queues [4]*queue
	var programs [4]backend.Program
	for i := range queues {
		c, err := d.Open()
		keep(c, err)
		programs[i], err = c.Build(backend.Source{Language: backend.OpenCLC, Code: []byte(source.String())})
		keep(programs[i], err)
		q, err := c.NewQueue(backend.QueueOptions{})
		keep(q, err)
		queues[i] = q.(*queue)
	}
	launch := func(on, number, width int, after ...backend.Event) backend.Event {
		k, err := programs[on].NewKernel(fmt.Sprint("k", number))
		keep(k, err)
		e, err := queues[on].Launch(k, backend.Range{Dims: 1, Global: [3]int{width, 1, 1}, Local: [3]int{1, 1, 1}}, backend.Sync{After: after, Signal: true})
		keep(e, err)
		return e
	}
	ends := func(e backend.Event) {
		t.Helper()
		require.Eventually(t, func() bool { done, err := e.Poll(); return done && err == nil }, time.Minute, time.Millisecond)
	}

	gate, err := d.api.CreateUserEvent(queues[0].clContext.handle)
	require.NoError(t, err)
	launch(0, 0, 8, &event{d.api, gate})
	ends(launch(1, 0, 8))
	ends(launch(1, 1, 16))
	wider := launch(1, 0, 16)
	launch(0, 0, 32)
	behindBoth := launch(2, 0, 32)
	ends(launch(3, 1, 16))
	for _, e := range []backend.Event{wider, behindBoth} {
		status, err := d.api.EventStatus(e.(*event).handle)
		assert.NoError(t, err)
		assert.Greater(t, status, ocl.Code(ocl.Running))
	}
	require.NoError(t, errors.Join(d.api.SetUserEventStatus(gate, int32(ocl.Complete)), d.api.ReleaseEvent(gate)))
	ends(behindBoth)

	for number := range mostTurns/len(queues) + 2 {
		for on := range queues {
			ends(launch(on, number, 1))
		}
	}
	assert.LessOrEqual(t, len(d.turns.latest), mostTurns)
}
