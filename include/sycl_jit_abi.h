/* The interface of libsycl-jit 2025.2 and 2025.3, in C. Intel ships no header for it.
 *
 * The library is C++: it returns a result through a hidden first argument, and takes a file or a view, which
 * are two words each, by value. A view that no longer fits in registers goes on the stack whole, while a later
 * single word still takes the last register. The flat parameter list below has the same effect on x86-64. */
#ifndef GOSYCL_SYCL_JIT_ABI_H
#define GOSYCL_SYCL_JIT_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The caller frees all that a result points to. Strings and arrays of bytes go to free(). Other arrays come
 * from new[], which keeps their length in the 8 bytes before them: free() takes that address. */
#define SYCL_JIT_ARRAY(T) struct { T *data; size_t length; }

enum { SYCL_JIT_SPIRV = 2 };

struct sycl_jit_file {
  const char *path;
  const char *contents;
};

struct sycl_jit_property {
  char *name;
  bool is_number;
  uint32_t number;
  SYCL_JIT_ARRAY(uint8_t) bytes; /* a uint64_t count of bits, then the value */
};

struct sycl_jit_property_set {
  char *name;
  SYCL_JIT_ARRAY(struct sycl_jit_property) properties;
};

struct sycl_jit_image {
  uint32_t format;
  uint64_t address_bits;
  uint8_t *start; /* goes to destroyBinary() */
  uint64_t size;
  SYCL_JIT_ARRAY(char *) symbols;
  SYCL_JIT_ARRAY(struct sycl_jit_property_set) sets;
};

struct sycl_jit_result {
  int32_t status; /* 0: success; 1: the build failed; 2: the arguments are invalid */
  SYCL_JIT_ARRAY(struct sycl_jit_image) images;
  char *driver_flags;
  SYCL_JIT_ARRAY(uint8_t) ir;
  char *log;
};

/* 2025.2 has no format argument, and ignores it. */
void compileSYCL(struct sycl_jit_result *result, const char *path, const char *source,
                 const struct sycl_jit_file *headers, size_t header_count, bool save_ir,
                 const char *const *flags, size_t flag_count, const uint8_t *ir, size_t ir_length, uint32_t format);
void destroyBinary(const uint8_t *start);

#endif
