// Command lists, immediate and regular, and what can be appended to them.
#include "driver.h"

static void clear_list(void *object) {
	struct list *l = object;
	while (l->count) release_command(l->recorded[--l->count]);
	free(l->recorded);
	l->recorded = NULL, l->closed = false;
}

ze_result_t zeCommandListCreate(ze_context_handle_t h, ze_device_handle_t device, const ze_command_list_desc_t *desc,
		ze_command_list_handle_t *out) {
	ENTER;
	GET(struct object, context, CONTEXT, h);
	STYPE(desc, COMMAND_LIST_DESC);
	REQUIRE(is_device(device) && desc->commandQueueGroupOrdinal < QUEUE_GROUPS, INVALID_ARGUMENT);
	REQUIRE(settings.later || desc->flags < LIST_IN_ORDER, INVALID_ENUMERATION);
	struct list *l = create(LIST, sizeof *l, context, clear_list);
	l->ordinal = desc->commandQueueGroupOrdinal, l->in_order = desc->flags & LIST_IN_ORDER;
	*out = (void *)l;
	return OK;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t h, ze_device_handle_t device, const ze_command_queue_desc_t *desc,
		ze_command_list_handle_t *out) {
	ENTER;
	GET(struct object, context, CONTEXT, h);
	TRY(check_queue(device, desc));
	struct list *l = create(LIST, sizeof *l, context, NULL);
	l->immediate = true, l->ordinal = desc->ordinal, l->in_order = desc->flags & QUEUE_IN_ORDER;
	l->stream.synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
	*out = (void *)l;
	return OK;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t h) { ENTER; return destroy(LIST, h); }

ze_result_t zeCommandListClose(ze_command_list_handle_t h) {
	ENTER;
	GET(struct list, l, LIST, h);
	l->closed = !l->immediate;
	return OK;
}

ze_result_t zeCommandListReset(ze_command_list_handle_t h) {
	ENTER;
	GET(struct list, l, LIST, h);
	if (l->object.queued) violation(OK, "queued work uses the command list");
	clear_list(l);
	return OK;
}

ze_result_t later_zeCommandListHostSynchronize(ze_command_list_handle_t h, uint64_t timeout) {
	LOCK;
	TRY(enter("zeCommandListHostSynchronize"));
	GET(struct list, l, LIST, h);
	REQUIRE(l->immediate, INVALID_ARGUMENT);
	return await(l, idle, timeout);
}

static ze_result_t use_event(struct list *l, struct command *c, ze_event_handle_t h) {
	GET(struct event, e, EVENT, h);
	if (context_of(e) != context_of(l)) return violation(ERR(INVALID_ARGUMENT), "the event is of another context");
	use(c, e);
	return OK;
}

static ze_result_t use_range(struct list *l, struct command *c, const void *p, size_t size) {
	struct memory *m;
	TRY(check_range(context_of(l), p, size, &m));
	use(c, m);
	return OK;
}

static ze_result_t begin(struct list *l, struct command *c, ze_event_handle_t signal, uint32_t count, ze_event_handle_t *waits) {
	REQUIRE(!l->closed, INVALID_ARGUMENT);
	REQUIRE(waits || count == 0, INVALID_SIZE);
	for (c->waits = 0; c->waits < count; c->waits++) TRY(use_event(l, c, waits[c->waits]));
	c->signal = (void *)signal;
	c->after_earlier = c->before_later = l->in_order;
	return signal ? use_event(l, c, signal) : OK;
}

static ze_result_t append(struct list *l, struct command *c) {
	if (l->immediate) {
		submit(&l->stream, &l->object, &l->object, c);
		return l->stream.synchronous ? await(l, idle, UINT64_MAX) : OK;
	}
	l->recorded = realloc(l->recorded, ++l->count * sizeof *l->recorded);
	(l->recorded[l->count - 1] = c)->references++;
	return OK;
}

static void drop(struct command **c) { release_command(*c); }

// BEGIN declares the list l and the command c.
#define BEGIN(operation, signal, count, waits) \
	ENTER; \
	GET(struct list, l, LIST, h); \
	__attribute__((cleanup(drop))) struct command *c = new_command(operation); \
	TRY(begin(l, c, signal, count, waits))
#define EVENTS ze_event_handle_t signal, uint32_t count, ze_event_handle_t *waits

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t h, EVENTS) {
	BEGIN(NOTHING, signal, count, waits);
	// With events to wait for, the specification promises nothing about earlier commands.
	c->after_earlier |= count == 0, c->before_later = true;
	return append(l, c);
}

ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t h, uint32_t count, ze_event_handle_t *waits) {
	BEGIN(NOTHING, NULL, count, waits);
	c->before_later = true;
	return append(l, c);
}

ze_result_t zeCommandListAppendSignalEvent(ze_command_list_handle_t h, ze_event_handle_t event) {
	BEGIN(NOTHING, event, 0, NULL);
	REQUIRE(event, INVALID_NULL_HANDLE);
	return append(l, c);
}

ze_result_t zeCommandListAppendEventReset(ze_command_list_handle_t h, ze_event_handle_t event) {
	BEGIN(RESET, NULL, 0, NULL);
	TRY(use_event(l, c, event));
	c->subject = (void *)event;
	return append(l, c);
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t h, uint64_t *to, EVENTS) {
	BEGIN(TIMESTAMP, signal, count, waits);
	REQUIRE(memory_at(to) && (uintptr_t)to % sizeof *to == 0, INVALID_ARGUMENT);
	TRY(use_range(l, c, c->to = to, sizeof *to));
	return append(l, c);
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t h, void *to, const void *from, size_t size, EVENTS) {
	BEGIN(COPY, signal, count, waits);
	TRY(use_range(l, c, c->to = to, c->size = size));
	TRY(use_range(l, c, c->from = from, size));
	REQUIRE((char *)to >= (char *)from + size || (char *)from >= (char *)to + size, OVERLAPPING_REGIONS);
	return append(l, c);
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t h, void *to, const void *pattern, size_t pattern_size, size_t size, EVENTS) {
	BEGIN(FILL, signal, count, waits);
	REQUIRE(__builtin_popcountl(pattern_size) == 1 && pattern_size <= (l->ordinal == COPY_GROUP ? 1 : MAX_PATTERN), INVALID_SIZE);
	REQUIRE(memory_at(to), INVALID_ARGUMENT);
	TRY(use_range(l, c, c->to = to, c->size = size));
	memcpy(c->pattern, pattern, c->pattern_size = pattern_size);
	return append(l, c);
}

ze_result_t zeCommandListAppendMemoryPrefetch(ze_command_list_handle_t h, const void *p, size_t size) {
	BEGIN(NOTHING, NULL, 0, NULL);
	TRY(use_range(l, c, p, size));
	return append(l, c);
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t h, ze_kernel_handle_t kernel, const ze_group_count_t *groups, EVENTS) {
	BEGIN(LAUNCH, signal, count, waits);
	GET(struct kernel, k, KERNEL, kernel);
	REQUIRE(l->ordinal != COPY_GROUP, INVALID_COMMAND_LIST_TYPE);
	REQUIRE(context_of(k) == context_of(l), INVALID_ARGUMENT);
	TRY(prepare_launch(c, k, groups));
	return append(l, c);
}
