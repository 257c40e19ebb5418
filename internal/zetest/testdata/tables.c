// The tables through which the loaders find the entry points.
#include "driver.h"

ze_result_t later_zeInitDrivers(uint32_t *, ze_driver_handle_t *, const ze_base_desc_t *);
ze_result_t later_zeCommandListHostSynchronize(ze_command_list_handle_t, uint64_t);
ze_result_t later_zesInit(uint32_t);
ze_result_t later_zesDriverGet(uint32_t *, void **);
ze_result_t later_zesDeviceGet(void *, uint32_t *, void **);

// The headers of version 1.4 have no field for a later entry point, and an old loader's table has no room for it.
#define LATER(minor, slot, function) if (settings.later && version >= ZE_MAKE_VERSION(1, minor)) memcpy(slot, &(void *){function}, sizeof(void *))
#define AFTER(field) ((char *)&t->field + sizeof(void *))

// UNTYPED defines a table's function whether or not the headers declare it.
#define UNTYPED(name) \
	ze_result_t untyped_##name(ze_api_version_t, void *) __asm__(#name "ProcAddrTable"); \
	ze_result_t untyped_##name(ze_api_version_t version, void *t)

UNTYPED(zesGetGlobal) {
	LATER(5, t, later_zesInit);
	return OK;
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *t) {
	t->pfnInit = zeInit;
	LATER(10, AFTER(pfnInit), later_zeInitDrivers);
	return OK;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *t) {
	t->pfnGet = zeDriverGet;
	t->pfnGetApiVersion = zeDriverGetApiVersion;
	t->pfnGetProperties = zeDriverGetProperties;
	t->pfnGetExtensionProperties = zeDriverGetExtensionProperties;
	return OK;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *t) {
	t->pfnGet = zeDeviceGet;
	t->pfnGetSubDevices = zeDeviceGetSubDevices;
	t->pfnGetProperties = zeDeviceGetProperties;
	t->pfnGetComputeProperties = zeDeviceGetComputeProperties;
	t->pfnGetModuleProperties = zeDeviceGetModuleProperties;
	t->pfnGetCommandQueueGroupProperties = zeDeviceGetCommandQueueGroupProperties;
	t->pfnGetMemoryProperties = zeDeviceGetMemoryProperties;
	t->pfnGetMemoryAccessProperties = zeDeviceGetMemoryAccessProperties;
	t->pfnGetCacheProperties = zeDeviceGetCacheProperties;
	t->pfnPciGetPropertiesExt = zeDevicePciGetPropertiesExt;
	t->pfnGetStatus = zeDeviceGetStatus;
	t->pfnGetGlobalTimestamps = zeDeviceGetGlobalTimestamps;
	return OK;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *t) {
	t->pfnMakeMemoryResident = zeContextMakeMemoryResident;
	t->pfnEvictMemory = zeContextEvictMemory;
	t->pfnCreate = zeContextCreate;
	t->pfnCreateEx = zeContextCreateEx;
	t->pfnDestroy = zeContextDestroy;
	t->pfnGetStatus = zeContextGetStatus;
	return OK;
}

ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t version, ze_command_queue_dditable_t *t) {
	t->pfnCreate = zeCommandQueueCreate;
	t->pfnDestroy = zeCommandQueueDestroy;
	t->pfnExecuteCommandLists = zeCommandQueueExecuteCommandLists;
	t->pfnSynchronize = zeCommandQueueSynchronize;
	return OK;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version, ze_command_list_dditable_t *t) {
	t->pfnCreate = zeCommandListCreate;
	t->pfnCreateImmediate = zeCommandListCreateImmediate;
	t->pfnDestroy = zeCommandListDestroy;
	t->pfnClose = zeCommandListClose;
	t->pfnReset = zeCommandListReset;
	t->pfnAppendBarrier = zeCommandListAppendBarrier;
	t->pfnAppendWaitOnEvents = zeCommandListAppendWaitOnEvents;
	t->pfnAppendSignalEvent = zeCommandListAppendSignalEvent;
	t->pfnAppendEventReset = zeCommandListAppendEventReset;
	t->pfnAppendWriteGlobalTimestamp = zeCommandListAppendWriteGlobalTimestamp;
	t->pfnAppendMemoryCopy = zeCommandListAppendMemoryCopy;
	t->pfnAppendMemoryFill = zeCommandListAppendMemoryFill;
	t->pfnAppendMemoryPrefetch = zeCommandListAppendMemoryPrefetch;
	t->pfnAppendLaunchKernel = zeCommandListAppendLaunchKernel;
	LATER(6, AFTER(pfnAppendImageCopyFromMemoryExt), later_zeCommandListHostSynchronize);
	return OK;
}

ze_result_t zeGetFenceProcAddrTable(ze_api_version_t version, ze_fence_dditable_t *t) {
	t->pfnCreate = zeFenceCreate;
	t->pfnDestroy = zeFenceDestroy;
	t->pfnHostSynchronize = zeFenceHostSynchronize;
	t->pfnQueryStatus = zeFenceQueryStatus;
	t->pfnReset = zeFenceReset;
	return OK;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version, ze_event_pool_dditable_t *t) {
	t->pfnCreate = zeEventPoolCreate;
	t->pfnDestroy = zeEventPoolDestroy;
	return OK;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *t) {
	t->pfnCreate = zeEventCreate;
	t->pfnDestroy = zeEventDestroy;
	t->pfnHostSignal = zeEventHostSignal;
	t->pfnHostSynchronize = zeEventHostSynchronize;
	t->pfnQueryStatus = zeEventQueryStatus;
	t->pfnHostReset = zeEventHostReset;
	t->pfnQueryKernelTimestamp = zeEventQueryKernelTimestamp;
	return OK;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *t) {
	t->pfnCreate = zeModuleCreate;
	t->pfnDestroy = zeModuleDestroy;
	t->pfnGetNativeBinary = zeModuleGetNativeBinary;
	t->pfnGetKernelNames = zeModuleGetKernelNames;
	t->pfnGetProperties = zeModuleGetProperties;
	return OK;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t version, ze_module_build_log_dditable_t *t) {
	t->pfnDestroy = zeModuleBuildLogDestroy;
	t->pfnGetString = zeModuleBuildLogGetString;
	return OK;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t *t) {
	t->pfnCreate = zeKernelCreate;
	t->pfnDestroy = zeKernelDestroy;
	t->pfnSetGroupSize = zeKernelSetGroupSize;
	t->pfnSuggestGroupSize = zeKernelSuggestGroupSize;
	t->pfnSetArgumentValue = zeKernelSetArgumentValue;
	t->pfnSetIndirectAccess = zeKernelSetIndirectAccess;
	t->pfnGetIndirectAccess = zeKernelGetIndirectAccess;
	t->pfnGetName = zeKernelGetName;
	t->pfnGetProperties = zeKernelGetProperties;
	return OK;
}

ze_result_t zeGetKernelExpProcAddrTable(ze_api_version_t version, ze_kernel_exp_dditable_t *t) {
	t->pfnSetGlobalOffsetExp = zeKernelSetGlobalOffsetExp;
	return OK;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t version, ze_mem_dditable_t *t) {
	t->pfnAllocDevice = zeMemAllocDevice;
	t->pfnAllocHost = zeMemAllocHost;
	t->pfnAllocShared = zeMemAllocShared;
	t->pfnFree = zeMemFree;
	t->pfnGetAllocProperties = zeMemGetAllocProperties;
	t->pfnGetAddressRange = zeMemGetAddressRange;
	return OK;
}

ze_result_t zesGetDriverProcAddrTable(ze_api_version_t version, zes_driver_dditable_t *t) {
	LATER(5, AFTER(pfnEventListenEx), later_zesDriverGet);
	return OK;
}

ze_result_t zesGetDeviceProcAddrTable(ze_api_version_t version, zes_device_dditable_t *t) {
	t->pfnGetProperties = zesDeviceGetProperties;
	t->pfnEnumMemoryModules = zesDeviceEnumMemoryModules;
	t->pfnEnumTemperatureSensors = zesDeviceEnumTemperatureSensors;
	t->pfnEnumPowerDomains = zesDeviceEnumPowerDomains;
	t->pfnEnumEngineGroups = zesDeviceEnumEngineGroups;
	LATER(5, AFTER(pfnSetEccState), later_zesDeviceGet);
	return OK;
}

ze_result_t zesGetPowerProcAddrTable(ze_api_version_t version, zes_power_dditable_t *t) {
	t->pfnGetProperties = zesPowerGetProperties;
	t->pfnGetEnergyCounter = zesPowerGetEnergyCounter;
	return OK;
}

ze_result_t zesGetEngineProcAddrTable(ze_api_version_t version, zes_engine_dditable_t *t) {
	t->pfnGetProperties = zesEngineGetProperties;
	t->pfnGetActivity = zesEngineGetActivity;
	return OK;
}

ze_result_t zesGetMemoryProcAddrTable(ze_api_version_t version, zes_memory_dditable_t *t) {
	t->pfnGetState = zesMemoryGetState;
	return OK;
}

ze_result_t zesGetTemperatureProcAddrTable(ze_api_version_t version, zes_temperature_dditable_t *t) {
	t->pfnGetState = zesTemperatureGetState;
	return OK;
}

// Loader 1.8 refuses a driver that lacks any table.
#define EMPTY(name) UNTYPED(name) { return OK; }
EMPTY(zeGetDeviceExp) EMPTY(zeGetImage) EMPTY(zeGetImageExp) EMPTY(zeGetEventExp)
EMPTY(zeGetSampler) EMPTY(zeGetPhysicalMem) EMPTY(zeGetVirtualMem)
EMPTY(zeGetFabricVertexExp) EMPTY(zeGetFabricEdgeExp) EMPTY(zesGetScheduler) EMPTY(zesGetPerformanceFactor)
EMPTY(zesGetFrequency) EMPTY(zesGetStandby) EMPTY(zesGetFirmware) EMPTY(zesGetFabricPort)
EMPTY(zesGetPsu) EMPTY(zesGetFan) EMPTY(zesGetLed) EMPTY(zesGetRas)
EMPTY(zesGetDiagnostics) EMPTY(zetGetDevice) EMPTY(zetGetContext) EMPTY(zetGetCommandList)
EMPTY(zetGetModule) EMPTY(zetGetKernel) EMPTY(zetGetMetricGroup) EMPTY(zetGetMetricGroupExp)
EMPTY(zetGetMetric) EMPTY(zetGetMetricStreamer) EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricQuery)
EMPTY(zetGetTracerExp) EMPTY(zetGetDebug)
