package cgo

import (
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	lastSignal = 31 // real-time signals belong to libc and to whoever asks for them
	sigIgn     = 1
	saOnStack  = 0x08000000
)

// action is the kernel's struct sigaction.
type action struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

// altStack is the kernel's stack_t.
type altStack struct{ base, flags, size uintptr }

// guard holds the handlers from before the first of the guarded calls that are running now. A later one
// must not take its own snapshot, which could hold what an earlier one is about to undo.
var guard struct {
	sync.Mutex
	running int
	before  [lastSignal + 1]action
}

// GuardSignals runs f, which loads or initialises a driver, and then undoes what the driver did to the
// process's signal handlers. PoCL, through LLVM, replaces 15 of them: Go then dies of simultaneous nil
// dereferences, and os/signal loses signals.
//
// Two handlers stay, because their drivers need them and they pass on what is not theirs: any for SIGFPE
// (PoCL survives a kernel's division by zero with it), and Intel's GPU driver's for SIGSEGV (it migrates
// shared memory). They are given SA_ONSTACK, without which Go cannot handle what they pass on.
func GuardSignals(f func()) {
	// LLVM also replaces the calling thread's signal stack.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var stack altStack
	sigaltstack(nil, &stack)
	defer sigaltstack(&stack, nil)

	guard.Lock()
	if guard.running++; guard.running == 1 {
		for sig := unix.Signal(1); sig <= lastSignal; sig++ {
			sigaction(sig, nil, &guard.before[sig])
		}
	}
	guard.Unlock()
	defer restoreSignals()
	f()
}

func restoreSignals() {
	guard.Lock()
	defer guard.Unlock()
	guard.running--
	goHandler := guard.before[unix.SIGURG].handler
	for sig := unix.Signal(1); sig <= lastSignal; sig++ {
		var now action
		sigaction(sig, nil, &now)
		switch {
		case now.handler <= sigIgn || now.handler == goHandler:
			// Not a driver's: os/signal may have been called meanwhile.
		case now == guard.before[sig] && now.flags&saOnStack != 0:
		case now.handler == guard.before[sig].handler || driverNeeds(sig, now.handler):
			now.flags |= saOnStack
			sigaction(sig, &now, nil)
		default:
			sigaction(sig, &guard.before[sig], nil)
		}
	}
}

func driverNeeds(sig unix.Signal, handler uintptr) bool {
	file := filepath.Base(libraryAt(handler))
	switch sig {
	case unix.SIGFPE:
		return !strings.HasPrefix(file, "libLLVM") // LLVM's own only prints a stack and dies
	case unix.SIGSEGV:
		return strings.HasPrefix(file, "libze_intel_gpu") || strings.HasPrefix(file, "libigdrcl")
	}
	return false
}

// sigaction and sigaltstack fail only on arguments that are never passed here.

func sigaction(sig unix.Signal, set, old *action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), 8, 0, 0)
}

func sigaltstack(set, old *altStack) {
	_, _, _ = unix.RawSyscall(unix.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), 0)
}
