package graph

import (
	"reflect"

	"github.com/gosycl/gosycl/internal/core"
)

// mode is what a node does to some bytes.
type mode uint8

const (
	reads mode = iota
	writes
	// overwrites sets every byte and reads none.
	overwrites
	// marks is what an alloc or free node does: it is ordered as a write, and touches nothing.
	marks
)

type access struct {
	core.Extent
	mode    mode
	planned bool
}

func accessTo(v *core.View, m mode) access { return access{v.Extent(), m, v.Planned()} }

// accesses appends to list the memory that n uses.
func (n *node) accesses(list []access) []access {
	switch {
	case n.buffer != nil:
		return append(list, accessTo(n.buffer, marks))
	case n.host != nil:
		return append(list, n.host.accesses...)
	case n.command == nil:
		return list
	}
	c := n.command
	if c.Src != nil {
		list = append(list, accessTo(c.Src, reads))
	}
	if c.Dst != nil {
		list = append(list, accessTo(c.Dst, overwrites))
	}
	switch c.Op {
	case core.OpWrite:
		list = append(list, access{core.HostExtent(reflect.ValueOf(c.Host)), reads, false})
	case core.OpRead:
		list = append(list, access{core.HostExtent(reflect.ValueOf(c.Host)), overwrites, false})
	}
	for i := range c.Args {
		if v := c.Args[i].View; v != nil && c.Kernel.Signature.Params[i].ReadOnly {
			list = append(list, accessTo(v, reads))
		} else if c.Overwrites(i) {
			list = append(list, accessTo(v, overwrites))
		} else if v != nil {
			list = append(list, accessTo(v, writes))
		}
	}
	return list
}
