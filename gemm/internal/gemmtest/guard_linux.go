package gemmtest

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const sparseMemory = true

// guarded returns at least n elements between two stretches of memory that fault when touched. Only the pages
// that are used take up room.
func guarded[T Float](t testing.TB, n int) []T {
	const guard = 1 << 20
	size := (n*sizeOf[T]()/guard + 1) * guard
	all, err := unix.Mmap(-1, 0, guard+size+guard, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(all)) })
	require.NoError(t, unix.Mprotect(all[guard:guard+size], unix.PROT_READ|unix.PROT_WRITE))
	_ = unix.Madvise(all, unix.MADV_NOHUGEPAGE) // fails only where there are no huge pages
	return unsafe.Slice((*T)(unsafe.Pointer(&all[guard])), size/sizeOf[T]())
}
