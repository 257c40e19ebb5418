// Sysman. Memory in use is real; the rest are the constants that zetest.go exports.
#include "driver.h"

enum { CELSIUS = 55, WATTS = 40, BUSY_PERCENT = 25 };

// Two of each part, so that a reader must choose or combine: the second sensor is the hotter, the second
// power domain is the whole card's, and the second engine group covers all engines.
static char sysman_driver, sysman_device, parts[2];
#define SECOND(h) ((char *)(h) == &parts[1])

static ze_result_t check_sysman(zes_device_handle_t h) {
	bool legacy = !strcmp(getenv("ZES_ENABLE_SYSMAN") ?: "", "1");
	return (char *)h == &sysman_device || (legacy && h == root_device()) ? OK : ERR(UNINITIALIZED);
}

static ze_result_t enumerate_parts(zes_device_handle_t h, uint32_t *count, void *out) {
	TRY(check_sysman(h));
	for (uint32_t i = enumerate(count, out, 2); i--;) ((void **)out)[i] = &parts[i];
	return OK;
}

ze_result_t later_zesInit(uint32_t flags) { LOCK; return enter("zesInit"); }

ze_result_t later_zesDriverGet(uint32_t *count, void **out) {
	LOCK;
	TRY(enter("zesDriverGet"));
	if (enumerate(count, out, 1)) *out = &sysman_driver;
	return OK;
}

ze_result_t later_zesDeviceGet(void *driver, uint32_t *count, void **out) {
	LOCK;
	TRY(enter("zesDeviceGet"));
	if (enumerate(count, out, 1)) *out = &sysman_device;
	return OK;
}

ze_result_t zesDeviceGetProperties(zes_device_handle_t h, zes_device_properties_t *p) {
	ENTER;
	TRY(check_sysman(h));
	describe(root_device(), &p->core);
	p->numSubdevices = settings.sub_devices;
	return OK;
}

ze_result_t zesDeviceEnumMemoryModules(zes_device_handle_t h, uint32_t *n, zes_mem_handle_t *out) { ENTER; return enumerate_parts(h, n, out); }
ze_result_t zesDeviceEnumTemperatureSensors(zes_device_handle_t h, uint32_t *n, zes_temp_handle_t *out) { ENTER; return enumerate_parts(h, n, out); }
ze_result_t zesDeviceEnumPowerDomains(zes_device_handle_t h, uint32_t *n, zes_pwr_handle_t *out) { ENTER; return enumerate_parts(h, n, out); }
ze_result_t zesDeviceEnumEngineGroups(zes_device_handle_t h, uint32_t *n, zes_engine_handle_t *out) { ENTER; return enumerate_parts(h, n, out); }

ze_result_t zesMemoryGetState(zes_mem_handle_t h, zes_mem_state_t *p) {
	ENTER;
	p->health = ZES_MEM_HEALTH_OK, p->size = MEMORY_SIZE / 2;
	p->free = p->size - (device_bytes + SECOND(h)) / 2;
	return OK;
}

ze_result_t zesTemperatureGetState(zes_temp_handle_t h, double *celsius) { ENTER; *celsius = SECOND(h) ? CELSIUS : CELSIUS - 10; return OK; }

ze_result_t zesPowerGetProperties(zes_pwr_handle_t h, zes_power_properties_t *p) { ENTER; p->onSubdevice = !SECOND(h); return OK; }

ze_result_t zesPowerGetEnergyCounter(zes_pwr_handle_t h, zes_power_energy_counter_t *p) {
	ENTER;
	p->timestamp = host_ns() / 1000, p->energy = p->timestamp * (SECOND(h) ? WATTS : WATTS / 4);
	return OK;
}

ze_result_t zesEngineGetProperties(zes_engine_handle_t h, zes_engine_properties_t *p) {
	ENTER;
	p->type = SECOND(h) ? ZES_ENGINE_GROUP_ALL : ZES_ENGINE_GROUP_COPY_SINGLE, p->onSubdevice = false;
	return OK;
}

ze_result_t zesEngineGetActivity(zes_engine_handle_t h, zes_engine_stats_t *p) {
	ENTER;
	p->timestamp = host_ns() / 1000, p->activeTime = SECOND(h) ? p->timestamp * BUSY_PERCENT / 100 : 0;
	return OK;
}
