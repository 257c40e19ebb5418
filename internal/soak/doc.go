// Package soak holds the tests that treat the runtime as a service does over months. It has no other code.
//
// TestSoak has 64 goroutines mix every kind of job, checks each result, and requires handles, goroutines, threads,
// descriptors and memory to stay flat after warm-up. TestSweep fails the driver calls of the same jobs one at a time.
//
// By default each takes seconds on each driver. `make soak` passes -soak=10m, which also makes the sweep complete.
// The flag -seed chooses other jobs.
package soak
