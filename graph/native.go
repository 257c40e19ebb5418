package graph

import "slices"

// Option configures [Graph.Finalize]. The results of a run are the same with each.
type Option struct{ native, unfused bool }

// Native replays through the driver's command buffers or lists all the commands that they can hold. Without it,
// each command takes one call to the driver, which bench/graph finds at least as fast on every driver that it has run on.
func Native() Option { return Option{native: true} }

func native(options []Option) bool {
	return slices.ContainsFunc(options, func(o Option) bool { return o.native })
}

// NativeCommands returns how many commands are in the driver's command buffers or lists, for the kind of queue
// that had the latest run.
func (x *Exec) NativeCommands() int {
	e, err := x.lock()
	if err != nil {
		return 0
	}
	defer e.unlock()
	return e.replay.NativeSteps()
}
