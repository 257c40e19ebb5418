package core

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSlotsBoundConcurrentCalls(t *testing.T) {
	s, inside, leave := slots{"test", make(chan struct{}, 2)}, make(chan struct{}), make(chan struct{})
	var callers sync.WaitGroup
	for range cap(s.taken) {
		callers.Go(func() {
			assert.NoError(t, s.run(t.Context(), func() error { inside <- struct{}{}; <-leave; return nil }))
		})
		<-inside
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	require.ErrorIs(t, s.run(ctx, func() error { return nil }), context.Canceled)
	close(leave)
	callers.Wait()
	require.ErrorIs(t, s.run(t.Context(), func() error { return errStateful }), errStateful)
}
