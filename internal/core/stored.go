package core

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gosycl/gosycl/internal/own"
)

// A stored command is one that outlives the call that made it, in a graph. It is never changed once it is
// shared, and holds no reference itself: each of its keepers calls Hold and Drop.

// Clone returns a copy that shares nothing which the maker of c may reuse.
func (c *Command) Clone() *Command {
	clone := *c
	clone.Args = slices.Clone(c.Args)
	for i := range clone.Args {
		clone.Args[i].Value = bytes.Clone(c.Args[i].Value)
	}
	if c.Op == OpFill {
		clone.Host = bytes.Clone(c.Host)
	}
	return &clone
}

// Hold takes a reference to the kernel and to each buffer that has memory, or to none if one of them is gone.
func (c *Command) Hold() error {
	held, gone := 0, false
	c.eachObject(func(o *own.Object) {
		if gone = gone || !o.TryRetain(); !gone {
			held++
		}
	})
	if !gone {
		return nil
	}
	c.eachObject(func(o *own.Object) {
		if held--; held >= 0 {
			o.Drop()
		}
	})
	return fmt.Errorf("its kernel or one of its buffers: %w", own.ErrClosed)
}

// Drop undoes Hold.
func (c *Command) Drop() { c.eachObject((*own.Object).Drop) }

func (c *Command) eachObject(f func(*own.Object)) {
	if c.Kernel != nil {
		f(&c.Kernel.Object)
	}
	c.eachView(func(v *View) {
		if !v.memory.planned {
			f(&v.Object)
		}
	})
}

// WithViews returns the command with each view replaced by what f gives for it: c itself if none changes.
func (c *Command) WithViews(f func(*View) *View) *Command {
	changed := c
	edit := func() *Command {
		if changed == c {
			changed = new(*c)
			changed.Args = slices.Clone(c.Args)
		}
		return changed
	}
	replace := func(v *View) (*View, bool) {
		if v == nil {
			return nil, false
		}
		w := f(v)
		return w, w != v
	}
	if v, differs := replace(c.Dst); differs {
		edit().Dst = v
	}
	if v, differs := replace(c.Src); differs {
		edit().Src = v
	}
	for i := range c.Args {
		if v, differs := replace(c.Args[i].View); differs {
			edit().Args[i].View = v
		}
	}
	return changed
}

// CheckViews repeats the checks that depend on which views the command has.
func (c *Command) CheckViews() error {
	for i := range c.Args {
		if v := c.Args[i].View; v != nil {
			if err := c.Kernel.checkView(&c.Kernel.Signature.Params[i], v); err != nil {
				return c.Kernel.argumentError(i, err)
			}
		}
	}
	return c.checkLengths()
}

// WithRange returns a launch over another range.
func (c *Command) WithRange(r *Range) (changed *Command, err error) {
	changed = new(*c)
	changed.Range, err = c.Kernel.checkRange(r)
	return changed, err
}

// WithArg returns a launch with another argument. If that is a buffer, the caller drops the reference to it
// that comes back, whatever happens.
func (c *Command) WithArg(i int, value any) (*Command, *View, error) {
	k := c.Kernel
	if i < 0 || i >= len(c.Args) {
		return nil, nil, k.errorf("takes %d arguments, and has no argument %d", len(c.Args), i)
	}
	var arg Arg
	if err := k.decodeOne(&arg, &k.Signature.Params[i], &value); err != nil {
		return nil, arg.View, k.argumentError(i, err)
	}
	changed := new(*c)
	changed.Args = slices.Clone(c.Args)
	changed.Args[i] = arg
	return changed, arg.View, k.checkLocal(changed.Args)
}

// CheckOwner refuses a view of another context.
func (v *View) CheckOwner(on *Context) error {
	if v.memory.context != on {
		return fmt.Errorf("the buffer %w", errForeign)
	}
	return nil
}
