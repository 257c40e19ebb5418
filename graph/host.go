package graph

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/gosycl/gosycl/internal/core"
)

// Use says that a host function touches some memory.
type Use struct {
	memory any
	mode   mode
}

// Reads says that a host function reads a slice, or a buffer through [sycl.Buffer.Access].
func Reads(sliceOrBuffer any) Use { return Use{sliceOrBuffer, reads} }

// Writes says that a host function writes a slice or a buffer, and may read it.
func Writes(sliceOrBuffer any) Use { return Use{sliceOrBuffer, writes} }

type hostCall struct {
	f        func() error
	accesses []access
	// uses keeps the slices, so that no others get their addresses.
	uses []Use
}

// Host adds a function that each run calls on a goroutine. With no uses, it is ordered as a barrier is. With
// some, it is ordered by those alone.
//
// An error or a panic of f comes back from the queue's Wait, and the rest of the run still happens. The queue
// waits for f, so f must not use that queue or the executable.
func (g *Graph) Host(f func() error, uses ...Use) Node {
	call, err := g.newHostCall(f, uses)
	g.mu.Lock()
	defer g.mu.Unlock()
	if err != nil {
		return g.refuse(kindHost, err)
	}
	return g.order.place(g.add(node{kind: kindHost, host: call}), len(uses) == 0)
}

func (g *Graph) newHostCall(f func() error, uses []Use) (*hostCall, error) {
	if f == nil {
		return nil, errors.New("the function is nil")
	}
	call := &hostCall{f: f}
	for i, use := range uses {
		if slice := reflect.ValueOf(use.memory); slice.Kind() == reflect.Slice {
			call.accesses, call.uses = append(call.accesses, access{core.HostExtent(slice), use.mode, false}), append(call.uses, use)
			continue
		}
		v, err := g.view(use.memory)
		if err == nil {
			if v.Planned() {
				err = v.OutsideGraph()
			}
			v.Drop()
		}
		if err != nil {
			return nil, fmt.Errorf("use %d: %w", i, err)
		}
		call.accesses = append(call.accesses, accessTo(v, use.mode))
	}
	return call, nil
}
