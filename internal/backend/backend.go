// Package backend is the interface between the runtime and a driver API. Implementations are mechanism
// only: the caller checks arguments, serialises the calls on one Queue and on one Kernel, closes each
// object once and after its children, and keeps everything open and pinned while a device works with it.
package backend

import "time"

// Device is a device or sub-device. It lives as long as the process.
type Device interface {
	// Info leaves ID to the caller.
	Info() Info
	SubDevices() []Device
	Open() (Context, error)
}

// Context is an open device.
type Context interface {
	NewQueue(QueueOptions) (Queue, error)
	// Alloc returns uninitialised memory. The size is positive and the device has the kind.
	Alloc(kind MemoryKind, size int) (Memory, error)
	Builder
	Close() error
}

// Mapper is a Context that can pin memory without USM.
type Mapper interface {
	// AllocMapped returns uninitialised memory, of which only Bytes and Close may be used.
	AllocMapped(size int) (Memory, error)
}

// Monitored is a Context whose device has readings.
type Monitored interface {
	Monitor() (Monitor, error)
}

// Monitor reads a device's state, for as long as the process lives. Power and Utilization are means since
// their previous call. Its methods may be called concurrently.
type Monitor interface {
	Memory() (used, total int64, err error)
	Temperature() (celsius float64, err error)
	Power() (watts float64, err error)
	Utilization() (share float64, err error)
}

// QueueOptions are the properties of a queue.
type QueueOptions struct {
	// OutOfOrder permits the driver to reorder. One that cannot runs in order.
	OutOfOrder bool
	// Profiling makes Event.Times work.
	Profiling bool
}

// MemoryKind says where memory lives.
type MemoryKind uint8

// The kinds of memory.
const (
	DeviceMemory MemoryKind = iota
	HostMemory
	SharedMemory
	// PinnedMemory is host memory for transfers alone. It is HostMemory where a device has that, and otherwise
	// comes from a Mapper.
	PinnedMemory
)

// Memory is an allocation.
type Memory interface {
	// Part returns some of the memory, to be passed to kernels. The offset is a multiple of Info.ViewAlignment.
	Part(offset, size int) (Memory, error)
	// Bytes returns host or shared memory as the host sees it.
	Bytes() []byte
	Close() error
}

// Span is a run of bytes in an allocation.
type Span struct {
	Memory       Memory
	Offset, Size int
}

// Kernel is an entry point with its arguments, which stay set from launch to launch.
type Kernel interface {
	Limits() KernelLimits
	SetValue(index int, value []byte) error
	// SetMemory passes a null pointer for nil.
	SetMemory(index int, memory Memory) error
	SetLocal(index, size int) error
	Close() error
}

// KernelLimits bound the launches of a kernel.
type KernelLimits struct {
	MaxGroupSize int
	// RequiredGroup is the group size that the source demands, or zeros.
	RequiredGroup [3]int
	// LocalBytes is the local memory that the kernel declares itself.
	LocalBytes int
}

// Range is the index space of a launch, fastest dimension first. Dimensions past Dims are 1 in Global.
type Range struct {
	Dims   int
	Global [3]int
	// Local is all zeros where the driver is to choose, and otherwise divides Global.
	Local [3]int
}

// Sync orders a command.
type Sync struct {
	// After are events that the command waits for. The slice is not kept.
	After []Event
	// Signal asks for an event, and for the work so far to be sent to the device. Without it the
	// command's Event is nil, and the call allocates nothing.
	Signal bool
}

// Queue takes commands. None is empty.
type Queue interface {
	Launch(Kernel, Range, Sync) (Event, error)
	Write(dst Span, src []byte, s Sync) (Event, error)
	Read(dst []byte, src Span, s Sync) (Event, error)
	Copy(dst, src Span, s Sync) (Event, error)
	// Fill repeats a pattern whose length is a power of two up to MaxFillPattern and divides the offset.
	// The pattern is not kept.
	Fill(dst Span, pattern []byte, s Sync) (Event, error)
	// Barrier completes after all earlier commands and s.After, and later commands wait for it.
	Barrier(s Sync) (Event, error)
	// Tag is a Barrier with an event whose Times work on any queue. Its End is no earlier than that of any
	// earlier command. A driver that has no such clock gives errors.ErrUnsupported.
	Tag(after []Event) (Event, error)
	// Marker returns an event that completes after all earlier commands. Later ones need not wait for it.
	Marker() (Event, error)
	// Finish blocks until all earlier commands have ended. It may run beside any other call.
	Finish() error
	Close() error
}

// MaxFillPattern is the longest pattern that every driver fills with.
const MaxFillPattern = 16

// Event is the completion of a command. Its methods may be called concurrently. It may be closed as soon
// as it is done, even if queued commands wait for it.
type Event interface {
	// Poll reports whether the command has ended, and if it has, how.
	Poll() (done bool, err error)
	// Wait is Poll that blocks. It may give up early.
	Wait() (done bool, err error)
	// Times works for a tag, or a command on a profiling queue, that has ended.
	Times() (Times, error)
	Close() error
}

// Times are points on the device's clock.
type Times struct {
	Submit, Start, End time.Duration
}
