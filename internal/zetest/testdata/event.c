// Event pools and events.
#include "driver.h"

struct pool { struct object object; ze_event_pool_flags_t flags; uint32_t count; bool taken[]; };

ze_result_t zeEventPoolCreate(ze_context_handle_t h, const ze_event_pool_desc_t *desc, uint32_t count, ze_device_handle_t *devices,
		ze_event_pool_handle_t *out) {
	ENTER;
	GET(struct object, context, CONTEXT, h);
	STYPE(desc, EVENT_POOL_DESC);
	REQUIRE(desc->count > 0, INVALID_SIZE);
	for (uint32_t i = 0; i < count; i++) REQUIRE(is_device(devices[i]), INVALID_NULL_HANDLE);
	struct pool *pool = create(POOL, sizeof *pool + desc->count, context, NULL);
	pool->flags = desc->flags, pool->count = desc->count;
	*out = (void *)pool;
	return OK;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t h) { ENTER; return destroy(POOL, h); }

ze_result_t zeEventCreate(ze_event_pool_handle_t h, const ze_event_desc_t *desc, ze_event_handle_t *out) {
	ENTER;
	GET(struct pool, pool, POOL, h);
	STYPE(desc, EVENT_DESC);
	REQUIRE(desc->index < pool->count && !pool->taken[desc->index], INVALID_ARGUMENT);
	pool->taken[desc->index] = true;
	struct event *e = create(EVENT, sizeof *e, pool, NULL);
	e->index = desc->index;
	e->host_visible = pool->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
	e->timestamps = pool->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
	*out = (void *)e;
	return OK;
}

ze_result_t zeEventDestroy(ze_event_handle_t h) {
	ENTER;
	GET(struct event, e, EVENT, h);
	((struct pool *)e->object.parent)->taken[e->index] = false;
	return destroy(EVENT, h);
}

void signal_event(struct event *e, uint64_t start) {
	if (e->signalled) violation(OK, "the event is signalled again without a reset");
	e->signalled = true, e->start = start, e->end = ticks(settings.kernel_bits);
}

bool is_signalled(void *event) { return ((struct event *)event)->signalled; }

#define HOST_EVENT(e, h) ENTER; GET(struct event, e, EVENT, h); REQUIRE(e->host_visible, INVALID_SYNCHRONIZATION_OBJECT)

ze_result_t zeEventHostSignal(ze_event_handle_t h) {
	HOST_EVENT(e, h);
	signal_event(e, ticks(settings.kernel_bits));
	wake();
	return OK;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t h, uint64_t timeout) { HOST_EVENT(e, h); return await(e, is_signalled, timeout); }

ze_result_t zeEventQueryStatus(ze_event_handle_t h) { HOST_EVENT(e, h); return await(e, is_signalled, 0); }

ze_result_t zeEventHostReset(ze_event_handle_t h) {
	HOST_EVENT(e, h);
	if (e->object.queued) violation(OK, "queued work uses the event");
	e->signalled = false;
	return OK;
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t h, ze_kernel_timestamp_result_t *out) {
	HOST_EVENT(e, h);
	REQUIRE(e->timestamps, INVALID_SYNCHRONIZATION_OBJECT);
	TRY(await(e, is_signalled, 0));
	*out = (ze_kernel_timestamp_result_t){{e->start, e->end}, {e->start, e->end}};
	return OK;
}
