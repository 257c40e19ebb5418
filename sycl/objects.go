package sycl

import "github.com/gosycl/gosycl/internal/own"

// ObjectCounts tell whether a program leaks.
type ObjectCounts struct {
	// Live is the number of native objects that have not been freed, by kind, such as "buffer" or "event".
	// Kinds with none are left out. An object that is closed stays until the device has finished with it.
	Live map[string]int
	// Forgotten is the number of objects that were never closed, and that the garbage collector released.
	Forgotten int
}

// Objects returns the counts for the whole process.
func Objects() ObjectCounts { return ObjectCounts{own.Live(), own.Forgotten()} }
