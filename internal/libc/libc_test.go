package libc_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/libc"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func ExampleOnKnownThread() {
	libc.OnKnownThread(func() { fmt.Println("the driver builds here") })
	libc.Trim()
	// Output: the driver builds here
}

func TestThreadsAreAsFewAsConcurrentCalls(t *testing.T) {
	testenv.NativeOnly(t)
	var self cgo.Func
	library, err := cgo.Open(cgo.Spec{Sonames: []string{"libc.so.6"}}, cgo.Symbol{Name: "pthread_self", Func: &self})
	require.NoError(t, err)
	defer library.Close()
	var mu sync.Mutex
	seen := map[uintptr]bool{}
	for range 50 {
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				runtime.LockOSThread() // which ends with the goroutine, so that each caller has another
				libc.OnKnownThread(func() {
					id, err := self.Call()
					assert.NoError(t, err)
					runtime.GC()
					mu.Lock()
					defer mu.Unlock()
					seen[id] = true
				})
			})
		}
		callers.Wait()
	}
	assert.LessOrEqual(t, len(seen), 3)
}

func TestPanicReachesTheCaller(t *testing.T) {
	require.PanicsWithValue(t, "failed", func() { libc.OnKnownThread(func() { panic("failed") }) })
}
