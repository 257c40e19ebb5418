// Stands for a release of ocloc later than 22.43: it answers CL_DEVICE_EXTENSIONS, and no longer knows skl.
// A compile's "module" is the name of its device.
#include <stdint.h>
#include <string.h>

static const char *name, *text;
static uint64_t size;

int oclocInvoke(unsigned argc, const char **argv, uint32_t sources, void *a, void *b, void *c, uint32_t headers,
                void *d, void *e, void *f, uint32_t *count, const char ***data, uint64_t **sizes, const char ***names) {
	const char *device = argv[argc - 1];
	if (!strcmp(device, "skl"))
		return -33;
	if (!strcmp(argv[1], "compile"))
		name = "input.spv", text = device;
	else if (!strcmp(argv[2], "CL_DEVICE_EXTENSIONS"))
		name = argv[2], text = "cl_khr_fp16 cl_khr_fp64_extra cl_intel_subgroups";
	else
		return -5150;
	size = strlen(text);
	*count = 1, *data = &text, *sizes = &size, *names = &name;
	return 0;
}

int oclocFreeOutput(void *count, void *data, void *sizes, void *names) { return 0; }
