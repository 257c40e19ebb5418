// Settings, injected failures, violations and the clock. The zetest_ functions are what Go calls.
#include "driver.h"
#include <stdarg.h>
#include <time.h>

struct settings settings;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
bool lost, held, hung;
__thread const char *current;

static char violations[1 << 16];
static uint64_t clock_offset;

// An entry point fails with result: once, at its nth call from now, or always.
static struct entry_point { char name[64]; long calls, nth; bool once; ze_result_t result; } entries[256];

static struct entry_point *entry_of(const char *name) {
	unsigned hash = 0;
	for (const char *c = name; *c; c++) hash = hash * 31 + *c;
	struct entry_point *e;
	while (e = &entries[hash++ % COUNT(entries)], e->name[0] && strcmp(e->name, name)) {}
	if (!e->name[0]) snprintf(e->name, sizeof e->name, "%s", name);
	return e;
}

ze_result_t enter(const char *function) {
	current = function;
	struct entry_point *e = entry_of(function);
	e->calls++;
	if (e->result != OK && (e->nth == 0 || --e->nth == 0)) {
		ze_result_t result = e->result;
		if (e->once) e->result = OK;
		if (result == ERR(DEVICE_LOST)) lose_device();
		return result;
	}
	bool cleans_up = strstr(function, "Destroy") || strstr(function, "Free") || strstr(function, "Evict");
	return lost && !cleans_up ? ERR(DEVICE_LOST) : OK;
}

void leave(int *unused) { pthread_mutex_unlock(&lock); }

ze_result_t violation(ze_result_t result, const char *format, ...) {
	char text[256];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	size_t n = strlen(violations);
	snprintf(violations + n, sizeof violations - n, "%s: %s\n", current, text);
	return result;
}

uint64_t host_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

uint64_t ticks(unsigned bits) { return (host_ns() / TICK_NS + clock_offset) & (~0ull >> (64 - bits)); }

static void set_clock(uint64_t value) { clock_offset = value - host_ns() / TICK_NS; }

static uint64_t setting(const char *name) { return strtoull(getenv(name) ?: "0", NULL, 10); }

__attribute__((constructor)) static void configure(void) {
	settings = (struct settings){
		.later = setting("ZETEST_LATER"),
		.nanoseconds = setting("ZETEST_NANOSECONDS"),
		.bits = setting("ZETEST_BITS") ?: 36,
		.kernel_bits = setting("ZETEST_KERNEL_BITS") ?: 32,
		.sub_devices = setting("ZETEST_SUB_DEVICES"),
		.large = setting("ZETEST_LARGE"),
	};
	set_clock(setting("ZETEST_CLOCK"));
}

void zetest_set_clock(uint64_t value) { LOCK; set_clock(value); }

void zetest_fail(const char *function, long nth, ze_result_t result) {
	LOCK;
	struct entry_point *e = entry_of(function);
	e->nth = nth, e->once = nth != 0, e->result = result;
}

void zetest_heal(void) {
	LOCK;
	for (size_t i = 0; i < COUNT(entries); i++) entries[i].result = OK;
	lost = hung = false;
}

void zetest_hold(bool hold) { LOCK; held = hold; wake(); }

void zetest_hang(void) { LOCK; hung = true; }

long zetest_calls(const char *function) { LOCK; return entry_of(function)->calls; }

// zetest_live writes a line for each kind: the count, then the name.
void zetest_live(char *text, size_t size) {
	LOCK;
	for (int kind = 0, n = 0; kind < KINDS; kind++) n += snprintf(text + n, size - n, "%ld %s\n", live[kind], kind_names[kind]);
}

void zetest_violations(char *text, size_t size) {
	LOCK;
	snprintf(text, size, "%s", violations);
	violations[0] = 0;
}
