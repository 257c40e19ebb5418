package own_test

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestParentGoesWithItsLastChild(t *testing.T) {
	var freed []string
	var parent, child own.Object
	failure := errors.New("driver refused")
	parent.Init(own.Device, nil, func() error { freed = append(freed, "parent"); return failure })
	child.Init(own.Queue, &parent, func() error { freed = append(freed, "child"); return nil })

	require.NoError(t, parent.Release())
	assert.Equal(t, map[string]int{"device": 1, "queue": 1}, own.Live())
	require.ErrorIs(t, child.Release(), failure)
	assert.Equal(t, []string{"child", "parent"}, freed)
	assert.False(t, parent.TryRetain())
}

func TestGateDefersFreeing(t *testing.T) {
	var o own.Object
	var later func() error
	o.Init(own.Buffer, nil, func() error { return nil })
	o.Gate(func(free func() error) error { later = free; return nil })

	require.NoError(t, o.Release())
	assert.Equal(t, map[string]int{"buffer": 1}, own.Live())
	require.NoError(t, later())
	assert.Empty(t, own.Live())
}

func TestCloseRacesWithUse(t *testing.T) {
	for range 200 {
		var o own.Object
		var frees atomic.Int32
		o.Init(own.Buffer, nil, func() error { frees.Add(1); return nil })
		h := own.NewHandle(&o)
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				if h.Acquire() == nil {
					assert.Zero(t, frees.Load())
					h.Done()
				}
				assert.NoError(t, h.Close())
			})
		}
		wg.Wait()
		require.EqualValues(t, 1, frees.Load())
		require.ErrorIs(t, h.Acquire(), own.ErrClosed)
	}
}

func TestForgottenHandleIsReleasedAndCounted(t *testing.T) {
	testenv.Forgets(t, 1, func() {
		o := new(own.Object)
		o.Init(own.Buffer, nil, func() error { return nil })
		runtime.KeepAlive(own.NewHandle(o))
	})
}
