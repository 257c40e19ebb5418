/* A libsycl-jit that fills every field of a result from its arguments, and counts what has not been freed. */
#include <stdlib.h>
#include <string.h>

#include "sycl_jit_abi.h"

static void *live[32];
static int wrong;

static void *copy(const void *from, size_t size, size_t lead) {
  void **slot = live;
  while (*slot) slot++;
  *slot = malloc(lead + size);
  return memcpy((char *)*slot + lead, from, size);
}

static char *text(const char *s) { return copy(s, strlen(s) + 1, 0); }
#define NEW(value) {copy(&(value), sizeof(value), 8), 1}

void countedFree(void *p) {
  for (int i = 0; p && i < 32; i++) {
    if (live[i] == p) {
      live[i] = NULL;
      free(p);
      return;
    }
  }
  wrong += p != NULL;
}

int unbalanced(void) {
  int n = wrong;
  for (int i = 0; i < 32; i++) n += live[i] != NULL;
  return n;
}

/* The lead of 4 bytes keeps a binary from passing for memory that free() takes. */
void destroyBinary(const uint8_t *start) { countedFree((void *)(start - 4)); }

void compileSYCL(struct sycl_jit_result *result, const char *path, const char *source,
                 const struct sycl_jit_file *headers, size_t header_count, bool save_ir,
                 const char *const *flags, size_t flag_count, const uint8_t *ir, size_t ir_length, uint32_t format) {
  const struct sycl_jit_file *header = &headers[header_count - 1];
  struct sycl_jit_property property = {text(header->contents), false, 0, {copy("\20\0\0\0\0\0\0\0ab", 10, 0), 10}};
  struct sycl_jit_property_set set = {text(header->path), NEW(property)};
  char *symbol = text("symbol");
  struct sycl_jit_image image = {format, 64, copy(source, strlen(source), 4), strlen(source), NEW(symbol), NEW(set)};
  bool invalid = save_ir || ir || ir_length || format != SYCL_JIT_SPIRV;
  *result = (struct sycl_jit_result){invalid, NEW(image), text(flags[flag_count - 1]), {copy("ir", 2, 0), 2}, text(path)};
}
