package backend

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gosycl/gosycl/cgo"
)

// MendFaultHandler follows a call that may have moved shared memory to the device. There, some releases of
// Intel's driver install their SIGSEGV handler again if another has come on top, and without SA_ONSTACK,
// which turns the next nil dereference from a panic into the end of the process.
func MendFaultHandler() {
	const saOnStack, maskSize = 0x08000000, 8
	var action struct{ handler, flags, restorer, mask uint64 }
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGSEGV), 0, uintptr(unsafe.Pointer(&action)), maskSize, 0, 0)
	if action.flags&saOnStack == 0 {
		cgo.GuardSignals(func() {})
	}
}
