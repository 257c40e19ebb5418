package opencl

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestGuardKeepsAFewClosedSubBuffers(t *testing.T) {
	devices, err := Devices()
	i := slices.IndexFunc(devices, func(d backend.Device) bool { return d.(*device).usm == nil })
	if i < 0 {
		testenv.Missing(t, "pocl", err)
	}
	opened, err := devices[i].Open()
	require.NoError(t, err)
	c := opened.(*clContext)
	c.guard.on = true
	step := c.info.ViewAlignment
	q, queueErr := c.NewQueue(backend.QueueOptions{})
	whole, wholeErr := c.Alloc(backend.DeviceMemory, 2*mostRetired*step)
	require.NoError(t, errors.Join(queueErr, wholeErr))
	var writer sync.WaitGroup
	writer.Go(func() {
		for range 100 {
			_, err := q.Fill(backend.Span{Memory: whole, Size: 1}, []byte{7}, backend.Sync{})
			assert.NoError(t, err)
		}
	})
	use := func(i int) backend.Memory {
		part, err := whole.Part(i*step, step)
		require.NoError(t, err)
		require.NoError(t, part.Close())
		return part
	}
	first := use(1)
	longer, err := whole.Part(step, 3*step)
	require.NoError(t, err)
	require.Same(t, first, longer)
	require.Same(t, first, use(1))
	require.Empty(t, whole.(*memory).retired, "a view still has it")
	require.NoError(t, longer.Close())
	for i := 2; i < 2*mostRetired; i++ {
		use(i)
	}
	require.Len(t, whole.(*memory).retired, mostRetired)
	require.NotSame(t, first, use(1))
	writer.Wait()
	require.NoError(t, errors.Join(q.Finish(), whole.Close(), q.Close(), c.Close()))
	require.Empty(t, whole.(*memory).retired)
}

func TestNVIDIAsLinesCountFromTheSource(t *testing.T) {
	require.Equal(t, "<kernel>:3:9: error\n<kernel>:2:1: note\na.h:7:1", withoutPrelude("<kernel>:7:9: error\n<kernel>:2:1: note\na.h:7:1", 4))
}
