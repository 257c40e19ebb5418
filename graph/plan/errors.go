package plan

import (
	"errors"
	"fmt"
)

// The causes of an Error, for errors.Is.
var (
	ErrInvalid        = errors.New("invalid input")
	ErrCycle          = errors.New("dependency cycle")
	ErrUseAfterFree   = errors.New("use is not ordered before the free")
	ErrUseBeforeAlloc = errors.New("use is not ordered after the alloc")
	ErrTooLarge       = errors.New("larger than the device's largest allocation")
	ErrOverflow       = errors.New("sizes overflow")
)

// Error says why a graph has no plan, and where.
type Error struct {
	// Node is the node at fault: the last added of a cycle, the use that is out of order or, for a size, the
	// allocation's alloc node, failing that its first use, failing that its free node. It may be None.
	Node int
	// Allocation is an index into Graph.Allocations, or None.
	Allocation int
	// Cycle, for ErrCycle, starts with Node. Each of its nodes has an edge to the next, and the last to Node.
	Cycle []int
	// Err is the cause. Its text has no index, so that callers can put their own names before it.
	Err error
}

func (e *Error) Error() string {
	text := "plan: "
	if e.Node != None {
		text += fmt.Sprintf("node %d: ", e.Node)
	}
	if e.Allocation != None {
		text += fmt.Sprintf("allocation %d: ", e.Allocation)
	}
	return text + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
