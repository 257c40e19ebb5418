// Package testenv is what the tests of every package share: leak checks, the rule for missing drivers,
// and C fixtures.
package testenv

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gosycl/gosycl/internal/own"
)

var forgottenOnPurpose atomic.Int64

// Main runs a package's tests, then each of teardown, and fails the run if a native object or a goroutine
// is left, or if the garbage collector had to close something. The tests get an empty disk cache of their own.
func Main(m *testing.M, teardown ...func()) {
	removeCache := privateCache()
	code := m.Run()
	for _, f := range teardown {
		f()
	}
	removeCache()
	if code == 0 {
		if err := leaks(); err != nil {
			fmt.Fprintln(os.Stderr, "leak:", err)
			code = 1
		}
	}
	os.Exit(code)
}

func leaks() error {
	if !settles(func() bool { return len(own.Live()) == 0 }) {
		return fmt.Errorf("native objects are still alive: %v", own.Live())
	}
	if n := own.Forgotten() - int(forgottenOnPurpose.Load()); n != 0 {
		return fmt.Errorf("%d objects were never closed", n)
	}
	return goleak.Find()
}

// settles waits for ok: objects go only once the device has finished with them.
func settles(ok func() bool) bool {
	for deadline := time.Now().Add(20 * time.Second); !ok(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// RequireLive waits until the live native objects are those of want, by kind.
func RequireLive(t testing.TB, want map[string]int) {
	t.Helper()
	if !settles(func() bool { return maps.Equal(own.Live(), want) }) {
		require.Equal(t, want, own.Live(), "live native objects")
	}
}

// Forgets checks that the garbage collector closes exactly n objects that f leaves open, and with them all that f made.
func Forgets(t testing.TB, n int, f func()) {
	t.Helper()
	RequireLive(t, nil)
	before := own.Forgotten()
	forgottenOnPurpose.Add(int64(n))
	f()
	settles(func() bool { runtime.GC(); return len(own.Live()) == 0 })
	require.Empty(t, own.Live())
	require.Equal(t, n, own.Forgotten()-before)
}
