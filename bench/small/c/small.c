/* The small calls, as a C program would make them. It follows clpeer's prelude. */

void *clCreateKernel(void *, const char *, int *);
int clGetCommandQueueInfo(void *, unsigned, size_t, void *, size_t *);
int clEnqueueBarrierWithWaitList(void *, unsigned, void *, void **);
int clEnqueueFillBuffer(void *, void *, const void *, size_t, size_t, size_t, unsigned, void *, void **);
int clEnqueueCopyBuffer(void *, void *, void *, size_t, size_t, size_t, unsigned, void *, void **);
int clGetEventProfilingInfo(void *, unsigned, size_t, void *, size_t *);
int clWaitForEvents(unsigned, void **), clReleaseEvent(void *);

enum { QUEUE_DEVICE = 0x1091, PROFILING = 2, COMMAND_END = 0x1283 };

static void *device, *timed, *x, *y;
static size_t bytes;

static int set_up(size_t size) {
	int status;
	bytes = size;
	CHECK(status = clGetCommandQueueInfo(queue, QUEUE_DEVICE, sizeof device, &device, 0));
	CHECK(timed = clCreateCommandQueue(context, device, PROFILING, &status));
	CHECK(x = clCreateBuffer(context, READ_WRITE, size, 0, &status));
	CHECK(y = clCreateBuffer(context, READ_WRITE, size, 0, &status));
	return clSetKernelArg(kernel, 0, sizeof x, &x);
}

static int tear_down(void) { return clReleaseMemObject(x) | clReleaseMemObject(y) | clReleaseCommandQueue(timed); }

/* As in main.go. */
enum { OPEN, QUEUE, KERNEL, EVENT, TIMES, BARRIER, TAG, FILL, COPY, UPLOAD, DOWNLOAD };

static int once(int work, void *host) {
	int status, zero = 0;
	size_t items = bytes / 4;
	uint64_t time;
	void *made, *event;
	switch (work) {
	case OPEN:
		CHECK(made = clCreateContext(0, 1, &device, 0, 0, &status));
		return clReleaseContext(made);
	case QUEUE:
		CHECK(made = clCreateCommandQueue(context, device, 0, &status));
		return clReleaseCommandQueue(made);
	case KERNEL:
		CHECK(made = clCreateKernel(program, "count", &status));
		return clReleaseKernel(made);
	case UPLOAD:
		CHECK(made = clCreateBuffer(context, READ_WRITE, bytes, 0, &status));
		CHECK(status = clEnqueueWriteBuffer(queue, made, 1, 0, bytes, host, 0, 0, 0));
		return clReleaseMemObject(made);
	case DOWNLOAD:
		return clEnqueueReadBuffer(queue, x, 1, 0, bytes, host, 0, 0, 0);
	case EVENT:
	case TIMES:
		status = clEnqueueNDRangeKernel(work == TIMES ? timed : queue, kernel, 1, 0, &items, 0, 0, 0, &event);
		break;
	case BARRIER:
	case TAG:
		status = clEnqueueBarrierWithWaitList(work == TAG ? timed : queue, 0, 0, &event);
		break;
	case FILL:
		status = clEnqueueFillBuffer(queue, x, &zero, sizeof zero, 0, bytes, 0, 0, &event);
		break;
	default:
		status = clEnqueueCopyBuffer(queue, x, y, 0, 0, bytes, 0, 0, &event);
	}
	if (status) return status;
	CHECK(status = clWaitForEvents(1, &event));
	if (work == TIMES || work == TAG) CHECK(status = clGetEventProfilingInfo(event, COMMAND_END, sizeof time, &time, 0));
	return clReleaseEvent(event);
}

int small_repeat(int work, void *host, long calls) {
	int status;
	while (calls--) CHECK(status = once(work, host));
	return 0;
}
