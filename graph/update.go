package graph

import (
	"fmt"
	"slices"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// Change is something for [Exec.Update] to do.
type Change struct{ apply func(*update) error }

// SetArg gives a kernel node another argument: a value, local memory or a buffer. For a node of a sub-graph,
// it changes each copy.
func SetArg(kernel Node, index int, value any) Change {
	return Change{func(u *update) error {
		return u.editKernel(kernel, func(c *core.Command) (*core.Command, error) {
			changed, v, err := c.WithArg(index, value)
			if v != nil {
				u.views, u.relayout = append(u.views, v), true
			}
			return changed, err
		})
	}}
}

// SetRange gives a kernel node another range.
func SetRange(kernel Node, r sycl.NDRange) Change {
	return Change{func(u *update) error {
		return u.editKernel(kernel, func(c *core.Command) (*core.Command, error) { return c.WithRange((*core.Sealed)(&r).Range()) })
	}}
}

// Replace makes each kernel, copy, fill, read and write that uses old, or a view within it, use the same
// elements of with. Their lengths may differ if only the whole of old is used. Old may have been closed.
//
// The replacements of one Update happen at once and before its other changes, so two of them can swap buffers.
func Replace[T any](old, with *sycl.Buffer[T]) Change {
	return Change{func(u *update) error {
		if old == nil {
			return fmt.Errorf("graph: Replace: buffer: %w", own.ErrClosed)
		}
		to, err := acquireView(u.context, with)
		if err != nil {
			return fmt.Errorf("graph: Replace: %w", err)
		}
		u.views, u.relayout = append(u.views, to), true
		u.replacements = append(u.replacements, replacement{from: refOf(old).Peek().Extent(), to: to})
		return nil
	}}
}

// Update changes the runs that are queued after it, and no others. It makes all of the changes or none.
//
// Values and ranges cost the same in a graph of any size. After a change of buffers the order of the nodes is
// worked out again, and if it differs, so is the memory plan: MemoryBytes may change.
func (x *Exec) Update(changes ...Change) error {
	e, err := x.lock()
	if err != nil {
		return err
	}
	defer e.unlock()
	u := &update{executable: e, commands: map[int32]*core.Command{}}
	defer func() {
		for _, v := range u.views {
			v.Drop()
		}
	}()
	for _, change := range changes {
		if change.apply != nil {
			if err := change.apply(u); err != nil {
				return err
			}
		}
	}
	if err := u.replace(); err != nil {
		return err
	}
	for _, edit := range u.edits {
		if err := edit(); err != nil {
			return err
		}
	}
	for i, c := range u.commands {
		if err := c.CheckChange(e.nodes[i].command); err != nil {
			return e.errorAt(i, err)
		}
	}
	if u.relayout {
		return u.reload()
	}
	// The new commands use what the old ones did, so the Holds pass on to them.
	for i, c := range u.commands {
		e.nodes[i].command = c
		e.replay.Patch(int(e.stepOf[i]), e.layout.bind(e.layout.fusion.refresh(e.nodes, i)))
	}
	return nil
}

// update gathers changes without touching the executable.
type update struct {
	*executable
	replacements []replacement
	edits        []func() error
	// commands are the new ones, by node.
	commands map[int32]*core.Command
	// views have references that last until the update ends.
	views []*core.View
	// relayout is set if the steps cannot be patched where they are.
	relayout bool
}

type replacement struct {
	from core.Extent
	to   *core.View
	used bool
}

func (u *update) editKernel(n Node, f func(*core.Command) (*core.Command, error)) error {
	found, err := u.find(n, kindKernel)
	u.edits = append(u.edits, func() error {
		for _, i := range found {
			c := u.commands[i]
			if c == nil {
				c = u.nodes[i].command
			}
			c, err := f(c)
			if err != nil {
				return u.errorAt(i, err)
			}
			u.commands[i] = c
			u.relayout = u.relayout || c.Empty() || u.stepOf[i] == none
		}
		return nil
	})
	return err
}

func (u *update) replace() error {
	if len(u.replacements) == 0 {
		return nil
	}
	for i := range u.nodes {
		old := u.nodes[i].command
		if old == nil {
			continue
		}
		var err error
		c := old.WithViews(func(v *core.View) *core.View {
			if err == nil {
				v, err = u.replaceView(v)
			}
			return v
		})
		if err == nil && c != old {
			u.commands[int32(i)], err = c, c.CheckViews()
		}
		if err != nil {
			return u.errorAt(int32(i), err)
		}
	}
	if i := slices.IndexFunc(u.replacements, func(r replacement) bool { return !r.used }); i >= 0 {
		return fmt.Errorf("graph: no node uses the buffer that Replace number %d is to replace", i+1)
	}
	return nil
}

func (u *update) replaceView(v *core.View) (*core.View, error) {
	at := v.Extent()
	i := slices.IndexFunc(u.replacements, func(r replacement) bool { return r.from.Contains(at) })
	if i < 0 {
		return v, nil
	}
	r := &u.replacements[i]
	r.used = true
	if at == r.from && v.Element == r.to.Element {
		return r.to, nil
	}
	if size := r.from.High - r.from.Low; size != r.to.Size {
		return v, fmt.Errorf("it uses a view of a buffer of %d bytes, which one of %d cannot replace", size, r.to.Size)
	}
	part := r.to.Part(v.Element, at.Low-r.from.Low, v.Size)
	u.views = append(u.views, part)
	return part, nil
}

func (u *update) reload() error {
	e := u.executable
	next := content{slices.Clone(e.nodes), e.edges, e.waits}
	for i, c := range u.commands {
		next.nodes[i].command = c
	}
	if err := next.hold(); err != nil {
		return err
	}
	oldLayout, err := e.load(&next)
	if err != nil {
		drop(next.nodes)
		return err
	}
	oldNodes := e.nodes
	e.content = next
	return e.replay.AfterRuns(func() error {
		oldLayout.drop()
		drop(oldNodes)
		return nil
	})
}
