// A Level Zero driver for tests, which runs kernels on the Intel OpenCL CPU device.
// One lock guards all of its state. Each entry point takes it with ENTER.
#pragma once
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK ZE_RESULT_SUCCESS
#define ERR(name) ZE_RESULT_ERROR_##name
#define TRY(call) do { ze_result_t result_ = (call); if (result_ != OK) return result_; } while (0)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define COUNT(array) (sizeof(array) / sizeof *(array))

// From versions of the specification after 1.4.
enum { QUEUE_IN_ORDER = 2, LIST_IN_ORDER = 8, STYPE_IP_VERSION = 0x1000f, STYPE_INIT_DRIVERS = 0x20021 };

// control.c: what tests set and read.

struct settings { uint64_t later, nanoseconds, bits, kernel_bits, sub_devices, large; };
extern struct settings settings;
extern pthread_mutex_t lock;
extern bool lost, held, hung;
extern __thread const char *current;

ze_result_t enter(const char *function);
void leave(int *);
#define LOCK __attribute__((cleanup(leave))) int locked_ = pthread_mutex_lock(&lock)
#define ENTER LOCK; TRY(enter(__func__))

// violation records a breach of the specification, and returns result.
ze_result_t violation(ze_result_t result, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define REQUIRE(condition, error) do { if (!(condition)) return violation(ERR(error), "requires %s", #condition); } while (0)
#define STYPE(p, type) REQUIRE((p) && (p)->stype == ZE_STRUCTURE_TYPE_##type, INVALID_ARGUMENT)

enum { TICK_NS = 80 };
uint64_t host_ns(void);
uint64_t ticks(unsigned bits);

// object.c: handles and their lifetimes.

enum kind { CONTEXT, QUEUE, LIST, FENCE, POOL, EVENT, MEMORY, MODULE, LOG, KERNEL, KINDS };
extern const char *const kind_names[KINDS];
extern long live[KINDS];

// An object outlives its handle while commands or children refer to it, so that a violation is no crash.
struct object {
	enum kind kind;
	struct object *parent;
	int references, children, queued;
	bool destroyed;
	void (*finalize)(void *);
};

void *create(enum kind, size_t size, void *parent, void (*finalize)(void *));
void *find(enum kind, const void *handle);
ze_result_t destroy(enum kind, const void *handle);
void release(struct object *);
struct object *context_of(void *object);
#define GET(type, name, kind, handle) \
	type *name = find(kind, handle); \
	if (!name) return violation(ERR(INVALID_NULL_HANDLE), "the %s is not a live handle", kind_names[kind])

// device.c

#define MAX_ALLOCATION (settings.large ? MEMORY_SIZE : (4ull << 30) - 8192)
#define MEMORY_SIZE (16ull << 30)
enum { MAX_GROUP = 512, MAX_LOCAL = 32 << 10, MAX_PATTERN = 128, COPY_GROUP = 1, QUEUE_GROUPS = 2 };
bool is_device(ze_device_handle_t);
ze_device_handle_t root_device(void);
void describe(ze_device_handle_t, ze_device_properties_t *);
void *extension(const void *desc, int stype);
uint32_t enumerate(uint32_t *count, const void *items, uint32_t available);

// opencl.c

extern cl_icd_dispatch *cl;
extern cl_device_id cpu;
extern cl_context cpu_context;
extern cl_int (*set_pointer_argument)(cl_kernel, cl_uint, const void *);
bool open_cpu(void);

// memory.c

struct memory { struct object object; char *base; size_t size; ze_memory_type_t type; ze_device_handle_t device; };
extern uint64_t device_bytes;
struct memory *memory_at(const void *);
ze_result_t check_range(struct object *context, const void *, size_t size, struct memory **);

// event.c

struct event { struct object object; uint32_t index; bool signalled, host_visible, timestamps; uint64_t start, end; };
void signal_event(struct event *, uint64_t start);
bool is_signalled(void *event);

// spirv.c

enum { MAX_ARGUMENTS = 256 };
enum argument_kind { VALUE, POINTER, LOCAL };
struct signature { char name[2048]; uint32_t count; uint8_t kinds[MAX_ARGUMENTS]; };
struct signatures { uint32_t count; struct signature *all; };
bool read_signatures(const void *module, size_t size, struct signatures *);
size_t constant_size(const void *module, size_t size, uint32_t id);

// module.c and kernel.c

struct module { struct object object; cl_program program; struct signatures signatures; bool large_buffers; };
struct argument { bool set; size_t size; void *value; };
struct kernel {
	struct object object;
	const struct signature *signature;
	cl_kernel probe; // checks arguments as they are set
	cl_kernel run;   // gets them under running, when a launch starts
	pthread_mutex_t running;
	struct argument arguments[MAX_ARGUMENTS];
	size_t group[3], required[3], offset[3];
	ze_kernel_indirect_access_flags_t indirect;
};
struct launch { struct kernel *kernel; size_t offset[3], global[3], group[3]; struct argument arguments[]; };
ze_result_t copy_text(const char *text, size_t *size, char *out);
struct command;
ze_result_t prepare_launch(struct command *, struct kernel *, const ze_group_count_t *);
void free_launch(struct launch *);
cl_int run_launch(cl_command_queue, const struct launch *);

// engine.c: runs commands.

enum operation { NOTHING, COPY, FILL, LAUNCH, TIMESTAMP, RESET };
struct command {
	const char *function;
	int references;
	enum operation operation;
	bool after_earlier, before_later;
	// Everything that it needs. The first waits of them are the events that it waits for.
	struct object **uses;
	size_t use_count, waits;
	struct event *signal, *subject;
	void *to;
	const void *from;
	size_t size, pattern_size;
	char pattern[MAX_PATTERN];
	struct launch *launch;
};
// A stream holds the unfinished commands of a queue or an immediate list.
struct stream { struct job *first, *last; struct stream *next; bool synchronous; };

struct command *new_command(enum operation);
void use(struct command *, void *object);
void release_command(struct command *);
bool start_engine(void);
void submit(struct stream *, struct object *owner, struct object *list, struct command *);
void wake(void);
void lose_device(void);
ze_result_t await(void *object, bool (*done)(void *), uint64_t timeout);
bool idle(void *object);

// list.c

struct list {
	struct object object;
	bool immediate, in_order, closed;
	uint32_t ordinal;
	struct stream stream;
	struct command **recorded;
	size_t count;
};
ze_result_t check_queue(ze_device_handle_t, const ze_command_queue_desc_t *);
