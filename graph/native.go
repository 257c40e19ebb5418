package graph

import "github.com/gosycl/gosycl/internal/backend"

// never stands for a driver whose own replay is not used.
const never = 0

type driver struct{ backend, platform string }

// nativeTable gives, for each driver, the fewest commands in a row that its command buffers or lists replay
// faster than the prepared replay does, by bench/graph. An empty platform stands for any. Other drivers get never.
var nativeTable = map[driver]int{
	{backend.OpenCL, "Portable Computing Language"}: never,
	{backend.OpenCL, "Intel(R) OpenCL"}:             never,
	{backend.LevelZero, ""}:                         never,
}

// Option configures [Graph.Finalize]. The results of a run are the same with each.
type Option struct {
	set        bool
	nativeFrom int
	unfused    bool
}

// Native replays through the driver's command buffers or lists all the commands that they can hold, whether
// or not that is known to be faster.
func Native() Option { return Option{set: true, nativeFrom: 1} }

// Prepared replays with one call to the driver for each command.
func Prepared() Option { return Option{set: true, nativeFrom: never} }

func nativeFrom(info backend.Info, options []Option) int {
	from, ok := nativeTable[driver{info.Backend, info.Platform}]
	if !ok {
		from = nativeTable[driver{info.Backend, ""}]
	}
	for _, option := range options {
		if option.set {
			from = option.nativeFrom
		}
	}
	return from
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
