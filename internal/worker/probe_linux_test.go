package worker_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/worker"
)

// The probe is a job that behaves as compilers do at their worst.
var probe = worker.Register("probe", obey)

type order struct{ Verb, Text string }

type report struct {
	Pid, Thread int
	Text        string
}

var (
	hoard  [][]byte
	doomed bool
)

func obey(o order) (r report, err error) {
	r = report{Pid: os.Getpid(), Thread: unix.Gettid(), Text: o.Text}
	if doomed {
		os.Exit(9)
	}
	switch o.Verb {
	case "print":
		fmt.Print(o.Text)
		fmt.Fprint(os.Stderr, o.Text)
	case "abort":
		fmt.Fprint(os.Stderr, o.Text)
		_ = unix.Tgkill(r.Pid, r.Thread, unix.SIGABRT)
	case "exit":
		os.Exit(0)
	case "doom":
		doomed = true
	case "hang": // in a child, as on a linker; both ids go to the named file
		child := exec.Command("sleep", "600")
		if err = child.Start(); err == nil {
			_ = os.WriteFile(o.Text, fmt.Appendln(nil, r.Pid, child.Process.Pid), 0o600)
			err = child.Wait()
		}
	case "grow":
		megabytes, _ := strconv.Atoi(o.Text)
		for range megabytes {
			hoard = append(hoard, bytes.Repeat([]byte{1}, 1<<20))
			time.Sleep(100 * time.Microsecond)
		}
	case "getenv":
		r.Text = os.Getenv(o.Text)
	case "getwd":
		r.Text, err = unix.Getwd()
	case "reject":
		err = fmt.Errorf("wrapped: %w", &buildlog.Error{Compiler: "probe", Log: o.Text})
	case "missing":
		err = fmt.Errorf("libprobe is %w", cgo.ErrUnavailable)
	case "unsupported":
		err = errors.ErrUnsupported
	}
	runtime.Gosched()
	return r, err
}

type pool = worker.Pool[order, report]

func newPool(t *testing.T, limits worker.Limits) *pool {
	p := probe.NewPool(limits)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func do(t *testing.T, p *pool, verb, text string) report {
	t.Helper()
	r, err := p.Do(t.Context(), order{verb, text})
	require.NoError(t, err)
	return r
}

// hanging waits until a "hang" has begun, and returns the ids of the worker and its child.
func hanging(t *testing.T, file string) []int {
	t.Helper()
	pids := make([]int, 2)
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(file)
		_, err := fmt.Sscanf(string(text), "%d %d\n", &pids[0], &pids[1])
		return err == nil
	}, time.Minute, time.Millisecond)
	return pids
}

func proc(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

// requireDead accepts zombies, since a container may have nobody to reap an orphan.
func requireDead(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		require.Eventually(t, func() bool {
			stat := proc(pid, "stat")
			return stat == "" || strings.Contains(stat, ") Z ")
		}, time.Minute, time.Millisecond)
	}
}

func requireReaped(t *testing.T, pid int) {
	t.Helper()
	require.ErrorIs(t, unix.Kill(pid, 0), unix.ESRCH)
}
