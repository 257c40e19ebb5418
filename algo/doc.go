// Package algo has the everyday kernels, so that simple jobs need no kernel source: [Map] from an expression,
// the reductions [Sum], [Min], [Max] and [ArgMax], and the prefix sums [InclusiveSum] and [ExclusiveSum].
//
// They take buffers and views of any length and offset. A call comes after the queue's earlier commands and
// before its later ones, on an out-of-order queue too. Only the calls that return a value wait for the device;
// the others can be recorded into a graph, which fuses maps that follow one another.
//
// The first call of each kind builds a kernel, which is what its context can cancel. The device's program
// cache keeps and bounds those, so there is nothing to close, and the Device has to be open.
package algo
