package code

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

const pageBytes = 4096

const frameBytes = kernel.FrameBytes //nolint:unused // the assembly reads it

// Call runs a kernel, unless its ticket is void. For one that is not Whole, args must be those of a kernel.Args.
//
//go:noescape
func Call(ticket Ticket, a, b, c unsafe.Pointer, args *kernel.Terms) (ran bool)

// Call jumps to one of these, which are declared so that the garbage collector knows their arguments.

func noScratch(ticket Ticket, a, b, c unsafe.Pointer, args *kernel.Terms) (ran bool)   //nolint:unused // see above
func someScratch(ticket Ticket, a, b, c unsafe.Pointer, args *kernel.Terms) (ran bool) //nolint:unused // see above
func allScratch(ticket Ticket, a, b, c unsafe.Pointer, args *kernel.Terms) (ran bool)  //nolint:unused // see above

func reserve(bytes int) ([]byte, error) {
	return unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
}

func makeExecutable(pages []byte) error { return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC) }

// unmap cannot fail on a whole mapping.
func unmap(mapping []byte) { _ = unix.Munmap(mapping) }

// preferHugePages is only advice. The first page is taken now: that can last milliseconds, and a system call,
// unlike a page fault, does not hold up the garbage collector.
func preferHugePages(memory []byte) {
	if unix.Madvise(memory, unix.MADV_HUGEPAGE) == nil {
		_ = unix.Madvise(memory[:pageBytes], unix.MADV_POPULATE_WRITE)
	}
}
