// Package zetest runs tests on Level Zero without a GPU, under a real loader and its validation layer.
// It is for tests alone.
//
// [Capture] uses Intel's own GPU driver in its capture mode, which checks calls and compiles modules but
// executes nothing.
//
// [Run] and [Suite] use the driver in testdata, which runs kernels on the Intel OpenCL CPU device. It has one device
// with Tiger Lake's ID, a compute group and a copy group of one queue each, and 16 GB of memory. It is as
// strict as the specification allows:
//
//   - Commands start late, when the host waits or queries or after a millisecond. Those that no barrier,
//     event or in-order flag orders run newest first. That includes signals, resets and timestamps.
//   - A barrier with events to wait for does not wait for earlier commands.
//   - A command that waits for an event holds up those behind it in its list, as on Intel's GPUs.
//   - A launch on shared memory installs a SIGSEGV handler without SA_ONSTACK, as Intel's driver may.
//   - New memory holds rubbish. A failed build still makes a log.
//   - A violation is recorded when an object is destroyed or reset while queued work uses it or before its
//     children, when an event is signalled twice without a reset, when a handle is dead or of another
//     context, a range leaves its allocation, an argument or the group size is unset, a buffer over 4 GB
//     meets a module that was not built for it, or a descriptor is wrong.
//
// It does not notice a host that touches device memory, a missing residency or indirect-access flag, a
// wrong event scope, or two threads in one command list. Images, samplers, IPC and virtual memory are absent.
package zetest
