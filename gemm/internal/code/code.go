// Package code owns the generated kernels: it places them in memory that is never writable and executable at
// once, bounds that memory, and takes it away safely while other goroutines are multiplying.
//
// A caller holds a Ticket, not an address, and takes no lock. Call checks the ticket and enters the kernel in
// assembly, where the runtime cannot stop the goroutine. Release voids all tickets and then has the world stopped
// for an instant: once that has happened nobody is inside a kernel, and nobody can enter one.
package code

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// Limit is the most bytes of code. A table that reaches it is released and fills again.
const Limit = 32 << 20

// StackScratch is the most scratch memory that a kernel can have. It is on the goroutine's stack, where it
// costs nothing to get.
const StackScratch = 32 << 10

// A ticket's low bits, which are free because kernels start on cache lines, say how much scratch memory the
// kernel needs, so that it grows the stack no more than that.
const (
	needsSome, someBytes = 1, 8 << 10
	needsAll             = 2
)

// Ticket stands for a kernel until the next Release. The zero Ticket is void.
type Ticket uint64

// Call reads these: a ticket is good if it lies within Limit above firstTicket, and is then an offset from base.
var (
	firstTicket uint64  = Limit
	base        uintptr //nolint:unused // the assembly reads it
)

var table struct {
	sync.Mutex
	memory  []byte
	used    int
	tickets map[kernel.Spec]Ticket
	buffer  []byte
	// spent is the time that the kernels took to make.
	spent time.Duration
}

// Find returns the ticket of a kernel, which it generates if the table lacks it.
func Find(spec *kernel.Spec) (Ticket, error) {
	table.Lock()
	defer table.Unlock()
	if ticket, ok := table.tickets[*spec]; ok {
		return ticket, nil
	}
	defer func(start time.Time) { table.spent += time.Since(start) }(time.Now())
	// A page cannot be written once it runs, so each kernel has its own. Starting them at different offsets
	// spreads them over the sets of the instruction cache.
	table.buffer = kernel.Generate(table.buffer[:0], *spec)
	size := (len(table.buffer) + pageBytes - 1) &^ (pageBytes - 1)
	start := len(table.tickets) * 7 % ((size-len(table.buffer))/64 + 1) * 64

	if table.used+size > Limit {
		release()
	}
	if table.memory == nil {
		memory, err := reserve(Limit)
		if err != nil {
			return 0, fmt.Errorf("map memory for generated code: %w", err)
		}
		table.memory, table.tickets = memory, map[kernel.Spec]Ticket{}
		base = uintptr(unsafe.Pointer(&memory[0]))
	}
	pages := table.memory[table.used:][:size]
	copy(pages[start:], table.buffer)
	if err := makeExecutable(pages); err != nil {
		return 0, fmt.Errorf("make generated code executable: %w", err)
	}
	ticket := Ticket(firstTicket) + Ticket(table.used+start)
	switch scratch := spec.ScratchBytes(); {
	case scratch == 0:
	case scratch <= someBytes:
		ticket |= needsSome
	default:
		ticket |= needsAll
	}
	table.tickets[*spec] = ticket
	table.used += size
	return ticket, nil
}

// Release unmaps all code, once the kernels that are running have returned.
func Release() {
	table.Lock()
	defer table.Unlock()
	release()
	table.buffer = nil
}

func release() {
	if table.memory == nil {
		return
	}
	atomic.AddUint64(&firstTicket, Limit)
	stopTheWorld()
	unmap(table.memory)
	table.memory, table.used, table.spent, table.tickets = nil, 0, 0, nil
}

// stopTheWorld returns after every goroutine has been at a safe point. A test holds the runtime to that.
func stopTheWorld() { runtime.ReadMemStats(new(runtime.MemStats)) }

// Size returns the number of kernels, the bytes that they take, and the time that they took to make.
func Size() (kernels, bytes int, spent time.Duration) {
	table.Lock()
	defer table.Unlock()
	return len(table.tickets), table.used, table.spent
}

// Permitted reports whether this process may make memory executable. SELinux, systemd's
// MemoryDenyWriteExecute and PR_SET_MDWE can forbid it.
func Permitted() bool {
	page, err := reserve(pageBytes)
	if err != nil {
		return !errors.Is(err, errors.ErrUnsupported) // a shortage passes, and Find reports it while it lasts
	}
	defer unmap(page)
	return makeExecutable(page) == nil
}
