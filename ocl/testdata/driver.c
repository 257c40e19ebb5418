// The least that cl_khr_icd asks of a driver: one platform with a name.
#include <stddef.h>
#include <string.h>

static int platform_info(void *platform, unsigned name, size_t size, void *value, size_t *size_ret) {
	static const char text[] = "Fixture";
	if (value) strncpy(value, text, size);
	if (size_ret) *size_ret = sizeof text;
	return 0;
}

static void *dispatch[] = {NULL, platform_info};
static void **platform = dispatch;

static int platform_ids(unsigned n, void **platforms, unsigned *count) {
	if (platforms) platforms[0] = &platform;
	if (count) *count = 1;
	return 0;
}

void *clGetExtensionFunctionAddress(const char *name) {
	return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : platform_ids;
}
