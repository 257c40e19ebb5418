package libc

import (
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/gosycl/gosycl/cgo"
)

// stackBytes is twice the usual size. Only the pages that are touched count.
const stackBytes = 16 << 20

type functions struct {
	attrInit, attrSetStack, attrDestroy, create, join, trim cgo.Func
	// start is the threads' entry point.
	start uintptr
}

// bound is nil where the C library is not glibc 2.34 or later. Everything here only saves memory, so it is done without.
var bound = sync.OnceValue(func() *functions {
	c := new(functions)
	_, err := cgo.Open(cgo.Spec{Sonames: []string{"libc.so.6"}, Resident: true},
		cgo.Symbol{Name: "pthread_attr_init", Func: &c.attrInit}, cgo.Symbol{Name: "pthread_attr_setstack", Func: &c.attrSetStack},
		cgo.Symbol{Name: "pthread_attr_destroy", Func: &c.attrDestroy}, cgo.Symbol{Name: "pthread_create", Func: &c.create},
		cgo.Symbol{Name: "pthread_join", Func: &c.join}, cgo.Symbol{Name: "malloc_trim", Func: &c.trim})
	if err != nil {
		return nil
	}
	c.start = purego.NewCallback(func(stack uintptr) uintptr {
		job, _ := jobs.LoadAndDelete(stack)
		job.(func())()
		return 0
	})
	return c
})

// Trim gives the C heap's free pages back to the system. glibc keeps them otherwise: a megabyte for each
// program that Intel's CPU driver has released.
func Trim() {
	if c := bound(); c != nil {
		_, _ = c.trim.Call(0)
	}
}

// jobs holds the function that the thread on each stack is about to run.
var jobs sync.Map

// idle holds the stacks that no thread is on. The last is taken first, so that as few as possible are ever used.
var idle struct {
	sync.Mutex
	stacks [][]byte
}

// OnKnownThread runs f on a new thread that has the pthread_t of an earlier one, and waits for it.
//
// Intel's CPU driver 2025 keeps 30 MB for each pthread_t that has ever built or loaded a program, and a goroutine
// gets to every thread in time. A pthread_t is an address in the thread's stack, so reusing stacks bounds the
// loss by the number of concurrent calls, and leaves neither a thread nor a goroutine behind.
func OnKnownThread(f func()) {
	c, stack := bound(), takeStack()
	if c == nil || stack == nil {
		f()
		return
	}
	defer putStack(stack)
	panicked := make(chan any, 1)
	if !c.run(stack, func() {
		defer func() { panicked <- recover() }()
		f()
	}) {
		f()
	} else if value := <-panicked; value != nil {
		panic(value)
	}
}

// run reports whether a thread could be started.
func (c *functions) run(stack []byte, job func()) bool {
	state := new(struct {
		attr   [8]uint64 // a pthread_attr_t has 56 bytes
		thread uintptr
	})
	var pinner runtime.Pinner
	pinner.Pin(state)
	defer pinner.Unpin()
	attr, base := uintptr(unsafe.Pointer(&state.attr)), uintptr(unsafe.Pointer(&stack[0]))
	succeeds := func(f *cgo.Func, args ...uintptr) bool {
		status, err := f.Call(args...)
		return err == nil && int32(status) == 0
	}
	jobs.Store(base, job)
	defer jobs.Delete(base)
	defer succeeds(&c.attrDestroy, attr)
	if !succeeds(&c.attrInit, attr) || !succeeds(&c.attrSetStack, attr, base, stackBytes) ||
		!succeeds(&c.create, uintptr(unsafe.Pointer(&state.thread)), attr, c.start, base) {
		return false
	}
	succeeds(&c.join, state.thread, 0)
	return true
}

func takeStack() []byte {
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.stacks) - 1; last >= 0 {
		stack := idle.stacks[last]
		idle.stacks = idle.stacks[:last]
		return stack
	}
	stack, err := unix.Mmap(-1, 0, stackBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_STACK|unix.MAP_NORESERVE)
	if err != nil {
		return nil
	}
	_ = unix.Mprotect(stack[:os.Getpagesize()], unix.PROT_NONE) // a guard against overflow
	return stack
}

func putStack(stack []byte) {
	idle.Lock()
	defer idle.Unlock()
	idle.stacks = append(idle.stacks, stack)
}
