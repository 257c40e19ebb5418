// Package ocl is a typed binding of OpenCL 1.2 to 3.0, with the extensions cl_intel_unified_shared_memory
// and cl_khr_command_buffer. It needs no C compiler. It owns nothing: whoever creates an object releases it.
//
// Names follow C's:
//
//	clBuildProgram       API.BuildProgram, with the same parameters in the same order
//	cl_context           Context
//	CL_DEVICE_NAME       DeviceName, of type DeviceInfo
//	CL_DEVICE_TYPE       InfoDeviceType, because DeviceType is the type; likewise InfoMemFlags
//	CL_OUT_OF_RESOURCES  ErrOutOfResources, for errors.Is
//	size_t               uintptr
//
// The status, whether C returns it or stores it in errcode_ret, is the error result. A callback is the
// address of a C function, or 0.
//
// A call allocates nothing when it succeeds, but a variable whose address it is given moves to the heap.
// Go memory that the driver uses after the call has returned must be pinned until it is done.
//
// Functions after 1.2 are optional, and each has a method such as [API.HasCreateProgramWithIL]. That
// speaks of the loader alone: check the platform's version too, since the loader calls into a driver
// without looking whether it has the function.
package ocl

//go:generate go run ../internal/bindgen ocl
