/* The benchmark's loops, as a C program would write them. It declares the little of OpenCL that it uses, and
 * is linked with the loader's file, so that it needs no headers. */
#include <stddef.h>
#include <stdint.h>

void *clCreateContext(const intptr_t *, unsigned, void **, void *, void *, int *);
void *clCreateCommandQueue(void *, void *, uint64_t, int *);
void *clCreateProgramWithSource(void *, unsigned, const char **, const size_t *, int *);
int clBuildProgram(void *, unsigned, void **, const char *, void *, void *);
void *clCreateKernel(void *, const char *, int *);
void *clCreateBuffer(void *, uint64_t, size_t, void *, int *);
int clSetKernelArg(void *, unsigned, size_t, const void *);
int clEnqueueNDRangeKernel(void *, void *, unsigned, const size_t *, const size_t *, const size_t *, unsigned, void *, void *);
int clEnqueueWriteBuffer(void *, void *, unsigned, size_t, size_t, const void *, unsigned, void *, void *);
int clEnqueueReadBuffer(void *, void *, unsigned, size_t, size_t, void *, unsigned, void *, void *);
int clFinish(void *);
int clReleaseMemObject(void *), clReleaseKernel(void *), clReleaseProgram(void *), clReleaseCommandQueue(void *), clReleaseContext(void *);

/* As in main.go. */
enum { UNCHANGED, SET_ONCE, CHANGING, ROUND_TRIP };

static void *context, *queue, *program, *kernel, *buffers[2];
static size_t items;

#define CHECK(call) do { call; if (status) return status; } while (0)

int loop_open(void *device, const char *source, size_t length, size_t n) {
	int status;
	items = n;
	CHECK(context = clCreateContext(0, 1, &device, 0, 0, &status));
	CHECK(queue = clCreateCommandQueue(context, device, 0, &status));
	CHECK(program = clCreateProgramWithSource(context, 1, &source, &length, &status));
	CHECK(status = clBuildProgram(program, 1, &device, "", 0, 0));
	CHECK(kernel = clCreateKernel(program, "advance", &status));
	for (int i = 0; i < 2; i++) {
		uint32_t zeros[n];
		for (size_t j = 0; j < n; j++)
			zeros[j] = 0;
		CHECK(buffers[i] = clCreateBuffer(context, 1 /* read and write */, sizeof zeros, 0, &status));
		CHECK(status = clEnqueueWriteBuffer(queue, buffers[i], 1, 0, sizeof zeros, zeros, 0, 0, 0));
	}
	return 0;
}

int loop_run(int mode, long calls) {
	int status;
	for (long i = 0; i < calls; i++) {
		int turn = mode == CHANGING ? i & 1 : 0;
		uint32_t step = 1 + turn;
		if (mode != SET_ONCE || i == 0) {
			CHECK(status = clSetKernelArg(kernel, 0, sizeof(void *), &buffers[turn]));
			CHECK(status = clSetKernelArg(kernel, 1, sizeof(void *), &buffers[1 - turn]));
			CHECK(status = clSetKernelArg(kernel, 2, sizeof step, &step));
		}
		CHECK(status = clEnqueueNDRangeKernel(queue, kernel, 1, 0, &items, 0, 0, 0, 0));
		if (mode == ROUND_TRIP)
			CHECK(status = clFinish(queue));
	}
	return mode == ROUND_TRIP ? 0 : clFinish(queue);
}

int loop_read(uint32_t *values) { return clEnqueueReadBuffer(queue, buffers[0], 1, 0, items * sizeof *values, values, 0, 0, 0); }

int loop_close(void) {
	return clReleaseMemObject(buffers[0]) | clReleaseMemObject(buffers[1]) | clReleaseKernel(kernel) |
		clReleaseProgram(program) | clReleaseCommandQueue(queue) | clReleaseContext(context);
}
