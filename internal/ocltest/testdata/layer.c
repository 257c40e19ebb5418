/*
 * An OpenCL layer that fails calls on request, counts them, and follows the references that the application holds.
 *
 * Every OpenCL argument is an integer or a pointer, and on x86-64 the caller cleans the stack. So one wrapper
 * that passes on 14 words, the most that any function takes, serves them all.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n
typedef word (*entry)(PARAMETERS);

/* In the order of the fields of Live in layer.go. */
enum kind { NOTHING, CONTEXT, QUEUE, MEMORY, PROGRAM, KERNEL, EVENT, KINDS };

/* A driver's pointers to an extension function are its own, so each has a wrapper for several drivers. */
enum { DRIVERS = 3 };

struct function {
	const char *name;
	enum kind creates;      /* what the result is */
	int status, event;      /* the positions, from 1, of errcode_ret and of the event that it returns */
	bool retains, releases; /* its first argument */
	bool frees;             /* its second argument */

	entry next[DRIVERS];
	int64_t calls, skip, failures; /* negative failures never run out */
	cl_int code;
};

struct object {
	word handle;
	enum kind kind;
	int64_t references, kernels;
	struct object *program; /* of a kernel */
};

#define EXTENSION CORE
enum {
#define CORE(function, ...) id_##function,
#include "functions.h"
#undef CORE
	FUNCTIONS
};

static struct function functions[] = {
#define CORE(function, ...) {.name = #function, __VA_ARGS__},
#include "functions.h"
#undef CORE
};
#undef EXTENSION

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *objects;
static int64_t live[KINDS], early_releases;
static cl_icd_dispatch below, dispatch;

static int by_handle(const void *a, const void *b) {
	word x = ((const struct object *)a)->handle, y = ((const struct object *)b)->handle;
	return (x > y) - (x < y);
}

static struct object *find(word handle) {
	struct object key = {.handle = handle}, **found = tfind(&key, &objects, by_handle);
	return found ? *found : NULL;
}

/* origin is the first argument of the call: for a kernel, its program or the kernel that it is a clone of. */
static void created(word handle, enum kind kind, word origin) {
	struct object *o = calloc(1, sizeof *o);
	if (!o) abort();
	*o = (struct object){.handle = handle, .kind = kind, .references = 1};
	struct object *from = kind == KERNEL ? find(origin) : NULL;
	if (from) o->program = from->kind == KERNEL ? from->program : from;
	if (o->program) o->program->kernels++;
	if (!tsearch(o, &objects, by_handle)) abort();
	live[kind]++;
}

static void free_if_unused(struct object *o) {
	if (o->references == 0 && o->kernels == 0) free(o);
}

static void released(word handle) {
	struct object *o = find(handle);
	if (!o || --o->references > 0) return;
	tdelete(o, &objects, by_handle);
	live[o->kind]--;
	if (o->kernels > 0) early_releases++;
	if (o->program) {
		o->program->kernels--;
		free_if_unused(o->program);
	}
	free_if_unused(o);
}

/* before returns the code to fail with. It notes a release first, since the driver may reuse the address at once. */
static cl_int before(struct function *fn, const word *args) {
	fn->calls++;
	if (fn->skip > 0) {
		fn->skip--;
	} else if (fn->failures != 0) {
		if (fn->failures > 0) fn->failures--;
		return fn->code;
	}
	struct object *o = fn->retains ? find(args[0]) : NULL;
	if (o) o->references++;
	if (fn->releases) released(args[0]);
	if (fn->frees) released(args[1]);
	return CL_SUCCESS;
}

static bool returns_pointer(const struct function *fn) { return fn->status || fn->creates; }

static void after(const struct function *fn, const word *args, word result) {
	if (returns_pointer(fn) ? !result : (cl_int)result != CL_SUCCESS) return;
	if (fn->creates) created(result, fn->creates, args[0]);
	if (fn->event && args[fn->event - 1]) created(*(word *)args[fn->event - 1], EVENT, 0);
	if (fn == &functions[id_clCreateKernelsInProgram] && args[2]) {
		size_t count = 0;
		below.clGetProgramInfo((cl_program)args[0], CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
		for (size_t i = 0; i < count; i++) created(((word *)args[2])[i], KERNEL, args[0]);
	}
}

static word call(struct function *fn, int driver, const word *a) {
	pthread_mutex_lock(&lock);
	cl_int code = before(fn, a);
	pthread_mutex_unlock(&lock);
	if (code != CL_SUCCESS) {
		if (fn->status && a[fn->status - 1]) *(cl_int *)a[fn->status - 1] = code;
		return returns_pointer(fn) ? 0 : (word)code;
	}
	word result = fn->next[driver](a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
	pthread_mutex_lock(&lock);
	after(fn, a, result);
	pthread_mutex_unlock(&lock);
	return result;
}

#define WRAPPER(function, driver) \
	static word wrap##driver##_##function(PARAMETERS) { \
		return call(&functions[id_##function], driver, (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n}); \
	}
#define CORE(function, ...) WRAPPER(function, 0)
#define EXTENSION(function, ...) WRAPPER(function, 0) WRAPPER(function, 1) WRAPPER(function, 2)
#include "functions.h"
#undef CORE
#undef EXTENSION

static const entry extension_wrappers[FUNCTIONS][DRIVERS] = {
#define CORE(function, ...)
#define EXTENSION(function, ...) [id_##function] = {wrap0_##function, wrap1_##function, wrap2_##function},
#include "functions.h"
#undef CORE
#undef EXTENSION
};

static struct function *named(const char *name) {
	for (int id = 0; id < FUNCTIONS; id++)
		if (strcmp(functions[id].name, name) == 0) return &functions[id];
	return NULL;
}

static void *extension_address(cl_platform_id platform, const char *name) {
	entry address = (entry)below.clGetExtensionFunctionAddressForPlatform(platform, name);
	struct function *fn = address ? named(name) : NULL;
	if (!fn || !extension_wrappers[fn - functions][0]) return address;
	pthread_mutex_lock(&lock);
	int driver = 0;
	while (fn->next[driver] && fn->next[driver] != address)
		if (++driver == DRIVERS) abort();
	fn->next[driver] = address;
	pthread_mutex_unlock(&lock);
	return extension_wrappers[fn - functions][driver];
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret) {
	const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
	if (name != CL_LAYER_API_VERSION || (value && size < sizeof version)) return CL_INVALID_VALUE;
	if (value) memcpy(value, &version, sizeof version);
	if (size_ret) *size_ret = sizeof version;
	return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_ret, const cl_icd_dispatch **dispatch_ret) {
	const cl_uint known = sizeof dispatch / sizeof(void *);
	*entries_ret = entries < known ? entries : known;
	memcpy(&below, target, *entries_ret * sizeof(void *));
	dispatch = below;
#define CORE(function, ...) \
	functions[id_##function].next[0] = (entry)below.function; \
	dispatch.function = (void *)wrap0_##function;
#define EXTENSION(function, ...)
#include "functions.h"
	dispatch.clGetExtensionFunctionAddressForPlatform = extension_address;
	*dispatch_ret = &dispatch;
	return CL_SUCCESS;
}

/* What layer.go calls. Those that take a name return -1 if it is not in functions.h. */

int64_t ocltest_fail(const char *name, cl_int code, int64_t skip, int64_t failures) {
	struct function *fn = named(name);
	if (!fn) return -1;
	pthread_mutex_lock(&lock);
	fn->code = code, fn->skip = skip, fn->failures = failures;
	pthread_mutex_unlock(&lock);
	return 0;
}

static int64_t read_counter(const int64_t *counter) {
	pthread_mutex_lock(&lock);
	int64_t value = *counter;
	pthread_mutex_unlock(&lock);
	return value;
}

int64_t ocltest_calls(const char *name) {
	struct function *fn = named(name);
	return fn ? read_counter(&fn->calls) : -1;
}

int64_t ocltest_live(enum kind kind) { return read_counter(&live[kind]); }

int64_t ocltest_early_releases(void) { return read_counter(&early_releases); }
