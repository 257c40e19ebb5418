package sycltest_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/sycl/sycltest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// recorder stands in for a test that is meant to fail.
type recorder struct {
	testing.TB
	cleanup func()
	failure string
}

func (r *recorder) Cleanup(f func())  { r.cleanup = f }
func (r *recorder) Error(args ...any) { r.failure = fmt.Sprint(args...) }

func failureOf(t testing.TB, test func()) string {
	r := &recorder{TB: t}
	sycltest.NoLeaks(r)
	test()
	r.cleanup()
	return r.failure
}

func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d\n", file, line+1)
}

const source = `kernel void one(global int *x) { x[0] = 1; }`

func TestShowsWhereEachLeakWasMade(t *testing.T) {
	Each(t, func(r Rig) {
		var line string
		failure := failureOf(r, func() {
			for range 3 {
				line = nextLine()
				Keep(sycl.Alloc[int32](r.Device, 4))(r)
			}
			require.NoError(r, Must(r.Device.NewQueue())(r).Close())
			g := graph.New(r.Device)
			g.Launch(r.Kernel(sycl.OpenCLC(source), "one"), sycl.Range(1), graph.Alloc[int32](g, 1))
			Keep(g.Finalize())(r)
		})
		require.Contains(r, failure, "3 × buffer, made by\n")
		require.Contains(r, failure, line)
		for _, kind := range []string{"program", "kernel", "graph"} {
			require.Contains(r, failure, "1 × "+kind+",")
		}
		require.Equal(r, 4, strings.Count(failure, "made by"), failure)
	})
}

func TestCollectedObjectIsALeak(t *testing.T) {
	id := Find(t, "pocl").ID
	failure := failureOf(t, func() { testenv.Forgets(t, 1, func() { Must(sycl.Open(id))(t) }) })
	require.Contains(t, failure, "1 × device, made by\n\tgithub.com/gosycl/gosycl/sycl.Open\n")
}

func TestPassesWhenAllIsClosed(t *testing.T) {
	sycltest.NoLeaks(t)
	Each(t, func(r Rig) {
		k, x := r.Kernel(sycl.OpenCLC(source), "one"), Zeros[int32](r, 1)
		require.Empty(r, failureOf(r, func() {
			require.NoError(r, r.Queue.Launch(k, sycl.Range(1), x))
			require.Equal(r, []int32{1}, Download(r, x))
		}), "what was open before is not this check's")
	})
}

func TestExitCode(t *testing.T) {
	id := Find(t, "pocl").ID
	require.Equal(t, 3, sycltest.Main(func() int { return 3 }))
	require.Equal(t, 0, sycltest.Main(func() int { Must(sycl.Open(id))(t).Close(); return 0 }))
	require.Equal(t, 1, sycltest.Main(func() int { Open(t, id); return 0 }))
}

func ExampleNoLeaks() {
	_ = func(t *testing.T) { // a test
		sycltest.NoLeaks(t)
		dev, err := sycl.Open("")
		if err != nil {
			t.Skip(err)
		}
		defer dev.Close()
	}
}

func ExampleMain() {
	_ = func(m *testing.M) { os.Exit(sycltest.Main(m.Run)) } // TestMain
}
