package graph

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/gosycl/gosycl/graph/plan"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
)

var byteType = core.TypeOf(reflect.TypeFor[byte]())

// layout is a graph's order, and its buffers in real memory.
type layout struct {
	*analysis
	// fusion is the graph that is laid out.
	fusion *fusion
	plan   *plan.Plan
	arenas []*core.View
	// views has one view for each run of bytes in an arena that a node uses.
	views map[core.Extent]*core.View
}

// newLayout takes from old, which may be nil, whatever still fits. Runs follow one another, so those of both
// layouts can use one arena.
func newLayout(on *core.Context, c *content, old *layout) (*layout, error) {
	a, err := analyse(c)
	if err != nil {
		return nil, err
	}
	l := &layout{analysis: a, views: map[core.Extent]*core.View{}}
	if old != nil && a.plansLike(old.analysis) {
		l.plan = old.plan
	} else if l.plan, err = plan.New(
		plan.Graph{Nodes: len(a.nodeOf), Edges: a.edges, Allocations: a.allocations},
		plan.Limits{Alignment: int64(on.Info.Alignment), MaxArena: on.Info.MaxAllocation},
	); err != nil {
		return nil, a.explain(c, err)
	}
	if l.plan.Bytes > on.Info.GlobalMemory { // drivers that allocate on first use would say so only in a run
		return nil, fmt.Errorf("graph: its buffers need %d bytes, and the device has %d: %w", l.plan.Bytes, on.Info.GlobalMemory, backend.ErrOutOfDeviceMemory)
	}
	for i, size := range l.plan.Arenas {
		if old != nil && i < len(old.arenas) && int64(old.arenas[i].Size) == size {
			old.arenas[i].Retain()
			l.arenas = append(l.arenas, old.arenas[i])
			continue
		}
		arena, err := on.Alloc(backend.DeviceMemory, byteType, int(size))
		if err != nil {
			l.drop()
			return nil, fmt.Errorf("graph: %w", err)
		}
		l.arenas = append(l.arenas, arena)
	}
	return l, nil
}

// explain puts the names of nodes into an error of the planner.
func (d *dag) explain(c *content, err error) error {
	e, ok := errors.AsType[*plan.Error](err)
	if !ok || e.Node == plan.None {
		return fmt.Errorf("graph: %w", err)
	}
	if len(e.Cycle) == 0 {
		return c.errorAt(d.nodeOf[e.Node], e.Err)
	}
	const longest = 8
	var names []string
	for _, v := range e.Cycle {
		if i := d.nodeOf[v]; i != none && len(names) < longest {
			names = append(names, c.describe(i))
		} else if i != none {
			names = append(names, "...")
			break
		}
	}
	return fmt.Errorf("graph: %w: %s -> %s", e.Err, strings.Join(names, " -> "), names[0])
}

func (l *layout) drop() {
	if l.fusion != nil {
		l.fusion.drop()
	}
	for _, v := range l.views {
		v.Drop()
	}
	for _, arena := range l.arenas {
		arena.Drop()
	}
}

// place returns the real bytes for some of a planned buffer's.
func (l *layout) place(e core.Extent) *core.View {
	at := l.plan.Places[l.indexOf[e.Memory]]
	arena, offset := l.arenas[at.Arena], int(at.Offset)+e.Low
	key := core.Extent{Memory: arena.Extent().Memory, Low: offset, High: offset + e.High - e.Low}
	if l.views[key] == nil {
		l.views[key] = arena.Part(byteType, offset, e.High-e.Low)
	}
	return l.views[key]
}

// bind returns c on real memory. A view with no bytes can stay as it is.
func (l *layout) bind(c *core.Command) *core.Command {
	return c.WithViews(func(v *core.View) *core.View {
		if !v.Planned() || v.Size == 0 {
			return v
		}
		return l.place(v.Extent())
	})
}

// lower turns the nodes into steps. It also returns each node's last step, or none.
func (l *layout) lower(c *content) (steps []core.Step, stepOf []int32) {
	steps = make([]core.Step, 0, len(c.nodes)-len(l.allocations)+len(l.clears))
	stepOf = slices.Repeat([]int32{none}, len(c.nodes))
	levels := l.levels(c, l.plan.Order)
	for _, v := range l.plan.Order {
		i := l.nodeOf[v]
		if i == none {
			continue
		}
		// A node's own steps follow one another within its level.
		wave := int64(levels[v]) << 32
		emit := func(command *core.Command) {
			for part := range command.Parts {
				steps = append(steps, core.Step{Command: part, Wave: wave})
				wave++
			}
		}
		first := sort.Search(len(l.clears), func(j int) bool { return l.clears[j].node >= i })
		for _, clearing := range l.clears[first:] {
			if clearing.node != i {
				break
			}
			emit(&core.Command{Op: core.OpFill, Dst: l.place(clearing.Extent), Host: []byte{0}})
		}
		before := len(steps)
		if n := &c.nodes[i]; n.command != nil {
			emit(l.bind(n.command))
		} else if n.host != nil {
			steps = append(steps, core.Step{Call: &core.Call{Name: "graph: " + c.describe(i), Func: n.host.f}, Wave: wave})
		}
		if len(steps) > before {
			stepOf[i] = int32(len(steps) - 1)
		}
	}
	return steps, stepOf
}
