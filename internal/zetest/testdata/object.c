// Handles, their counts and their lifetimes, and contexts, which are nothing more.
#include "driver.h"

const char *const kind_names[KINDS] = {
	"context", "command queue", "command list", "fence", "event pool", "event", "memory", "module", "build log", "kernel",
};
long live[KINDS];
static void *handles;

static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }

void *create(enum kind kind, size_t size, void *parent, void (*finalize)(void *)) {
	struct object *o = calloc(1, size);
	*o = (struct object){.kind = kind, .parent = parent, .references = 1, .finalize = finalize};
	if (parent) o->parent->references++, o->parent->children++;
	tsearch(o, &handles, by_address);
	live[kind]++;
	return o;
}

void *find(enum kind kind, const void *handle) {
	struct object **o = tfind(handle, &handles, by_address);
	return o && (*o)->kind == kind ? *o : NULL;
}

ze_result_t destroy(enum kind kind, const void *handle) {
	GET(struct object, o, kind, handle);
	if (o->queued && !lost) violation(OK, "queued work uses the %s", kind_names[kind]);
	if (o->children) violation(OK, "%d objects of the %s are alive", o->children, kind_names[kind]);
	if (o->parent) o->parent->children--;
	tdelete(o, &handles, by_address);
	live[kind]--;
	o->destroyed = true;
	release(o);
	return OK;
}

void release(struct object *o) {
	if (--o->references) return;
	if (o->finalize) o->finalize(o);
	if (o->parent) release(o->parent);
	free(o);
}

struct object *context_of(void *object) {
	struct object *o = object;
	return o->parent ? context_of(o->parent) : o;
}

static ze_result_t create_context(const ze_context_desc_t *desc, ze_context_handle_t *out) {
	STYPE(desc, CONTEXT_DESC);
	*out = create(CONTEXT, sizeof(struct object), NULL, NULL);
	return OK;
}

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *out) {
	ENTER;
	return create_context(desc, out);
}

ze_result_t zeContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t count, ze_device_handle_t *devices,
		ze_context_handle_t *out) {
	ENTER;
	for (uint32_t i = 0; i < count; i++) REQUIRE(is_device(devices[i]), INVALID_NULL_HANDLE);
	return create_context(desc, out);
}

ze_result_t zeContextDestroy(ze_context_handle_t h) { ENTER; return destroy(CONTEXT, h); }

ze_result_t zeContextGetStatus(ze_context_handle_t h) { ENTER; GET(struct object, context, CONTEXT, h); return OK; }
