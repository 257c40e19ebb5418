// Package plan orders the nodes of a command graph and lays its allocations out in a few arenas. It knows no
// driver: [New] takes numbers and returns numbers.
//
// Two allocations share bytes only if every use of one happens before every use of the other, by the edges
// given. No edge is added, so the layout holds however independent branches are scheduled. The same input
// always gives the same plan.
//
// # Which node comes before which
//
// The nodes are renumbered by a depth-first search that takes the longest way first. A node's descendants
// then form a few spans of numbers: one in a chain, two in a diamond or a fan. Each node keeps at least 16
// spans, so the index is linear in size. A graph of up to about a thousand nodes may keep all of them. A span
// that is dropped costs sharing, never safety.
//
// # Layout
//
// The best layout is NP-hard to find, even on a chain. The plan is the smallest of four; one that cannot gain
// much is skipped.
//
//   - The sweep passes over the graph once, as a first-fit allocator that splits and joins free bytes. It suits
//     any shape and size, in O(n log n) time.
//   - The skyline treats each allocation as a rectangle, from its first use to where all the rest of the graph
//     comes after it, and builds from the bottom up. It suits graphs whose branches join again, in O(n log n) time.
//   - Packing lists the pairs that conflict and places the largest allocations first, each as low as it fits.
//     It suits any shape, and runs if there are at most about a million pairs, plus 16 for each allocation.
//   - The exact-size rule is that of DPC++'s graphs: take over the nearest freed ancestor of the same rounded
//     size. Because it is a candidate, a plan is never larger than that rule's at the same alignment.
//
// The skyline and packing are retried with the allocations that ended up highest moved forward, until they are
// within 1/64 of the bound, stop gaining, or have spent a fixed budget. A graph of a thousand nodes can
// therefore cost more for each node than a large one.
//
// # Limits
//
//   - The exact-size rule searches ancestors, which can take quadratic time. It gets about four million steps,
//     plus 64 for each allocation. Past that the searches are cut short, and only on a chain is the plan still
//     sure to be no larger than the rule's.
//   - Thousands of allocations on long parallel branches are left to the sweep, which leaves more gaps. Large
//     graphs in which descendants are scattered, such as a grid, can need several times the true bound.
//   - The check of uses against alloc and free nodes is exact. It is linear if short paths lead from use to
//     use and to the markers, as they do when edges come from memory hazards. Every 256 uses that have neither
//     such a path nor an entry in the index cost one pass over the edges.
//   - [Plan.LowerBound] is the peak in one order. With parallel branches the true bound is the heaviest set of
//     allocations that can be live together. That takes a maximum flow, and is not computed here.
//   - A graph has at most 2^30 nodes, edges and allocations, and 2^60 bytes in all.
package plan
