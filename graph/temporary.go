package graph

import "github.com/gosycl/gosycl/internal/core"

// Temporary implements core.Planner.
func (r *recorder) Temporary(element *core.Type, n int) (*core.View, error) {
	g := r.graph
	if ref := g.alloc(element, n, false); ref != nil {
		return ref.Acquire()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return nil, g.err
}
