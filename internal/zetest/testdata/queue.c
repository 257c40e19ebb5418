// Command queues and fences. A fence is an event under another kind of handle.
#include "driver.h"

struct queue { struct object object; uint32_t ordinal; struct stream stream; };

ze_result_t check_queue(ze_device_handle_t device, const ze_command_queue_desc_t *desc) {
	STYPE(desc, COMMAND_QUEUE_DESC);
	REQUIRE(is_device(device) && desc->ordinal < QUEUE_GROUPS && desc->index == 0, INVALID_ARGUMENT);
	REQUIRE(settings.later || desc->flags < QUEUE_IN_ORDER, INVALID_ENUMERATION);
	return OK;
}

ze_result_t zeCommandQueueCreate(ze_context_handle_t h, ze_device_handle_t device, const ze_command_queue_desc_t *desc,
		ze_command_queue_handle_t *out) {
	ENTER;
	GET(struct object, context, CONTEXT, h);
	TRY(check_queue(device, desc));
	struct queue *q = create(QUEUE, sizeof *q, context, NULL);
	q->ordinal = desc->ordinal, q->stream.synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
	*out = (void *)q;
	return OK;
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t h) { ENTER; return destroy(QUEUE, h); }

static ze_result_t check_list(struct queue *q, ze_command_list_handle_t h) {
	GET(struct list, l, LIST, h);
	REQUIRE(l->closed && context_of(l) == context_of(q), INVALID_ARGUMENT);
	REQUIRE(l->ordinal == q->ordinal, INVALID_COMMAND_LIST_TYPE);
	for (size_t i = 0; i < l->count; i++)
		for (size_t j = 0; j < l->recorded[i]->use_count; j++) {
			struct object *o = l->recorded[i]->uses[j];
			if (o->destroyed) return violation(ERR(INVALID_ARGUMENT), "the list uses a destroyed %s", kind_names[o->kind]);
		}
	return OK;
}

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t h, uint32_t count, ze_command_list_handle_t *lists,
		ze_fence_handle_t fence) {
	ENTER;
	GET(struct queue, q, QUEUE, h);
	REQUIRE(count > 0, INVALID_SIZE);
	struct event *f = find(FENCE, fence);
	REQUIRE(!fence || (f && f->object.parent == &q->object), INVALID_SYNCHRONIZATION_OBJECT);
	for (uint32_t i = 0; i < count; i++) TRY(check_list(q, lists[i]));
	for (uint32_t i = 0; i < count; i++) {
		struct list *l = (void *)lists[i];
		for (size_t j = 0; j < l->count; j++) submit(&q->stream, &q->object, &l->object, l->recorded[j]);
		// Lists run one after another. This barrier is the queue's: the list is free once its own commands are done.
		struct command *end = new_command(NOTHING);
		end->after_earlier = end->before_later = true;
		if (i == count - 1) use(end, end->signal = f);
		submit(&q->stream, &q->object, &q->object, end);
		release_command(end);
	}
	return q->stream.synchronous ? await(q, idle, UINT64_MAX) : OK;
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t h, uint64_t timeout) {
	ENTER;
	GET(struct queue, q, QUEUE, h);
	return await(q, idle, timeout);
}

ze_result_t zeFenceCreate(ze_command_queue_handle_t h, const ze_fence_desc_t *desc, ze_fence_handle_t *out) {
	ENTER;
	GET(struct queue, q, QUEUE, h);
	STYPE(desc, FENCE_DESC);
	struct event *f = create(FENCE, sizeof *f, q, NULL);
	f->signalled = desc->flags & ZE_FENCE_FLAG_SIGNALED;
	*out = (void *)f;
	return OK;
}

ze_result_t zeFenceDestroy(ze_fence_handle_t h) { ENTER; return destroy(FENCE, h); }

ze_result_t zeFenceHostSynchronize(ze_fence_handle_t h, uint64_t timeout) {
	ENTER;
	GET(struct event, f, FENCE, h);
	return await(f, is_signalled, timeout);
}

ze_result_t zeFenceQueryStatus(ze_fence_handle_t h) { ENTER; GET(struct event, f, FENCE, h); return await(f, is_signalled, 0); }

ze_result_t zeFenceReset(ze_fence_handle_t h) {
	ENTER;
	GET(struct event, f, FENCE, h);
	if (f->object.queued) violation(OK, "queued work uses the fence");
	f->signalled = false;
	return OK;
}
