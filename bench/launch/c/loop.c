/* The benchmark's loops, as a C program would write them. It follows clpeer's prelude. */

/* As in main.go. */
enum { UNCHANGED, SET_ONCE, CHANGING, ROUND_TRIP };

static void *buffers[2];
static size_t items;

static int set_up(size_t n) {
	int status;
	items = n;
	for (int i = 0; i < 2; i++) {
		uint32_t zeros[n];
		for (size_t j = 0; j < n; j++)
			zeros[j] = 0;
		CHECK(buffers[i] = clCreateBuffer(context, READ_WRITE, sizeof zeros, 0, &status));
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

static int tear_down(void) { return clReleaseMemObject(buffers[0]) | clReleaseMemObject(buffers[1]); }
