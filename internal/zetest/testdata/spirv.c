// What OpenCL must be told and Level Zero's callers do not say: the kinds of arguments and the sizes of constants.
#include "driver.h"

enum {
	MAGIC = 0x07230203, HEADER_WORDS = 5,
	OP_ENTRY_POINT = 15, OP_TYPE_BOOL = 20, OP_TYPE_POINTER = 32, OP_SPEC_CONSTANT_TRUE = 48, OP_SPEC_CONSTANT = 50,
	OP_FUNCTION = 54, OP_FUNCTION_PARAMETER = 55, OP_DECORATE = 71, OP_LABEL = 248,
	DECORATION_SPEC_ID = 1, STORAGE_WORKGROUP = 4, STORAGE_FUNCTION = 7,
};

struct words { const uint32_t *first, *end; };
#define OPCODE(w) (*(w) & 0xffff)
#define LENGTH(w) (*(w) >> 16)
#define EACH(w, m) for (const uint32_t *w = (m).first; w < (m).end; w += LENGTH(w))

static struct words words_of(const void *module, size_t size) {
	return (struct words){(const uint32_t *)module + HEADER_WORDS, (const uint32_t *)module + size / 4};
}

// instruction returns the first with an opcode from low to high whose word at is id.
static const uint32_t *instruction(struct words m, uint32_t low, uint32_t high, uint32_t at, uint32_t id) {
	EACH(w, m) if (OPCODE(w) >= low && OPCODE(w) <= high && LENGTH(w) > at && w[at] == id) return w;
	return NULL;
}

// read_signatures adds a module's kernels to out, and reports whether the module is whole.
bool read_signatures(const void *module, size_t size, struct signatures *out) {
	if (size % 4 || size <= 4 * HEADER_WORDS || *(const uint32_t *)module != MAGIC) return false;
	struct words m = words_of(module, size);
	EACH(w, m) if (LENGTH(w) == 0 || w + LENGTH(w) > m.end) return false;
	EACH(entry, m) {
		if (OPCODE(entry) != OP_ENTRY_POINT || LENGTH(entry) < 4) continue;
		struct words body = {instruction(m, OP_FUNCTION, OP_FUNCTION, 2, entry[2]), m.end};
		if (!body.first) return false;
		struct signature s = {0};
		snprintf(s.name, sizeof s.name, "%.*s", 4 * (LENGTH(entry) - 3), (const char *)&entry[3]);
		EACH(w, body) {
			if (OPCODE(w) == OP_LABEL) break;
			if (OPCODE(w) != OP_FUNCTION_PARAMETER) continue;
			if (s.count == MAX_ARGUMENTS) return false;
			// A struct that is passed by value appears as a pointer into the function's own storage.
			const uint32_t *pointer = instruction(m, OP_TYPE_POINTER, OP_TYPE_POINTER, 1, w[1]);
			s.kinds[s.count++] = !pointer || pointer[2] == STORAGE_FUNCTION ? VALUE : pointer[2] == STORAGE_WORKGROUP ? LOCAL : POINTER;
		}
		out->all = realloc(out->all, ++out->count * sizeof s);
		out->all[out->count - 1] = s;
	}
	return true;
}

// constant_size returns the bytes of a specialisation constant of a whole module, or 0 if it has no such constant.
size_t constant_size(const void *module, size_t size, uint32_t id) {
	struct words m = words_of(module, size);
	EACH(w, m) {
		if (OPCODE(w) != OP_DECORATE || LENGTH(w) != 4 || w[2] != DECORATION_SPEC_ID || w[3] != id) continue;
		const uint32_t *constant = instruction(m, OP_SPEC_CONSTANT_TRUE, OP_SPEC_CONSTANT, 2, w[1]);
		const uint32_t *type = constant ? instruction(m, OP_TYPE_BOOL, OP_TYPE_BOOL + 2, 1, constant[1]) : NULL;
		if (type) return OPCODE(type) == OP_TYPE_BOOL ? 1 : type[2] / 8;
	}
	return 0;
}
