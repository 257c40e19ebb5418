package opencl

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestClearKernelZeroesExactlyItsSpan(t *testing.T) {
	devices, err := Devices()
	i := slices.IndexFunc(devices, func(d backend.Device) bool { return d.(*device).usm == nil })
	if i < 0 {
		testenv.Missing(t, "pocl", err)
	}
	opened, err := devices[i].Open()
	require.NoError(t, err)
	c := opened.(*clContext)
	c.clearer.wanted = true
	const size, rest = leastClear + clearElement, 100
	q, queueErr := c.NewQueue(backend.QueueOptions{})
	memory, memoryErr := c.Alloc(backend.DeviceMemory, size+rest)
	require.NoError(t, errors.Join(queueErr, memoryErr))
	defer func() { require.NoError(t, errors.Join(memory.Close(), q.Close(), c.Close())) }()

	all, got := backend.Span{Memory: memory, Size: size + rest}, make([]byte, size+rest)
	for round := range clearsBeforeBuild + 1 {
		_, fillErr := q.Fill(all, []byte{7}, backend.Sync{})
		_, byKernel, clearErr := q.(*queue).clear(backend.Span{Memory: memory, Size: size}, make([]byte, clearElement), backend.Sync{})
		require.NoError(t, errors.Join(fillErr, clearErr))
		require.Equal(t, round == clearsBeforeBuild, byKernel)
		c.clearer.building.Wait()
	}
	_, err = q.Read(got, all, backend.Sync{})
	require.NoError(t, errors.Join(err, q.Finish()))
	require.True(t, bytes.Equal(slices.Concat(make([]byte, size), bytes.Repeat([]byte{7}, rest)), got))
}

func TestNVIDIAsLinesCountFromTheSource(t *testing.T) {
	require.Equal(t, "<kernel>:3:9: error\n<kernel>:2:1: note\na.h:7:1", withoutPrelude("<kernel>:7:9: error\n<kernel>:2:1: note\na.h:7:1", 4))
}
