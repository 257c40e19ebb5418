package opencl

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ocl"
)

// Clone goes through the program, since clCloneKernel needs OpenCL 2.1.
func (k *kernel) Clone() (backend.Kernel, error) {
	handle, err := ocl.Info[ocl.Program](k.api.GetKernelInfo, k.handle, ocl.KernelProgram)
	if err != nil {
		return nil, conditions.Name(err)
	}
	symbol, err := ocl.InfoString(k.api.GetKernelInfo, k.handle, ocl.KernelFunctionName)
	if err != nil {
		return nil, conditions.Name(err)
	}
	return (&program{clContext: k.clContext, handle: handle}).NewKernel(symbol)
}

func (q *queue) Hold() (backend.Event, func() error, error) {
	gate, err := q.api.CreateUserEvent(q.clContext.handle)
	if err != nil {
		return nil, nil, conditions.Name(err)
	}
	release := func() error {
		err := backend.Insist(func() error { return conditions.Name(q.api.SetUserEventStatus(gate, int32(ocl.Complete))) })
		own.Log(q.api.ReleaseEvent(gate))
		return err
	}
	passed, err := q.Barrier(backend.Sync{After: []backend.Event{&event{api: q.api, handle: gate}}, Signal: true})
	if err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return passed, release, nil
}

// verifiedVersions are those of cl_khr_command_buffer that the tests have run on. The extension is
// provisional, and has changed its functions' parameters under the same names. 0.9.7 is left out: Intel's
// CPU runtime 2025.3, which has it, leaks 3 KB for each launch that it records and 2 KB more for each run of one.
var verifiedVersions = []ocl.Version{9 << ocl.VersionPatchBits}

// Records leaves out copies and fills where memory is USM: the extension has them for buffer objects.
func (c *clContext) Records() (launches, copiesAndFills bool) {
	// A device that fails the query is too old for the extension.
	extensions, _ := ocl.InfoSlice[ocl.NameVersion](c.api.GetDeviceInfo, c.id, ocl.DeviceExtensionsWithVersion)
	// What is recorded could not wait for its turn.
	launches = c.turns == nil && slices.ContainsFunc(extensions, func(e ocl.NameVersion) bool {
		return cgo.GoString(&e.Name[0]) == ocl.KHRCommandBufferExtensionName && slices.Contains(verifiedVersions, e.Version)
	})
	return launches, launches && !c.byPointer()
}

// recording is a command buffer.
type recording struct {
	api    *ocl.CommandBuffer
	handle ocl.CommandBufferKHR
	// model is the queue that the buffer is recorded for. Any with the same properties can run it.
	model *queue
	// Each command waits for the sync points in before, and adds its own to since. Sync points are what orders
	// a buffer's commands in every version of the extension.
	before, since []ocl.SyncPointKHR
	inOrder       bool
}

func (c *clContext) NewRecording(options backend.QueueOptions) (backend.Recording, error) {
	platform, err := ocl.Info[ocl.Platform](c.api.GetDeviceInfo, c.id, ocl.DevicePlatform)
	if err != nil {
		return nil, conditions.Name(err)
	}
	api, err := c.api.CommandBuffer(platform)
	if err != nil {
		return nil, conditions.Name(err)
	}
	model, err := c.NewQueue(options)
	if err != nil {
		return nil, err
	}
	r := &recording{api: api, model: model.(*queue), inOrder: !options.OutOfOrder}
	properties := []ocl.CommandBufferPropertiesKHR{
		ocl.InfoCommandBufferFlagsKHR, ocl.CommandBufferPropertiesKHR(ocl.CommandBufferSimultaneousUseKHR), 0,
	}
	if r.handle, err = api.CreateCommandBufferKHR(1, &r.model.handle, &properties[0]); err != nil {
		return nil, errors.Join(conditions.Name(err), model.Close())
	}
	return r, nil
}

// order returns the arguments that place a command among the others.
func (r *recording) order() (n uint32, waits, signal *ocl.SyncPointKHR) {
	if r.inOrder {
		r.before, r.since = r.since, r.before[:0]
	}
	if len(r.before) > 0 {
		waits = &r.before[0]
	}
	r.since = append(r.since, 0)
	return uint32(len(r.before)), waits, &r.since[len(r.since)-1]
}

func (r *recording) Launch(k backend.Kernel, size backend.Range) error {
	var global, group [3]uintptr
	local := sizes(size, &global, &group)
	n, waits, signal := r.order()
	return conditions.Name(r.api.CommandNDRangeKernelKHR(r.handle, 0, nil, k.(*kernel).handle, uint32(size.Dims), nil, &global[0], local, n, waits, signal, nil))
}

func (r *recording) Copy(dst, src backend.Span) error {
	n, waits, signal := r.order()
	return conditions.Name(r.api.CommandCopyBufferKHR(r.handle, 0, buffer(src), buffer(dst), uintptr(src.Offset), uintptr(dst.Offset), uintptr(dst.Size), n, waits, signal, nil))
}

func (r *recording) Fill(dst backend.Span, pattern []byte) error {
	n, waits, signal := r.order()
	return conditions.Name(r.api.CommandFillBufferKHR(r.handle, 0, buffer(dst), unsafe.Pointer(&pattern[0]), uintptr(len(pattern)), uintptr(dst.Offset), uintptr(dst.Size), n, waits, signal, nil))
}

func (r *recording) Barrier() error {
	r.before, r.since = r.since, nil
	if len(r.before) <= 1 {
		return nil
	}
	n, waits, signal := r.order()
	err := r.api.CommandBarrierWithWaitListKHR(r.handle, 0, n, waits, signal, nil)
	r.before, r.since = r.since, nil
	return conditions.Name(err)
}

func (r *recording) Seal() error { return conditions.Name(r.api.FinalizeCommandBufferKHR(r.handle)) }

func (r *recording) Run(on backend.Queue) (bool, error) {
	q := on.(*queue)
	// PoCL 3.1 follows the run through the event, and may not be given none.
	if err := r.api.EnqueueCommandBufferKHR(1, &q.handle, r.handle, 0, nil, &q.signal); err != nil {
		return false, conditions.Name(err)
	}
	var err error
	if !r.inOrder {
		err = q.api.EnqueueBarrierWithWaitList(q.handle, 1, &q.signal, nil)
	}
	return true, conditions.Name(errors.Join(err, q.api.ReleaseEvent(q.signal)))
}

func (r *recording) Close() error {
	return errors.Join(conditions.Name(r.api.ReleaseCommandBufferKHR(r.handle)), r.model.Close())
}
