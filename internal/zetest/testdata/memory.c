// Allocations. All three types are the process's own memory, which the CPU device can use as it is.
#include "driver.h"
#include <sys/mman.h>

uint64_t device_bytes;
static void *ranges;

// A fresh allocation holds rubbish, up to a size beyond which its pages are left untouched.
enum { RUBBISH = 0xcd, RUBBISH_BYTES = 16 << 20, PAGE = 4096 };

static int by_range(const void *a, const void *b) {
	const struct memory *x = a, *y = b;
	return (x->base >= y->base + y->size) - (y->base >= x->base + x->size);
}

struct memory *memory_at(const void *p) {
	struct memory **m = tfind(&(struct memory){.base = (char *)p, .size = 1}, &ranges, by_range);
	return m ? *m : NULL;
}

// check_range sets *m to the allocation that holds a range, or to NULL for the application's own memory.
ze_result_t check_range(struct object *context, const void *p, size_t size, struct memory **m) {
	REQUIRE(p, INVALID_NULL_POINTER);
	if (!(*m = memory_at(p))) return OK;
	if ((*m)->object.destroyed) return violation(ERR(INVALID_ARGUMENT), "the memory has been freed");
	if (context_of(*m) != context) return violation(ERR(INVALID_ARGUMENT), "the memory is of another context");
	if (size > (size_t)((*m)->base + (*m)->size - (char *)p)) return violation(ERR(INVALID_SIZE), "the range leaves its allocation");
	return OK;
}

static void finalize_memory(void *object) {
	struct memory *m = object;
	tdelete(m, &ranges, by_range);
	if (m->type != ZE_MEMORY_TYPE_HOST) device_bytes -= m->size;
	munmap(m->base, m->size + PAGE);
}

static ze_result_t allocate(ze_context_handle_t h, const void *desc, ze_memory_type_t type, size_t size, size_t alignment,
		ze_device_handle_t device, void **out) {
	GET(struct object, context, CONTEXT, h);
	const ze_relaxed_allocation_limits_exp_desc_t *limits = extension(desc, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
	bool relaxed = limits && limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
	if (size == 0 || (size > MAX_ALLOCATION && !relaxed)) return ERR(UNSUPPORTED_SIZE);
	if (alignment & (alignment - 1) || alignment > PAGE) return ERR(UNSUPPORTED_ALIGNMENT);
	bool host = type == ZE_MEMORY_TYPE_HOST;
	if (size > MEMORY_SIZE - (host ? 0 : device_bytes)) return host ? ERR(OUT_OF_HOST_MEMORY) : ERR(OUT_OF_DEVICE_MEMORY);
	// The spare page keeps one allocation's end from being the next one's start.
	char *base = mmap(NULL, size + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (base == MAP_FAILED) return ERR(OUT_OF_HOST_MEMORY);
	memset(base, RUBBISH, MIN(size, RUBBISH_BYTES));
	struct memory *m = create(MEMORY, sizeof *m, context, finalize_memory);
	m->base = *out = base, m->size = size, m->type = type, m->device = device;
	tsearch(m, &ranges, by_range);
	if (!host) device_bytes += size;
	return OK;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t h, const ze_device_mem_alloc_desc_t *desc, size_t size, size_t alignment,
		ze_device_handle_t device, void **out) {
	ENTER;
	STYPE(desc, DEVICE_MEM_ALLOC_DESC);
	REQUIRE(is_device(device) && desc->ordinal == 0, INVALID_ARGUMENT);
	return allocate(h, desc, ZE_MEMORY_TYPE_DEVICE, size, alignment, device, out);
}

ze_result_t zeMemAllocHost(ze_context_handle_t h, const ze_host_mem_alloc_desc_t *desc, size_t size, size_t alignment, void **out) {
	ENTER;
	STYPE(desc, HOST_MEM_ALLOC_DESC);
	return allocate(h, desc, ZE_MEMORY_TYPE_HOST, size, alignment, NULL, out);
}

ze_result_t zeMemAllocShared(ze_context_handle_t h, const ze_device_mem_alloc_desc_t *desc, const ze_host_mem_alloc_desc_t *host_desc,
		size_t size, size_t alignment, ze_device_handle_t device, void **out) {
	ENTER;
	STYPE(desc, DEVICE_MEM_ALLOC_DESC);
	STYPE(host_desc, HOST_MEM_ALLOC_DESC);
	REQUIRE(!device || is_device(device), INVALID_ARGUMENT);
	return allocate(h, desc, ZE_MEMORY_TYPE_SHARED, size, alignment, device, out);
}

static ze_result_t allocation(ze_context_handle_t h, const void *p, size_t size, struct memory **m) {
	GET(struct object, context, CONTEXT, h);
	TRY(check_range(context, p, size, m));
	return *m ? OK : violation(ERR(INVALID_ARGUMENT), "the pointer is in no allocation");
}

ze_result_t zeMemFree(ze_context_handle_t h, void *p) {
	ENTER;
	struct memory *m;
	TRY(allocation(h, p, 0, &m));
	REQUIRE(p == m->base, INVALID_ARGUMENT);
	return destroy(MEMORY, m);
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t h, const void *p, ze_memory_allocation_properties_t *out, ze_device_handle_t *device) {
	ENTER;
	STYPE(out, MEMORY_ALLOCATION_PROPERTIES);
	struct memory *m = memory_at(p);
	out->type = m ? m->type : ZE_MEMORY_TYPE_UNKNOWN, out->id = (uintptr_t)m, out->pageSize = PAGE;
	if (device) *device = m ? m->device : NULL;
	return OK;
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t h, const void *p, void **base, size_t *size) {
	ENTER;
	struct memory *m;
	TRY(allocation(h, p, 0, &m));
	if (base) *base = m->base;
	if (size) *size = m->size;
	return OK;
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t h, ze_device_handle_t device, void *p, size_t size) {
	ENTER;
	REQUIRE(is_device(device), INVALID_NULL_HANDLE);
	struct memory *m;
	return allocation(h, p, size, &m);
}

ze_result_t zeContextEvictMemory(ze_context_handle_t h, ze_device_handle_t device, void *p, size_t size) {
	ENTER;
	struct memory *m;
	TRY(allocation(h, p, size, &m));
	return m->object.queued && !lost ? violation(OK, "queued work uses the memory") : OK;
}
