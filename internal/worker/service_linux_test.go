package worker_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/worker"
)

// service is a running copy of the program in testdata.
type service struct {
	*exec.Cmd
	in    io.WriteCloser
	out   *bufio.Scanner
	notes string
}

func startService(t *testing.T, command ...string) *service {
	s := &service{Cmd: exec.Command(command[0], command[1:]...), notes: filepath.Join(t.TempDir(), "notes")}
	s.Env = append(os.Environ(), "NOTES="+s.notes)
	s.Stderr = os.Stderr
	s.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := s.StdoutPipe()
	require.NoError(t, err)
	s.out = bufio.NewScanner(out)
	s.in, err = s.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, s.Start())
	t.Cleanup(func() {
		_ = unix.Kill(-s.Process.Pid, unix.SIGKILL)
		_ = s.Wait()
	})
	return s
}

func (s *service) ask(t *testing.T, line string) (pid int) {
	t.Helper()
	fmt.Fprintln(s.in, line)
	require.True(t, s.out.Scan())
	pid, err := strconv.Atoi(s.out.Text())
	require.NoError(t, err)
	return pid
}

func (s *service) requireRanOnce(t *testing.T) {
	t.Helper()
	notes, err := os.ReadFile(s.notes)
	require.NoError(t, err)
	require.Equal(t, "init\nmain\n", string(notes))
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "script")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func TestInAService(t *testing.T) {
	goTool, program := testenv.Tool(t, "go"), filepath.Join(t.TempDir(), "service")
	out, err := exec.Command(goTool, "build", "-o", program, "./testdata/service").CombinedOutput()
	require.NoError(t, err, "%s", out)

	t.Run("go run, and an exit without Close", func(t *testing.T) {
		s := startService(t, goTool, "run", "./testdata/service")
		pid := s.ask(t, "")
		require.NoError(t, s.in.Close())
		requireDead(t, pid)
		s.requireRanOnce(t)
	})
	t.Run("killed in the middle of a job, with a child of its own alive", func(t *testing.T) {
		s := startService(t, program)
		pid, child := s.ask(t, ""), s.ask(t, "child")
		busy := filepath.Join(t.TempDir(), "busy")
		fmt.Fprintln(s.in, busy)
		require.Eventually(t, func() bool { return unix.Access(busy, unix.F_OK) == nil }, time.Minute, time.Millisecond)
		require.NoError(t, s.Process.Kill())
		requireDead(t, pid)
		require.Contains(t, proc(child, "stat"), "(sleep)")
	})
	t.Run("as the worker of a program whose job it lacks", func(t *testing.T) {
		t.Setenv("NOTES", os.DevNull)
		t.Setenv("GOSYCL_WORKER", program)
		_, err := newPool(t, worker.Limits{}).Do(t.Context(), order{})
		require.ErrorContains(t, err, program+" cannot serve as the probe worker")
		require.NotErrorIs(t, err, worker.ErrCrashed)
	})
	t.Run("as the worker of another program", func(t *testing.T) {
		t.Setenv("GOSYCL_WORKER", program)
		pool := worker.Register("pid", func(string) (int, error) { panic("not in this program") }).NewPool(worker.Limits{})
		defer pool.Close()
		pid, err := pool.Do(t.Context(), "")
		require.NoError(t, err)
		require.Equal(t, "gosycl-pid\n", proc(pid, "comm"))

		other := worker.Register("pid", func(string) (struct{ Pid int }, error) { panic("not in this program") }).NewPool(worker.Limits{})
		_, err = other.Do(t.Context(), "")
		require.ErrorContains(t, err, "another release of gosycl")
	})
	t.Run("after the executable has been replaced", func(t *testing.T) {
		s := startService(t, program)
		require.NoError(t, unix.Kill(s.ask(t, ""), unix.SIGKILL))
		require.NoError(t, os.Rename(script(t, "exit 7"), program))
		require.NoError(t, unix.Kill(s.ask(t, ""), unix.SIGKILL))
		require.NoError(t, os.Remove(program))
		s.ask(t, "")
		s.requireRanOnce(t)
	})
}

func TestWrongExecutable(t *testing.T) {
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent"):             "GOSYCL_WORKER: ",
		script(t, "echo unknown command >&2; exit 2"):    "exit status 2; its last output:\nunknown command",
		script(t, "echo gosycl-worker:probe 0 >&3; cat"): "another release of gosycl",
	} {
		t.Setenv("GOSYCL_WORKER", path)
		_, err := newPool(t, worker.Limits{}).Do(t.Context(), order{})
		require.ErrorContains(t, err, want)
	}
}
