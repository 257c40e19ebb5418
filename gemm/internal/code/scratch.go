package code

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// ScratchBytes is the size of a Scratch. Only the part that is used becomes resident.
const ScratchBytes = 2 * hugePage

const hugePage = 2 << 20

// Scratch is memory for packed operands, outside Go's heap. It is in huge pages where the system allows, so
// that a block spreads evenly over the sets of the second-level cache.
type Scratch struct {
	Start unsafe.Pointer
	// Holds is for a user to say what it has left in the memory. It is zero at first.
	Holds   [4]uintptr
	mapping []byte
	era     int64
}

var (
	// idle has a place for each thread, which gets back the memory that its cache holds.
	idle [256]struct {
		atomic.Pointer[Scratch]
		_ [56]byte
	}
	mapped atomic.Int64
	// era counts the calls of ReleaseScratch. What was taken in an earlier one is not kept.
	era atomic.Int64
)

func places() int { return min(runtime.GOMAXPROCS(0), len(idle)) }

// TakeScratch returns memory that anyone may have used: that last returned to place, if it is there.
func TakeScratch(place int) (*Scratch, error) {
	if s := idle[place].Swap(nil); s != nil {
		return s, nil
	}
	for i := range places() {
		if idle[i].Load() == nil {
			continue
		}
		if s := idle[i].Swap(nil); s != nil {
			return s, nil
		}
	}
	mapping, err := reserve(ScratchBytes + hugePage)
	if err != nil {
		return nil, fmt.Errorf("map scratch memory: %w", err)
	}
	aligned := mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugePage:][:ScratchBytes]
	preferHugePages(aligned)
	mapped.Add(1)
	return &Scratch{Start: unsafe.Pointer(&aligned[0]), mapping: mapping, era: era.Load()}, nil
}

// Return gives the memory back. As many are kept as threads can run at once.
func (s *Scratch) Return(place int) {
	if !idle[place].CompareAndSwap(nil, s) {
		n := places()
		for place = 0; place < n && !idle[place].CompareAndSwap(nil, s); {
			place++
		}
		if place == n {
			s.free()
			return
		}
	}
	if s.era != era.Load() {
		idle[place].Swap(nil).free()
	}
}

func (s *Scratch) free() {
	if s != nil {
		unmap(s.mapping)
		mapped.Add(-1)
	}
}

// ReleaseScratch unmaps the idle memory, and what is in use as it comes back.
func ReleaseScratch() {
	era.Add(1)
	for i := range idle {
		idle[i].Swap(nil).free()
	}
}

// ScratchSize returns the bytes of scratch memory that are mapped.
func ScratchSize() int { return int(mapped.Load()) * ScratchBytes }
