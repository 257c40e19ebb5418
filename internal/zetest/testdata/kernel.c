// Kernels, and launches, which keep the arguments and the group size that the kernel had when they were appended.
#include "driver.h"
#include <signal.h>

static void finalize_kernel(void *object) {
	struct kernel *k = object;
	if (k->probe) cl->clReleaseKernel(k->probe);
	if (k->run) cl->clReleaseKernel(k->run);
	for (uint32_t i = 0; i < k->signature->count; i++) free(k->arguments[i].value);
}

ze_result_t zeKernelCreate(ze_module_handle_t h, const ze_kernel_desc_t *desc, ze_kernel_handle_t *out) {
	ENTER;
	GET(struct module, m, MODULE, h);
	STYPE(desc, KERNEL_DESC);
	const struct signature *s = m->signatures.all, *end = s + m->signatures.count;
	while (s < end && strcmp(s->name, desc->pKernelName)) s++;
	if (s == end) return ERR(INVALID_KERNEL_NAME);
	struct kernel *k = create(KERNEL, sizeof *k, m, finalize_kernel);
	k->signature = s;
	pthread_mutex_init(&k->running, NULL);
	k->probe = cl->clCreateKernel(m->program, s->name, NULL), k->run = cl->clCreateKernel(m->program, s->name, NULL);
	if (!k->probe || !k->run) return destroy(KERNEL, k), ERR(UNKNOWN);
	cl->clGetKernelWorkGroupInfo(k->probe, cpu, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof k->required, k->required, NULL);
	*out = (void *)k;
	return OK;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t h) { ENTER; return destroy(KERNEL, h); }

#define KERNEL(k, h) ENTER; GET(struct kernel, k, KERNEL, h)

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t h, uint32_t x, uint32_t y, uint32_t z) {
	KERNEL(k, h);
	size_t group[3] = {x, y, z};
	double items = (double)x * y * z;
	if (items == 0 || items > MAX_GROUP || (k->required[0] && memcmp(group, k->required, sizeof group)))
		return ERR(INVALID_GROUP_SIZE_DIMENSION);
	memcpy(k->group, group, sizeof group);
	return OK;
}

// The suggestion divides the global size. It takes no notice of a required size, as the specification does not ask it to.
ze_result_t zeKernelSuggestGroupSize(ze_kernel_handle_t h, uint32_t x, uint32_t y, uint32_t z, uint32_t *gx, uint32_t *gy, uint32_t *gz) {
	KERNEL(k, h);
	uint32_t global[] = {x, y, z}, *group[] = {gx, gy, gz}, room = MAX_GROUP;
	REQUIRE(x && y && z, INVALID_GLOBAL_WIDTH_DIMENSION);
	for (int i = 0; i < 3; i++) {
		for (*group[i] = MIN(room, global[i]); global[i] % *group[i];) --*group[i];
		room /= *group[i];
	}
	return OK;
}

ze_result_t zeKernelSetGlobalOffsetExp(ze_kernel_handle_t h, uint32_t x, uint32_t y, uint32_t z) {
	KERNEL(k, h);
	k->offset[0] = x, k->offset[1] = y, k->offset[2] = z;
	return OK;
}

static struct argument copy_argument(size_t size, const void *value) {
	return (struct argument){true, size, value ? memcpy(malloc(size), value, size) : NULL};
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t h, uint32_t index, size_t size, const void *value) {
	KERNEL(k, h);
	if (index >= k->signature->count) return ERR(INVALID_KERNEL_ARGUMENT_INDEX);
	enum argument_kind kind = k->signature->kinds[index];
	if (kind == POINTER ? size != sizeof(void *) : cl->clSetKernelArg(k->probe, index, size, value) != CL_SUCCESS)
		return ERR(INVALID_KERNEL_ARGUMENT_SIZE);
	free(k->arguments[index].value);
	k->arguments[index] = copy_argument(size, value);
	return OK;
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t h, ze_kernel_indirect_access_flags_t flags) { KERNEL(k, h); k->indirect = flags; return OK; }

ze_result_t zeKernelGetIndirectAccess(ze_kernel_handle_t h, ze_kernel_indirect_access_flags_t *flags) { KERNEL(k, h); *flags = k->indirect; return OK; }

ze_result_t zeKernelGetName(ze_kernel_handle_t h, size_t *size, char *out) { KERNEL(k, h); return copy_text(k->signature->name, size, out); }

ze_result_t zeKernelGetProperties(ze_kernel_handle_t h, ze_kernel_properties_t *p) {
	KERNEL(k, h);
	STYPE(p, KERNEL_PROPERTIES);
	cl_ulong local = 0;
	cl->clGetKernelWorkGroupInfo(k->probe, cpu, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, NULL);
	*p = (ze_kernel_properties_t){.stype = p->stype, .pNext = p->pNext, .numKernelArgs = k->signature->count,
		.requiredGroupSizeX = k->required[0], .requiredGroupSizeY = k->required[1], .requiredGroupSizeZ = k->required[2],
		.maxSubgroupSize = 16, .maxNumSubgroups = MAX_GROUP / 16, .localMemSize = local};
	ze_kernel_preferred_group_size_properties_t *preferred = extension(p, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES);
	if (preferred) preferred->preferredMultiple = 16;
	return OK;
}

static void *pointer_in(const struct argument *a) { return a->value ? *(void **)a->value : NULL; }

static struct sigaction covered;

static void on_fault(int signal, siginfo_t *info, void *context) { covered.sa_sigaction(signal, info, context); }

// Intel's driver may install its SIGSEGV handler when it moves shared memory, without SA_ONSTACK.
static void migrate(void) {
	struct sigaction now;
	sigaction(SIGSEGV, NULL, &now);
	if (now.sa_sigaction != on_fault) sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, &covered);
}

static ze_result_t use_pointer(struct command *c, struct kernel *k, uint32_t index) {
	struct memory *m;
	TRY(check_range(context_of(k), pointer_in(&k->arguments[index]), 0, &m));
	if (!m) return violation(ERR(INVALID_ARGUMENT), "argument %u of %s is in no allocation", index, k->signature->name);
	if (m->size > 4ull << 30 && !((struct module *)k->object.parent)->large_buffers)
		return violation(ERR(INVALID_ARGUMENT), "%s was not built for buffers over 4 GB", k->signature->name);
	if (m->type == ZE_MEMORY_TYPE_SHARED) migrate();
	use(c, m);
	return OK;
}

ze_result_t prepare_launch(struct command *c, struct kernel *k, const ze_group_count_t *groups) {
	const struct signature *s = k->signature;
	if (!k->group[0]) return violation(ERR(INVALID_GROUP_SIZE_DIMENSION), "the group size of %s is not set", s->name);
	REQUIRE(groups->groupCountX && groups->groupCountY && groups->groupCountZ, INVALID_GLOBAL_WIDTH_DIMENSION);
	use(c, k);
	struct launch *l = c->launch = calloc(1, sizeof *l + s->count * sizeof *l->arguments);
	l->kernel = k;
	uint32_t counts[] = {groups->groupCountX, groups->groupCountY, groups->groupCountZ};
	for (int i = 0; i < 3; i++) l->offset[i] = k->offset[i], l->group[i] = k->group[i], l->global[i] = k->group[i] * counts[i];
	size_t local = 0;
	for (uint32_t i = 0; i < s->count; i++) {
		const struct argument *a = &k->arguments[i];
		if (!a->set) return violation(ERR(INVALID_ARGUMENT), "argument %u of %s is not set", i, s->name);
		if (s->kinds[i] == POINTER && pointer_in(a)) TRY(use_pointer(c, k, i));
		if (s->kinds[i] == LOCAL && (local += a->size) > MAX_LOCAL) return ERR(OUT_OF_DEVICE_MEMORY);
		l->arguments[i] = copy_argument(a->size, a->value);
	}
	return OK;
}

void free_launch(struct launch *l) {
	for (uint32_t i = 0; i < l->kernel->signature->count; i++) free(l->arguments[i].value);
	free(l);
}

cl_int run_launch(cl_command_queue queue, const struct launch *l) {
	struct kernel *k = l->kernel;
	cl_int status = CL_SUCCESS;
	pthread_mutex_lock(&k->running);
	for (uint32_t i = 0; i < k->signature->count && !status; i++) {
		const struct argument *a = &l->arguments[i];
		status = k->signature->kinds[i] == POINTER ? set_pointer_argument(k->run, i, pointer_in(a)) : cl->clSetKernelArg(k->run, i, a->size, a->value);
	}
	if (!status) status = cl->clEnqueueNDRangeKernel(queue, k->run, 3, l->offset, l->global, l->group, 0, NULL, NULL);
	pthread_mutex_unlock(&k->running);
	return status ?: cl->clFinish(queue);
}
