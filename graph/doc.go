// Package graph records commands once and replays them cheaply, with their temporary memory planned as a whole.
//
// Add nodes to a [Graph], or let [Graph.Record] take them from a queue. [Graph.Finalize] checks the graph,
// lays out the buffers of [Alloc] and returns an [Exec], which runs any number of times.
//
// Nodes that touch the same bytes run in the order in which they were added, unless both only read them.
// A kernel is taken to write every buffer whose parameter is not known to be read-only. [Node.After] adds edges.
// Nodes with no path between them may run together on an out-of-order queue.
//
// Everything is safe for concurrent use. The manual is docs/graphs.md.
package graph
