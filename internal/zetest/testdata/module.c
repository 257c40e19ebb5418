// Modules and build logs. Build flags are ignored, apart from the one for buffers over 4 GB.
#include "driver.h"

struct log { struct object object; char *text; };

// A native binary is this header, the signatures and the CPU device's own binary.
struct native { uint64_t checksum; uint32_t kernels, large_buffers; };

static uint64_t checksum(const uint8_t *binary, size_t size) {
	uint64_t sum = 0xcbf29ce484222325;
	for (size_t i = sizeof sum; i < size; i++) sum = (sum ^ binary[i]) * 0x100000001b3;
	return sum;
}

static char *log_of(cl_program program) {
	size_t size = 0;
	cl->clGetProgramBuildInfo(program, cpu, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
	char *text = calloc(1, size + 1);
	cl->clGetProgramBuildInfo(program, cpu, CL_PROGRAM_BUILD_LOG, size, text, NULL);
	return text;
}

static ze_result_t build(struct module *m, char **log) {
	if (!cl->clBuildProgram(m->program, 1, &cpu, "", NULL, NULL)) return OK;
	*log = log_of(m->program);
	return ERR(MODULE_BUILD_FAILURE);
}

static ze_result_t load_native(struct module *m, const uint8_t *binary, size_t size, char **log) {
	struct native header;
	if (size < sizeof header) return ERR(INVALID_NATIVE_BINARY);
	memcpy(&header, binary, sizeof header);
	if (header.checksum != checksum(binary, size)) return ERR(INVALID_NATIVE_BINARY);
	size_t table = header.kernels * sizeof(struct signature);
	m->signatures = (struct signatures){header.kernels, memcpy(malloc(table), binary + sizeof header, table)};
	m->large_buffers = header.large_buffers;
	binary += sizeof header + table, size -= sizeof header + table;
	m->program = cl->clCreateProgramWithBinary(cpu_context, 1, &cpu, &size, &binary, NULL, NULL);
	return m->program ? build(m, log) : ERR(INVALID_NATIVE_BINARY);
}

static ze_result_t load_spirv(struct module *m, const uint8_t *spirv, size_t size, const char *flags, const ze_module_constants_t *constants,
		cl_program *program, char **log) {
	if (!read_signatures(spirv, size, &m->signatures) || !(*program = cl->clCreateProgramWithIL(cpu_context, spirv, size, NULL))) {
		*log = strdup("error: the module is not valid SPIR-V");
		return ERR(MODULE_BUILD_FAILURE);
	}
	m->large_buffers |= flags && strstr(flags, "-greater-than-4GB-buffer-required");
	for (uint32_t i = 0; constants && i < constants->numConstants; i++) {
		uint32_t id = constants->pConstantIds[i];
		size_t bytes = constant_size(spirv, size, id);
		if (!bytes || cl->clSetProgramSpecializationConstant(*program, id, bytes, constants->pConstantValues[i])) {
			if (asprintf(log, "error: the module has no specialisation constant %u", id) < 0) *log = NULL;
			return ERR(MODULE_BUILD_FAILURE);
		}
	}
	return OK;
}

static ze_result_t link_spirv(struct module *m, const ze_module_program_exp_desc_t *d, char **log) {
	cl_program *parts = calloc(d->count, sizeof *parts);
	ze_result_t result = OK;
	for (uint32_t i = 0; i < d->count && result == OK; i++) {
		result = load_spirv(m, d->pInputModules[i], d->inputSizes[i], d->pBuildFlags ? d->pBuildFlags[i] : NULL,
			d->pConstants ? d->pConstants[i] : NULL, &parts[i], log);
		if (result == OK && cl->clCompileProgram(parts[i], 1, &cpu, "", 0, NULL, NULL, NULL, NULL))
			result = ERR(MODULE_BUILD_FAILURE), *log = log_of(parts[i]);
	}
	if (result == OK) {
		cl_int status;
		m->program = cl->clLinkProgram(cpu_context, 1, &cpu, "", d->count, parts, NULL, NULL, &status);
		if (status) result = ERR(MODULE_LINK_FAILURE), *log = m->program ? log_of(m->program) : NULL;
	}
	for (uint32_t i = 0; i < d->count && parts[i]; i++) cl->clReleaseProgram(parts[i]);
	free(parts);
	return result;
}

static ze_result_t load(struct module *m, const ze_module_desc_t *d, char **log) {
	const ze_module_program_exp_desc_t *several = extension(d, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
	if (d->format == ZE_MODULE_FORMAT_NATIVE) return load_native(m, d->pInputModule, d->inputSize, log);
	if (several) return link_spirv(m, several, log);
	TRY(load_spirv(m, d->pInputModule, d->inputSize, d->pBuildFlags, d->pConstants, &m->program, log));
	return build(m, log);
}

static void finalize_module(void *object) {
	struct module *m = object;
	if (m->program) cl->clReleaseProgram(m->program);
	free(m->signatures.all);
}

static void finalize_log(void *object) { free(((struct log *)object)->text); }

ze_result_t zeModuleCreate(ze_context_handle_t h, ze_device_handle_t device, const ze_module_desc_t *desc, ze_module_handle_t *out,
		ze_module_build_log_handle_t *log_out) {
	ENTER;
	GET(struct object, context, CONTEXT, h);
	STYPE(desc, MODULE_DESC);
	REQUIRE(is_device(device), INVALID_NULL_HANDLE);
	REQUIRE(desc->pInputModule && desc->inputSize, INVALID_SIZE);
	struct module *m = create(MODULE, sizeof *m, context, finalize_module);
	char *text = NULL;
	pthread_mutex_unlock(&lock);
	ze_result_t result = load(m, desc, &text);
	pthread_mutex_lock(&lock);
	// A log is made whether or not the build failed, and is the caller's to destroy.
	if (log_out) {
		struct log *log = create(LOG, sizeof *log, NULL, finalize_log);
		log->text = text ?: strdup("");
		*log_out = (void *)log;
	} else free(text);
	if (result == OK) *out = (void *)m;
	else destroy(MODULE, m);
	return result;
}

ze_result_t zeModuleDestroy(ze_module_handle_t h) { ENTER; return destroy(MODULE, h); }

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t h) { ENTER; return destroy(LOG, h); }

ze_result_t copy_text(const char *text, size_t *size, char *out) {
	if (out && *size) snprintf(out, *size, "%s", text);
	else *size = strlen(text) + 1;
	return OK;
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t h, size_t *size, char *out) {
	ENTER;
	GET(struct log, log, LOG, h);
	return copy_text(log->text, size, out);
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t h, size_t *size, uint8_t *out) {
	ENTER;
	GET(struct module, m, MODULE, h);
	struct native header = {.kernels = m->signatures.count, .large_buffers = m->large_buffers};
	size_t table = header.kernels * sizeof(struct signature), total;
	if (cl->clGetProgramInfo(m->program, CL_PROGRAM_BINARY_SIZES, sizeof total, &total, NULL)) return ERR(UNKNOWN);
	total += sizeof header + table;
	REQUIRE(!out || *size >= total, INVALID_SIZE);
	*size = total;
	if (!out) return OK;
	uint8_t *code = mempcpy(mempcpy(out, &header, sizeof header), m->signatures.all, table);
	if (cl->clGetProgramInfo(m->program, CL_PROGRAM_BINARIES, sizeof code, &code, NULL)) return ERR(UNKNOWN);
	header.checksum = checksum(out, total);
	memcpy(out, &header, sizeof header);
	return OK;
}

ze_result_t zeModuleGetKernelNames(ze_module_handle_t h, uint32_t *count, const char **out) {
	ENTER;
	GET(struct module, m, MODULE, h);
	for (uint32_t i = enumerate(count, out, m->signatures.count); i--;) out[i] = m->signatures.all[i].name;
	return OK;
}

ze_result_t zeModuleGetProperties(ze_module_handle_t h, ze_module_properties_t *p) {
	ENTER;
	GET(struct module, m, MODULE, h);
	STYPE(p, MODULE_PROPERTIES);
	p->flags = 0; // one with unresolved imports does not build
	return OK;
}
