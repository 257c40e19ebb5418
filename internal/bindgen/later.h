// What package ze uses of Level Zero beyond the headers of version 1.4, declared from the specification.
// The generator drops the prefix later_, which keeps these names apart from those of newer headers.
// A constant's cast gives its type.

// 1.5
#define later_ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT ((ze_structure_type_t)0x1000f)
typedef struct {
	ze_structure_type_t stype;
	const void *pNext;
	uint32_t ipVersion;
} later_ze_device_ip_version_ext_t;

ze_result_t later_zesInit(uint32_t flags);
ze_result_t later_zesDriverGet(uint32_t *pCount, zes_driver_handle_t *phDrivers);
ze_result_t later_zesDeviceGet(zes_driver_handle_t hDriver, uint32_t *pCount, zes_device_handle_t *phDevices);

// 1.6
#define later_ZE_API_VERSION_1_6 ((ze_api_version_t)0x10006)
ze_result_t later_zeCommandListHostSynchronize(ze_command_list_handle_t hCommandList, uint64_t timeout);

// 1.7
#define later_ZE_API_VERSION_1_7 ((ze_api_version_t)0x10007)
#define later_ZE_COMMAND_QUEUE_FLAG_IN_ORDER ((ze_command_queue_flags_t)2)
#define later_ZE_COMMAND_LIST_FLAG_IN_ORDER ((ze_command_list_flags_t)8)

// 1.10
#define later_ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC ((ze_structure_type_t)0x20021)
typedef uint32_t later_ze_init_driver_type_flags_t;
#define later_ZE_INIT_DRIVER_TYPE_FLAG_GPU ((later_ze_init_driver_type_flags_t)1)
#define later_ZE_INIT_DRIVER_TYPE_FLAG_NPU ((later_ze_init_driver_type_flags_t)2)
typedef struct {
	ze_structure_type_t stype;
	const void *pNext;
	later_ze_init_driver_type_flags_t flags;
} later_ze_init_driver_type_desc_t;

ze_result_t later_zeInitDrivers(uint32_t *pCount, ze_driver_handle_t *phDrivers, later_ze_init_driver_type_desc_t *desc);
