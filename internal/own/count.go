package own

import "sync/atomic"

// Kind is what a native object is counted as.
type Kind int

// The kinds of native object.
const (
	Library Kind = iota
	Context
	Device
	Queue
	Buffer
	View
	Program
	Kernel
	Event
	Worker
	Graph
	uncounted
)

var (
	kindNames = [uncounted]string{"library", "context", "device", "queue", "buffer", "view", "program", "kernel", "event", "worker", "graph"}
	live      [uncounted + 1]atomic.Int64
	forgotten atomic.Int64
)

// Live returns the number of objects that have not been freed, by the name of their kind. Kinds with none are left out.
func Live() map[string]int {
	counts := map[string]int{}
	for kind, name := range kindNames {
		if n := live[kind].Load(); n != 0 {
			counts[name] = int(n)
		}
	}
	return counts
}

// Kinds returns the names of all kinds.
func Kinds() [uncounted]string { return kindNames }

// Forgotten returns the number of handles that the garbage collector has had to close.
func Forgotten() int { return int(forgotten.Load()) }

// Uncount takes o out of the counts, for what may live as long as the process. Call it before sharing o.
func (o *Object) Uncount() {
	live[o.kind].Add(-1)
	o.kind = uncounted
	live[o.kind].Add(1)
}
