package graph

import (
	"bytes"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/graph/plan"
	"github.com/gosycl/gosycl/internal/core"
)

// WriteDOT draws the executable for Graphviz: each node with its kind, each of the graph's buffers with its
// size and place, and the edges. In a graph of up to some thousand nodes, edges that others imply are left out.
func (x *Exec) WriteDOT(w io.Writer) error {
	e, err := x.lock()
	if err != nil {
		return err
	}
	var b bytes.Buffer
	e.draw(&b)
	e.unlock()
	_, err = b.WriteTo(w)
	return err
}

var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;")

func (e *executable) draw(b *bytes.Buffer) {
	l := e.layout
	fmt.Fprintf(b, "digraph {\n\tlabel=\"%d bytes planned\"\n\tfontname=Helvetica\n", l.plan.Bytes)
	b.WriteString("\tnode [shape=box, style=filled, fillcolor=white, fontname=Helvetica, fontsize=11]\n")
	for v, i := range l.nodeOf {
		if i == none {
			fmt.Fprintf(b, "\tn%d [shape=point]\n", v)
			continue
		}
		n := &l.fusion.nodes[i]
		if n.kind == kindEnter {
			fmt.Fprintf(b, "\tsubgraph cluster_%d {\n\tlabel=\"\"\n", v)
		}
		label, style := fmt.Sprintf("%d: %s%s", i, n.title(), e.details(n)), ""
		if n.buffer != nil {
			style = `, style="filled,rounded", fillcolor="#dbe9f6"`
		}
		fmt.Fprintf(b, "\tn%d [label=\"%s\"%s]\n", v, dotEscaper.Replace(label), style)
		if n.kind == kindLeave {
			b.WriteString("\t}\n")
		}
	}
	for _, edge := range l.essentialEdges(l.plan.Order) {
		fmt.Fprintf(b, "\tn%d -> n%d\n", edge.From, edge.To)
	}
	b.WriteString("}\n")
}

func (e *executable) details(n *node) string {
	c := n.command
	switch n.kind {
	case kindKernel:
		return fmt.Sprintf("\nrange %v", c.Range.Global[:c.Range.Dims])
	case kindCopy, kindFill, kindWrite:
		return fmt.Sprintf("\n%d bytes", c.Dst.Size)
	case kindRead:
		return fmt.Sprintf("\n%d bytes", c.Src.Size)
	case kindAlloc, kindFree:
		text := fmt.Sprintf("\n%d bytes%s", n.buffer.Size, e.layout.where(n.buffer))
		if n.zeroed {
			text += "\nzeroed"
		}
		return text
	}
	return ""
}

func (l *layout) where(buffer *core.View) string {
	at := l.plan.Places[l.indexOf[buffer.Extent().Memory]]
	if at.Arena == plan.None {
		return ""
	}
	return fmt.Sprintf("\narena %d, offset %d", at.Arena, at.Offset)
}

// essentialEdges returns the transitive reduction, unless that would take too long. The order is topological.
func (d *dag) essentialEdges(order []int) []plan.Edge {
	const largest = 4096
	if len(order) > largest {
		return d.edges
	}
	rank := make([]int, len(order))
	for i, v := range order {
		rank[v] = i
	}
	var edges []plan.Edge
	successors, reaches := d.successors(), make([]big.Int, len(order))
	for _, v := range slices.Backward(order) {
		next, reach := successors(v), &reaches[v]
		slices.SortFunc(next, func(a, b int32) int { return rank[a] - rank[b] })
		for _, w := range next {
			if reach.Bit(int(w)) == 0 {
				edges = append(edges, plan.Edge{From: v, To: int(w)})
				reach.Or(reach, &reaches[w]).SetBit(reach, int(w), 1)
			}
		}
	}
	slices.Reverse(edges)
	return edges
}
