package worker

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socketFD is the worker's end of the connection. The standard streams are left to the compiler.
const socketFD = 3

// serve answers requests until the parent goes. It never returns.
func (j *Job[Q, R]) serve(handle func(Q) (R, error)) {
	if _, err := unix.GetsockoptInt(socketFD, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
		quit(fmt.Errorf("only gosycl itself can start a worker: %w", err))
	}
	runtime.LockOSThread() // libsycl-jit 2025 keeps 180 MB for each thread that has compiled
	unix.CloseOnExec(socketFD)
	closeInherited()
	makeExpendable()
	_ = os.WriteFile("/proc/self/comm", []byte("gosycl-"+j.name), 0) // or top would show "exe"
	go followParent(os.Getppid())

	socket := os.NewFile(socketFD, "parent")
	in, out := gob.NewDecoder(socket), gob.NewEncoder(socket)
	_, err := io.WriteString(socket, j.greeting)
	for err == nil {
		var q request[Q]
		if err = in.Decode(&q); err == nil {
			value, failed := handle(q.Value)
			err = out.Encode(reply[R]{value, newFailure(failed)})
		}
	}
	quit(err)
}

// quit skips the exit handlers of C libraries and of Go's test and race modes.
func quit(why error) {
	fmt.Fprintln(os.Stderr, "gosycl worker:", why)
	unix.Exit(1)
}

// followParent ends the worker, and what it has started, when the parent has gone. Pdeathsig would do so
// when the thread that started the worker ends.
func followParent(parent int) {
	// The socket closes with the parent, unless C code there has forked without exec.
	socket := []unix.PollFd{{Fd: socketFD, Events: unix.POLLRDHUP}}
	for os.Getppid() == parent {
		if n, _ := unix.Poll(socket, 1000); n > 0 {
			break
		}
	}
	_ = unix.Kill(-os.Getpid(), unix.SIGKILL)
	unix.Exit(1) // reached behind a wrapper script, which leads the group instead
}

// closeInherited closes what the parent held without close-on-exec, such as a listening socket from
// systemd. All that Go has opened in this process has the flag.
func closeInherited() {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && fd > socketFD && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

// makeExpendable makes a crash quick and quiet. The worker can serve without any of these steps.
func makeExpendable() {
	// Unlike 0, a limit of 1 also stops the dumps that the kernel pipes to a program.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1})
	// If memory runs out, the kernel is to take the worker and leave the service.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// Go's handlers would hide the signal, and bury the compiler's last words under a traceback.
	var byDefault [4]uint64 // a struct sigaction with SIG_DFL
	for _, sig := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT, unix.SIGTRAP} {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	}
}
