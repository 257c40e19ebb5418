//go:build unix

package testenv

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// RequireSignalsWork checks that simultaneous nil dereferences recover and that os/signal gets SIGTERM and SIGUSR1.
func RequireSignalsWork(t testing.TB) {
	t.Helper()
	const goroutines, faults = 8, 500
	var recovered atomic.Int64
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range faults {
				dereference(nil, &recovered)
			}
		})
	}
	wg.Wait()
	require.EqualValues(t, goroutines*faults, recovered.Load())

	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1} {
		got := make(chan os.Signal, 1)
		signal.Notify(got, sig)
		require.NoError(t, syscall.Kill(os.Getpid(), sig))
		select {
		case <-got:
		case <-time.After(20 * time.Second):
			t.Fatalf("%v was lost", sig)
		}
		signal.Stop(got)
	}
}

//go:noinline
func dereference(p *int, recovered *atomic.Int64) {
	defer func() {
		if recover() != nil {
			recovered.Add(1)
		}
	}()
	*p++
}
