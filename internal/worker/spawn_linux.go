package worker

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// spawn starts cmd with a socket as its descriptor 3, and returns the other end.
func spawn(cmd *exec.Cmd) (*os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	err = unix.SetNonblock(pair[0], true) // so that Close interrupts a read
	ours, theirs := os.NewFile(uintptr(pair[0]), "worker"), os.NewFile(uintptr(pair[1]), "parent")
	defer theirs.Close()
	cmd.ExtraFiles = []*os.File{theirs}
	// In a session of its own, the worker gets no Ctrl-C or hang-up that was meant for the service.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return ours, nil
}

// awaitExit waits until the worker has ended, and kills what it has started, such as a linker. It leaves
// the worker unreaped, so that no other process can have the group's number meanwhile.
func awaitExit(pid int) {
	for {
		err := unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
		if err == nil {
			_ = unix.Kill(-pid, unix.SIGKILL)
		}
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// resident returns a process's resident size in bytes, or 0 if it has gone.
func resident(pid int) int64 {
	var size, pages int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * int64(os.Getpagesize())
}
