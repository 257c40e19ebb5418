package graph

import (
	"errors"

	"github.com/gosycl/gosycl/graph/plan"
	"github.com/gosycl/gosycl/internal/core"
)

// The mistakes to test for with [errors.Is]. An error from Finalize or Update names the node.
var (
	ErrCycle        = plan.ErrCycle
	ErrUseAfterFree = errors.New("use after Free")
	ErrDoubleFree   = errors.New("the buffer has been freed already")
	// ErrNotOwned reports a Free of anything but a buffer that [Alloc] returned for that graph.
	ErrNotOwned = errors.New("the graph does not own the buffer")
	// ErrOutsideGraph reports a buffer of [Alloc] on a queue, on the host or in another graph.
	ErrOutsideGraph = core.ErrOutsideGraph
	// ErrRecording reports a call that would wait for a recorded command.
	ErrRecording = core.ErrRecording
)
