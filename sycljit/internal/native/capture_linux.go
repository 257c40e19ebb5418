package native

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// captureFile returns what f writes to the path that it is given. The file is in memory, so a compile needs no
// folder to write to, and leaves nothing behind when it is killed.
func captureFile(f func(path string) error) (string, error) {
	fd, err := unix.MemfdCreate("sycl-jit", unix.MFD_CLOEXEC)
	if err != nil {
		return "", os.NewSyscallError("memfd_create", err)
	}
	defer unix.Close(fd)
	path := "/proc/self/fd/" + strconv.Itoa(fd)
	if err := f(path); err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// captureStderr returns what f writes to the standard error of the process.
func captureStderr(f func() error) (string, error) {
	return captureFile(func(path string) error {
		out, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer out.Close()
		saved, err := unix.Dup(unix.Stderr)
		if err != nil {
			return os.NewSyscallError("dup", err)
		}
		defer unix.Close(saved)
		if err := unix.Dup3(int(out.Fd()), unix.Stderr, 0); err != nil {
			return os.NewSyscallError("dup3", err)
		}
		return errors.Join(f(), unix.Dup3(saved, unix.Stderr, 0))
	})
}
