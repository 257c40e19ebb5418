/* The plain calls, as a C program would make them. It follows clpeer's prelude. */

static void *buffer;

static int set_up(size_t size) {
	int status;
	buffer = clCreateBuffer(context, READ_WRITE, size, 0, &status);
	return status;
}

static int tear_down(void) { return clReleaseMemObject(buffer); }

/* The memory is not cleared, which gosycl's is. */
int plain_cycle(size_t size, size_t items, long calls) {
	int status;
	while (calls--) {
		void *fresh;
		CHECK(fresh = clCreateBuffer(context, READ_WRITE, size, 0, &status));
		CHECK(status = clSetKernelArg(kernel, 0, sizeof fresh, &fresh));
		CHECK(status = clEnqueueNDRangeKernel(queue, kernel, 1, 0, &items, 0, 0, 0, 0));
		CHECK(status = clFinish(queue));
		CHECK(status = clReleaseMemObject(fresh));
	}
	return 0;
}

int plain_write(const void *host, size_t size, long calls) {
	int status;
	while (calls--)
		CHECK(status = clEnqueueWriteBuffer(queue, buffer, 1, 0, size, host, 0, 0, 0));
	return 0;
}

int plain_read(void *host, size_t size, long calls) {
	int status;
	while (calls--)
		CHECK(status = clEnqueueReadBuffer(queue, buffer, 1, 0, size, host, 0, 0, 0));
	return 0;
}
