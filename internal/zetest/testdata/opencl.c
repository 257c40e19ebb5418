// The Intel CPU device, called through its dispatch table so that no other OpenCL driver is loaded.
#include "driver.h"
#include <dlfcn.h>

cl_icd_dispatch *cl;
cl_device_id cpu;
cl_context cpu_context;
cl_int (*set_pointer_argument)(cl_kernel, cl_uint, const void *);

bool open_cpu(void) {
	void *library = dlopen(getenv("ZETEST_OPENCL"), RTLD_NOW | RTLD_LOCAL);
	void *(*look_up)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
	if (!look_up) {
		fprintf(stderr, "zetest: %s\n", dlerror());
		return false;
	}
	cl_int (*platforms)(cl_uint, cl_platform_id *, cl_uint *) = look_up("clIcdGetPlatformIDsKHR");
	cl_platform_id platform;
	if (platforms(1, &platform, NULL)) return false;
	cl = *(cl_icd_dispatch **)platform;
	if (cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, NULL)) return false;
	set_pointer_argument = cl->clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL");
	cpu_context = cl->clCreateContext(NULL, 1, &cpu, NULL, NULL, NULL);
	return cpu_context && set_pointer_argument;
}
