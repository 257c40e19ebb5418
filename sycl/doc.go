// Package sycl runs kernels on GPUs and other devices: it finds a device, builds programs at run time, moves
// typed buffers and launches work on queues. It needs no C compiler, and works with CGO_ENABLED=0.
//
// # Ownership
//
// Close is idempotent, never waits for the device, and works in any order. An object keeps alive what it
// needs, and queued work keeps alive the buffers, kernels and Go slices that it uses. Using an object after
// its Close returns [ErrClosed]. One that is never closed is released by the garbage collector and counted
// in [Objects]. Events need no Close.
//
// # Concurrency
//
// Everything is safe for concurrent use, one [Kernel] from many goroutines included. Whatever waits takes a
// context. Cancelling it ends the wait, not the work.
package sycl
