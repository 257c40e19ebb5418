package graph

import (
	"context"
	"errors"
	"slices"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// Unfused keeps each map of package algo a kernel of its own.
func Unfused() Option { return Option{unfused: true} }

// fusion is a graph in which each chain of maps is one kernel. Nodes keep their numbers: the last of a chain
// has the kernel, and those that have become needless do nothing.
type fusion struct {
	content
	// chainOf has the chain of each map that is in one.
	chainOf map[int32]*chain
	// kernels are by their text, with a reference each.
	kernels map[string]core.Generated
}

// fuse leaves c as it is.
func (e *executable) fuse(c *content) (*fusion, error) {
	f := &fusion{content: *c}
	if e.unfused {
		return f, nil
	}
	chains := findChains(c)
	if len(chains) == 0 {
		return f, nil
	}
	if _, err := analyse(c); err != nil { // a mistake may be in what fusing takes away
		return nil, err
	}
	f.nodes, f.chainOf, f.kernels = slices.Clone(c.nodes), map[int32]*chain{}, map[string]core.Generated{}
	used := lastUses(c)
	placeOf := make([]int32, len(c.nodes))
	for i := range placeOf {
		placeOf[i] = int32(i)
	}
	for _, ch := range chains {
		ch.chooseOutputs(c.nodes, used)
		err := f.build(e.context, ch, c.nodes, e.layout)
		if errors.Is(err, own.ErrClosed) {
			continue // a closed Device builds nothing, and its graphs still have to work
		}
		if err != nil {
			f.drop()
			return nil, c.errorAt(ch.last(), err)
		}
		for i := ch.members[0]; i <= ch.last(); i++ {
			placeOf[i] = ch.last()
			if f.nodes[i].kind != kindAlloc { // a free node here could come before the kernel that uses its buffer
				f.nodes[i] = node{kind: kindFused, name: c.nodes[i].name}
			}
		}
		f.nodes[ch.last()] = node{kind: kindKernel, name: c.nodes[ch.last()].name, command: ch.command(c.nodes)}
		for _, i := range ch.members {
			f.chainOf[i] = ch
		}
	}
	f.edges = nil
	for _, old := range c.edges {
		if from, to := placeOf[old.from], placeOf[old.to]; from != to || old.from == old.to {
			f.edges = append(f.edges, edge{from, to})
		}
	}
	f.dropBuffers(used)
	return f, nil
}

// build gives a chain its kernel, which is that of old if it has it. Old may be nil.
func (f *fusion) build(on *core.Context, ch *chain, nodes []node, old *layout) (err error) {
	source := ch.spec.Kernel(on.Geometries().Map, core.Shifted(ch.operands(nodes)))
	k, known := f.kernels[source.Text]
	if !known && old != nil {
		if k, known = old.fusion.kernels[source.Text]; known {
			k.Retain()
		}
	}
	if !known {
		if k, err = on.Generate(context.Background(), source.Text, source); err != nil {
			return err
		}
	}
	f.kernels[source.Text], ch.kernel = k, k
	return nil
}

// lastUses returns, for each of the graph's own buffers, the last node that reads or writes it.
func lastUses(c *content) map[core.Memory]int32 {
	last := map[core.Memory]int32{}
	var list []access
	for i := range c.nodes {
		list = c.nodes[i].accesses(list[:0])
		for _, use := range list {
			if use.planned && use.mode != marks {
				last[use.Memory] = int32(i)
			}
		}
	}
	return last
}

// dropBuffers takes away the buffers that were used before fusing, and are no longer.
func (f *fusion) dropBuffers(before map[core.Memory]int32) {
	after := lastUses(&f.content)
	for i, n := range f.nodes {
		if n.buffer == nil {
			continue
		}
		_, was := before[n.buffer.Extent().Memory]
		if _, is := after[n.buffer.Extent().Memory]; was && !is {
			f.nodes[i] = node{kind: kindFused, name: n.name}
		}
	}
}

// refresh follows a change of values or of the range in node i. It returns the command that does its work.
func (f *fusion) refresh(nodes []node, i int32) *core.Command {
	command := nodes[i].command
	if ch := f.chainOf[i]; ch != nil {
		i, command = ch.last(), ch.command(nodes)
	}
	f.nodes[i].command = command
	return command
}

func (f *fusion) drop() {
	for _, k := range f.kernels {
		k.Drop()
	}
}
