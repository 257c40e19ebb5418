// The driver, its one device and that device's sub-devices. It has Tiger Lake's ID, which ocloc knows.
#include "driver.h"

static char driver, devices[1 + 8];

ze_device_handle_t root_device(void) { return (void *)devices; }

static uint32_t sub_devices(void) { return MIN(settings.sub_devices, sizeof devices - 1); }

bool is_device(ze_device_handle_t h) { return (uintptr_t)h - (uintptr_t)devices <= sub_devices(); }
#define DEVICE(h) ENTER; REQUIRE(is_device(h), INVALID_NULL_HANDLE)

// extension returns the struct of a type that is chained to desc.
void *extension(const void *desc, int stype) {
	const ze_base_desc_t *next = ((const ze_base_desc_t *)desc)->pNext;
	return !next || (int)next->stype == stype ? (void *)next : extension(next, stype);
}

// enumerate answers a query for a count, and returns how many items to write.
uint32_t enumerate(uint32_t *count, const void *items, uint32_t available) {
	bool counting = *count == 0;
	*count = counting ? available : MIN(*count, available);
	return counting || !items ? 0 : *count;
}

// FILL_IN sets a struct's fields, apart from the two that are the caller's.
#define FILL_IN(p, ...) (*(p) = (typeof(*(p))){.stype = (p)->stype, .pNext = (p)->pNext, __VA_ARGS__})

static ze_result_t start(void) {
	static int state;
	if (!state) state = open_cpu() && start_engine() ? 1 : -1;
	return state > 0 ? OK : ERR(UNINITIALIZED);
}

ze_result_t zeInit(ze_init_flags_t flags) { ENTER; return start(); }

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *out) {
	ENTER;
	if (enumerate(count, out, 1)) *out = (void *)&driver;
	return OK;
}

ze_result_t later_zeInitDrivers(uint32_t *count, ze_driver_handle_t *out, const ze_base_desc_t *desc) {
	LOCK;
	TRY(enter("zeInitDrivers"));
	REQUIRE((int)desc->stype == STYPE_INIT_DRIVERS, INVALID_ARGUMENT);
	TRY(start());
	if (enumerate(count, out, 1)) *out = (void *)&driver;
	return OK;
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t h, ze_api_version_t *version) {
	ENTER;
	*version = settings.nanoseconds ? ZE_API_VERSION_1_1 : settings.later ? ZE_MAKE_VERSION(1, 11) : ZE_API_VERSION_1_3;
	return OK;
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t h, ze_driver_properties_t *p) {
	ENTER;
	// No check of stype: the loaders themselves ask without one.
	FILL_IN(p, .uuid = {"gosycl zetest"}, .driverVersion = 0x01030001);
	return OK;
}

ze_result_t zeDriverGetExtensionProperties(ze_driver_handle_t h, uint32_t *count, ze_driver_extension_properties_t *out) {
	ENTER;
	static const ze_driver_extension_properties_t all[] = {
		{ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
		{ZE_MODULE_PROGRAM_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
		{ZE_GLOBAL_OFFSET_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
		{ZE_PCI_PROPERTIES_EXT_NAME, ZE_MAKE_VERSION(1, 0)},
		{"ZE_extension_device_ip_version", ZE_MAKE_VERSION(1, 0)},
	};
	for (uint32_t i = enumerate(count, out, COUNT(all) - !settings.later); i--;) out[i] = all[i];
	return OK;
}

ze_result_t zeDeviceGet(ze_driver_handle_t h, uint32_t *count, ze_device_handle_t *out) {
	ENTER;
	if (enumerate(count, out, 1)) *out = root_device();
	return OK;
}

ze_result_t zeDeviceGetSubDevices(ze_device_handle_t h, uint32_t *count, ze_device_handle_t *out) {
	DEVICE(h);
	for (uint32_t i = enumerate(count, out, h == root_device() ? sub_devices() : 0); i--;) out[i] = (void *)&devices[1 + i];
	return OK;
}

void describe(ze_device_handle_t h, ze_device_properties_t *p) {
	uint32_t index = (char *)h - devices;
	bool hertz = p->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 && !settings.nanoseconds;
	FILL_IN(p, .type = ZE_DEVICE_TYPE_GPU, .vendorId = 0x8086, .deviceId = 0x9a49, .name = "gosycl test driver",
		.flags = index ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0, .subdeviceId = index ? index - 1 : 0, .uuid = {{0x86, 0x80, [15] = index}},
		.coreClockRate = 1000, .maxMemAllocSize = MAX_ALLOCATION, .maxHardwareContexts = 64, .numThreadsPerEU = 7,
		.physicalEUSimdWidth = 8, .numEUsPerSubslice = 8, .numSubslicesPerSlice = 2, .numSlices = 1,
		.timerResolution = hertz ? 1000000000 / TICK_NS : TICK_NS,
		.timestampValidBits = settings.bits, .kernelTimestampValidBits = settings.kernel_bits);
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t h, ze_device_properties_t *p) {
	DEVICE(h);
	if (p->stype != ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2) STYPE(p, DEVICE_PROPERTIES);
	describe(h, p);
	struct { ze_base_desc_t base; uint32_t version; } *ip = extension(p, STYPE_IP_VERSION);
	if (ip && settings.later) ip->version = 12 << 22;
	return OK;
}

ze_result_t zeDeviceGetComputeProperties(ze_device_handle_t h, ze_device_compute_properties_t *p) {
	DEVICE(h);
	STYPE(p, DEVICE_COMPUTE_PROPERTIES);
	FILL_IN(p, .maxTotalGroupSize = MAX_GROUP, .maxGroupSizeX = MAX_GROUP, .maxGroupSizeY = MAX_GROUP, .maxGroupSizeZ = MAX_GROUP,
		.maxGroupCountX = ~0u, .maxGroupCountY = ~0u, .maxGroupCountZ = ~0u, .maxSharedLocalMemory = MAX_LOCAL,
		.numSubGroupSizes = 3, .subGroupSizes = {8, 16, 32});
	return OK;
}

ze_result_t zeDeviceGetModuleProperties(ze_device_handle_t h, ze_device_module_properties_t *p) {
	DEVICE(h);
	STYPE(p, DEVICE_MODULE_PROPERTIES);
	ze_device_fp_flags_t fp = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST;
	FILL_IN(p, .spirvVersionSupported = ZE_MAKE_VERSION(1, 4), .fp16flags = fp, .fp32flags = fp, .fp64flags = fp,
		.flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
		.maxArgumentsSize = 2048, .printfBufferSize = 1 << 20, .nativeKernelSupported = {"gosycl zetest"});
	return OK;
}

ze_result_t zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t h, uint32_t *count, ze_command_queue_group_properties_t *out) {
	DEVICE(h);
	for (uint32_t i = enumerate(count, out, QUEUE_GROUPS); i--;) {
		STYPE(&out[i], COMMAND_QUEUE_GROUP_PROPERTIES);
		FILL_IN(&out[i], .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY, .maxMemoryFillPatternSize = 1, .numQueues = 1);
		if (i != COPY_GROUP) out[i].flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE, out[i].maxMemoryFillPatternSize = MAX_PATTERN;
	}
	return OK;
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t h, uint32_t *count, ze_device_memory_properties_t *p) {
	DEVICE(h);
	if (!enumerate(count, p, 1)) return OK;
	STYPE(p, DEVICE_MEMORY_PROPERTIES);
	FILL_IN(p, .maxClockRate = 1000, .maxBusWidth = 64, .totalSize = MEMORY_SIZE, .name = "DDR");
	return OK;
}

ze_result_t zeDeviceGetMemoryAccessProperties(ze_device_handle_t h, ze_device_memory_access_properties_t *p) {
	DEVICE(h);
	STYPE(p, DEVICE_MEMORY_ACCESS_PROPERTIES);
	ze_memory_access_cap_flags_t rw = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
	FILL_IN(p, .hostAllocCapabilities = rw, .deviceAllocCapabilities = rw, .sharedSingleDeviceAllocCapabilities = rw);
	return OK;
}

ze_result_t zeDeviceGetCacheProperties(ze_device_handle_t h, uint32_t *count, ze_device_cache_properties_t *p) {
	DEVICE(h);
	if (!enumerate(count, p, 1)) return OK;
	STYPE(p, DEVICE_CACHE_PROPERTIES);
	FILL_IN(p, .cacheSize = 1 << 20);
	return OK;
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t h, ze_pci_ext_properties_t *p) {
	DEVICE(h);
	STYPE(p, PCI_EXT_PROPERTIES);
	FILL_IN(p, .address = {.bus = 0xfe}, .maxSpeed = {-1, -1, -1});
	return OK;
}

ze_result_t zeDeviceGetStatus(ze_device_handle_t h) { DEVICE(h); return OK; }

ze_result_t zeDeviceGetGlobalTimestamps(ze_device_handle_t h, uint64_t *host, uint64_t *device) {
	DEVICE(h);
	*host = host_ns(), *device = ticks(settings.bits);
	return OK;
}
