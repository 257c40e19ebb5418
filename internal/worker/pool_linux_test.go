package worker_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/worker"
)

func TestOneWorkerAndOneThreadServeEveryJob(t *testing.T) {
	starts := worker.Starts()
	p := newPool(t, worker.Limits{})
	require.Empty(t, own.Live())
	noise := strings.Repeat("\x00\xff\n", 1<<18)
	for range 10 {
		r := do(t, p, "print", noise)
		require.Equal(t, noise, r.Text)
		require.Equal(t, r.Pid, r.Thread)
	}
	require.Equal(t, starts+1, worker.Starts())
	require.Equal(t, map[string]int{"worker": 1}, own.Live())
}

func TestErrorsKeepTheirMeaning(t *testing.T) {
	p := newPool(t, worker.Limits{})
	pid := do(t, p, "", "").Pid
	_, err := p.Do(t.Context(), order{"reject", "error: no"})
	require.Equal(t, &buildlog.Error{Compiler: "probe", Log: "error: no"}, err)
	require.Equal(t, pid, do(t, p, "", "").Pid)

	_, err = p.Do(t.Context(), order{Verb: "missing"})
	require.ErrorIs(t, err, cgo.ErrUnavailable)
	require.NotErrorIs(t, err, errors.ErrUnsupported)
	require.EqualError(t, err, "libprobe is unavailable")
	requireReaped(t, pid)
	_, err = p.Do(t.Context(), order{Verb: "unsupported"})
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestCrash(t *testing.T) {
	p := newPool(t, worker.Limits{})
	_, err := p.Do(t.Context(), order{"abort", strings.Repeat("chatter\n", 1e5) + "assertion failed"})
	require.ErrorIs(t, err, worker.ErrCrashed)
	require.Regexp(t, `(?s)^probe: the compiler crashed: signal: aborted; .*assertion failed$`, err.Error())
	require.Less(t, len(err.Error()), 3000)

	do(t, p, "", "")
	_, err = p.Do(t.Context(), order{Verb: "exit"})
	require.EqualError(t, err, "probe: the compiler crashed: exit status 0")
	do(t, p, "", "")
}

func TestAJobIsNotBlamedForAnEarlierDeath(t *testing.T) {
	p := newPool(t, worker.Limits{})
	do(t, p, "doom", "")
	for range 5 {
		require.NoError(t, unix.Kill(do(t, p, "", "").Pid, unix.SIGKILL))
	}
	testenv.RequireLive(t, nil)
	do(t, p, "", "")
}

func TestStoppingAJob(t *testing.T) {
	for name, want := range map[string]error{"cancel": context.Canceled, "close": own.ErrClosed, "kill": worker.ErrCrashed} {
		t.Run(name, func(t *testing.T) {
			p := newPool(t, worker.Limits{Workers: 1})
			file := filepath.Join(t.TempDir(), "pids")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result := make(chan error)
			go func() {
				_, err := p.Do(ctx, order{"hang", file})
				result <- err
			}()
			pids := hanging(t, file)

			short, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
			defer stop()
			_, err := p.Do(short, order{})
			require.ErrorIs(t, err, context.DeadlineExceeded, "a job that waits for a worker")

			switch name {
			case "cancel":
				cancel()
			case "close":
				require.NoError(t, p.Close())
				requireReaped(t, pids[0])
			case "kill":
				require.NoError(t, unix.Kill(pids[0], unix.SIGKILL))
			}
			require.ErrorIs(t, <-result, want)
			requireReaped(t, pids[0])
			requireDead(t, pids[1])
			if _, err = p.Do(t.Context(), order{}); name == "close" {
				require.ErrorIs(t, err, own.ErrClosed)
			} else {
				require.NoError(t, err)
			}
		})
	}
}

func TestTimeLimit(t *testing.T) {
	p := newPool(t, worker.Limits{Time: 200 * time.Millisecond})
	_, err := p.Do(t.Context(), order{"hang", os.DevNull})
	require.ErrorIs(t, err, worker.ErrTimeout)
	require.EqualError(t, err, "probe: the compiler did not finish within 200ms")
	require.Empty(t, own.Live())
}

func TestMemoryLimits(t *testing.T) {
	p := newPool(t, worker.Limits{Memory: 400 << 20, IdleMemory: 60 << 20})
	_, err := p.Do(t.Context(), order{"grow", "2000"})
	require.ErrorIs(t, err, worker.ErrOutOfMemory)
	pid := do(t, p, "", "").Pid
	require.Equal(t, pid, do(t, p, "grow", "61").Pid)
	requireReaped(t, pid)
}

func TestNothingStaysAfterTheIdleTime(t *testing.T) {
	p := newPool(t, worker.Limits{IdleTime: 20 * time.Millisecond})
	do(t, p, "", "")
	testenv.RequireLive(t, nil)
	descriptors, goroutines := testenv.Descriptors(t), goleak.IgnoreCurrent()
	for range 5 {
		pid := do(t, p, "", "").Pid
		testenv.RequireLive(t, nil)
		requireReaped(t, pid)
	}
	goleak.VerifyNone(t, goroutines)
	// Either count may include a descriptor that something else holds for a moment. A leak would add five.
	require.InDelta(t, descriptors, testenv.Descriptors(t), 2)
}

func TestUnload(t *testing.T) {
	p := newPool(t, worker.Limits{})
	pid := do(t, p, "", "").Pid
	p.Unload()
	requireReaped(t, pid)
	do(t, p, "", "")
}

func TestConcurrentJobsAreBoundedAndKeptApart(t *testing.T) {
	for _, unload := range []bool{false, true} {
		starts := worker.Starts()
		p := newPool(t, worker.Limits{Workers: 3})
		var wg sync.WaitGroup
		for i := range 16 {
			wg.Go(func() {
				for j := range 20 {
					text := fmt.Sprint(i, j)
					r, err := p.Do(t.Context(), order{"print", text})
					assert.NoError(t, err)
					assert.Equal(t, text, r.Text)
					if unload && i == j {
						p.Unload()
					}
				}
			})
		}
		wg.Wait()
		if !unload {
			require.LessOrEqual(t, worker.Starts()-starts, 3)
		}
	}
}

func TestJobsSeeThePresentDirectoryAndEnvironment(t *testing.T) {
	p := newPool(t, worker.Limits{})
	for _, value := range []string{"one", "two"} {
		t.Setenv("PROBE", value)
		require.Equal(t, value, do(t, p, "getenv", "PROBE").Text)
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("below", 0o700))
	do(t, p, "", "")
	require.NoError(t, unix.Chdir("below"))
	require.Equal(t, "below", filepath.Base(do(t, p, "getwd", "").Text))
	require.Equal(t, map[string]int{"worker": 1}, own.Live())
}

func TestWorkerIsIsolated(t *testing.T) {
	var pipe [2]int
	require.NoError(t, unix.Pipe2(pipe[:], unix.O_NONBLOCK)) // without close-on-exec
	defer unix.Close(pipe[0])
	pid := do(t, newPool(t, worker.Limits{}), "", "").Pid
	require.NoError(t, unix.Close(pipe[1]))
	n, err := unix.Read(pipe[0], make([]byte, 1))
	require.NoError(t, err, "the worker holds the pipe open")
	require.Zero(t, n)

	session, err := unix.Getsid(pid)
	require.NoError(t, err)
	require.Equal(t, pid, session)
	require.Regexp(t, `Max core file size +[01] `, proc(pid, "limits"))
	require.Equal(t, "1000\n", proc(pid, "oom_score_adj"))
}

func TestWorkerOutlivesTheThreadThatStartedIt(t *testing.T) {
	p := newPool(t, worker.Limits{})
	started := make(chan [2]int)
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine
		r, err := p.Do(t.Context(), order{})
		assert.NoError(t, err)
		started <- [2]int{r.Pid, unix.Gettid()}
	}()
	ids := <-started
	if ids[1] != os.Getpid() { // Go parks the main thread instead
		requireDead(t, ids[1])
	}
	require.Equal(t, ids[0], do(t, p, "", "").Pid)
}
