// Package ze is a typed binding of the core Level Zero API, with the Sysman readings that a service
// reports ([Monitor]). It needs no C compiler. It owns nothing: whoever creates an object destroys it.
//
// Names follow C's:
//
//	zeKernelCreate               API.KernelCreate, with the same parameters in the same order
//	zesMemoryGetState            API.SysmanMemoryGetState
//	ze_context_handle_t          Context
//	ze_context_desc_t            ContextDesc, whose Stype the caller sets
//	ZE_DEVICE_TYPE_GPU           DeviceTypeGPU, of type DeviceType
//	ZE_RESULT_ERROR_DEVICE_LOST  ErrDeviceLost, for errors.Is
//	size_t                       uintptr
//
// Start with [Open] and [API.Drivers]. A call allocates nothing when it succeeds or returns [ErrNotReady],
// but a variable whose address it is given moves to the heap. Go memory that the driver uses after the
// call has returned must be pinned until it is done.
//
// Extensions, Sysman and functions after version 1.4 are optional, and each has a method such as
// [API.HasCommandListHostSynchronize]. That speaks of the loader alone. Whichever of the loader and the
// driver lacks a function, its error matches [errors.ErrUnsupported]. The in-order flags need a driver
// of [APIVersion1_7]; an older one may ignore them.
//
// zeMemOpenIpcHandle and zeEventPoolOpenIpcHandle, which take a struct by value, are not bound.
package ze

//go:generate go run ../internal/bindgen ze
