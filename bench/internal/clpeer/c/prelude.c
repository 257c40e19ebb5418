/* What the C sides of the benchmarks share. It declares the little of OpenCL that they use, and is linked with
 * the loader's file, so that it needs no headers. */
#include <stddef.h>
#include <stdint.h>

void *clCreateContext(const intptr_t *, unsigned, void **, void *, void *, int *);
void *clCreateCommandQueue(void *, void *, uint64_t, int *);
void *clCreateProgramWithSource(void *, unsigned, const char **, const size_t *, int *);
int clBuildProgram(void *, unsigned, void **, const char *, void *, void *);
int clCreateKernelsInProgram(void *, unsigned, void **, unsigned *);
void *clCreateBuffer(void *, uint64_t, size_t, void *, int *);
int clSetKernelArg(void *, unsigned, size_t, const void *);
int clEnqueueNDRangeKernel(void *, void *, unsigned, const size_t *, const size_t *, const size_t *, unsigned, void *, void *);
int clEnqueueWriteBuffer(void *, void *, unsigned, size_t, size_t, const void *, unsigned, void *, void *);
int clEnqueueReadBuffer(void *, void *, unsigned, size_t, size_t, void *, unsigned, void *, void *);
int clFinish(void *);
int clReleaseMemObject(void *), clReleaseKernel(void *), clReleaseProgram(void *), clReleaseCommandQueue(void *), clReleaseContext(void *);

#define CHECK(call) do { call; if (status) return status; } while (0)

enum { READ_WRITE = 1 };

static void *context, *queue, *program, *kernel;

/* Each benchmark defines these. */
static int set_up(size_t size), tear_down(void);

int peer_open(void *device, const char *source, size_t length, size_t size) {
	int status;
	CHECK(context = clCreateContext(0, 1, &device, 0, 0, &status));
	CHECK(queue = clCreateCommandQueue(context, device, 0, &status));
	CHECK(program = clCreateProgramWithSource(context, 1, &source, &length, &status));
	CHECK(status = clBuildProgram(program, 1, &device, "", 0, 0));
	CHECK(status = clCreateKernelsInProgram(program, 1, &kernel, 0));
	return set_up(size);
}

int peer_close(void) {
	int status;
	CHECK(status = tear_down());
	return clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseCommandQueue(queue) | clReleaseContext(context);
}

