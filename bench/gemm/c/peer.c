/* Times one library's GEMM on the memory that the benchmark shares as descriptor 3.
 *
 * The argument is the library's file. The first line written says what it is and which kernels it chose.
 * Then each line read is a request, and is answered with nanoseconds, or -1 if the library cannot do it.
 * No header of any peer is needed. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct request {
	int size, ta, tb, m, n, k, lda, ldb, ldc;
	long a, b, c, bias; /* offsets in bytes; bias is negative if there is no epilogue */
	long warm, calls;
};

static char *memory;
static void *library;

static long now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000L + t.tv_nsec;
}

#define TIME(work) \
	do { \
		for (long i = 0; i < r.warm; i++) { work; } \
		long start = now(); \
		for (long i = 0; i < r.calls; i++) { work; } \
		return now() - start; \
	} while (0)

#if defined PEAK

/* One call is 1000 rounds of 12 independent FMAs on vectors of PEAK bytes, which fills any core's pipes. */
typedef float vector __attribute__((vector_size(PEAK)));
#define FMA(i) "vfmadd231ps %12, %12, %" #i "\n"

static void describe(FILE *out) { fprintf(out, "%d-bit FMA", 8 * PEAK); }

static long run(struct request r) {
	vector v[12] = {0}, x = v[0] + 1e-3f;
	TIME(for (int j = 0; j < 1000; j++) __asm__ volatile(
		FMA(0) FMA(1) FMA(2) FMA(3) FMA(4) FMA(5) FMA(6) FMA(7) FMA(8) FMA(9) FMA(10) FMA(11)
		: "+v"(v[0]), "+v"(v[1]), "+v"(v[2]), "+v"(v[3]), "+v"(v[4]), "+v"(v[5]),
		  "+v"(v[6]), "+v"(v[7]), "+v"(v[8]), "+v"(v[9]), "+v"(v[10]), "+v"(v[11])
		: "v"(x)));
}

#elif defined READ

/* One call reads the memory from the start of A to the end of B once, in four streams of aligned vectors. */
typedef long vector __attribute__((vector_size(READ)));

static void describe(FILE *out) { fprintf(out, "%d-bit loads", 8 * READ); }

static long run(struct request r) {
	const volatile vector *from = (vector *)(memory + r.a);
	long quarter = (r.b - r.a + (long)(r.tb ? r.n : r.k) * r.ldb * r.size) / READ / 4;
	TIME(for (long j = 0; j < quarter; j++) for (int stream = 0; stream < 4; stream++) {
		vector v = from[stream * quarter + j];
		__asm__ volatile("" : : "v"(v));
	});
}

#elif defined XSMM

typedef void (*kernel)(const void *, const void *, void *, ...);
kernel libxsmm_smmdispatch(int, int, int, const int *, const int *, const int *, const float *, const float *, const int *, const int *);
kernel libxsmm_dmmdispatch(int, int, int, const int *, const int *, const int *, const double *, const double *, const int *, const int *);
const char *libxsmm_get_target_arch(void);

static void describe(FILE *out) { fprintf(out, "prepared kernels for %s", libxsmm_get_target_arch()); }

/* libxsmm is column-major, so A and B change places. */
static long run(struct request r) {
	int flags = r.tb | r.ta << 1, prefetch = 0;
	kernel f = r.size == 4
		? libxsmm_smmdispatch(r.n, r.m, r.k, &r.ldb, &r.lda, &r.ldc, &(float){1}, &(float){0}, &flags, &prefetch)
		: libxsmm_dmmdispatch(r.n, r.m, r.k, &r.ldb, &r.lda, &r.ldc, &(double){1}, &(double){0}, &flags, &prefetch);
	char *a = memory + r.a, *b = memory + r.b, *c = memory + r.c;
	if (!f)
		return -1;
	TIME(f(b, a, c));
}

#else

#define FIND(result, name, ...) result (*name)(__VA_ARGS__) = dlsym(library, #name)

static void describe(FILE *out) {
	FIND(char *, openblas_get_config, void);
	FIND(char *, bli_arch_string, int);
	FIND(int, bli_arch_query_id, void);
	FIND(char *, bli_info_get_version_str, void);
	FIND(void, bli_init, void);
	FIND(int *, dnnl_version, void);
	FIND(int, dnnl_get_effective_cpu_isa, void);
	struct { int major, minor, update, patch; char *status, *build, *processor, *platform; } mkl;
	FIND(void, MKL_Get_Version, void *);

	if (openblas_get_config) {
		fputs(openblas_get_config(), out);
	} else if (bli_arch_string) {
		/* BLIS 2.0 takes only the number of an architecture, and the numbers change between versions. */
		char *want = getenv("BLIS_ARCH_TYPE"), number[16];
		for (int id = 0; want && strcmp(bli_arch_string(id), "generic"); id++)
			if (!strcmp(bli_arch_string(id), want)) {
				sprintf(number, "%d", id);
				setenv("BLIS_ARCH_TYPE", number, 1);
				break;
			}
		bli_init();
		fprintf(out, "%s, %s", bli_info_get_version_str(), bli_arch_string(bli_arch_query_id()));
	} else if (MKL_Get_Version) {
		MKL_Get_Version(&mkl);
		fprintf(out, "%d.%d, %s", mkl.major, mkl.update, mkl.processor);
	} else if (dnnl_version && dlsym(library, "dnnl_sgemm")) {
		int *v = dnnl_version(), isa = dnnl_get_effective_cpu_isa();
		fprintf(out, "%d.%d.%d, %s (ISA %#x), float32 only", v[0], v[1], v[2], isa & 0x20 ? "AVX-512" : "no AVX-512", isa);
	} else {
		fputs("its own choice of kernels", out);
	}
}

/* The Fortran interface is column-major, so A and B change places there. */
#define BLAS(T, x) \
	static void epilogue_##x(struct request *r, T *restrict c, const T *restrict bias) { \
		for (int i = 0; i < r->m; i++, c += r->ldc) \
			for (int j = 0, n = r->n; j < n; j++) \
				c[j] = c[j] + bias[j] > 0 ? c[j] + bias[j] : 0; \
	} \
	static long run_##x(struct request r) { \
		T *a = (T *)(memory + r.a), *b = (T *)(memory + r.b), *c = (T *)(memory + r.c), one = 1, zero = 0; \
		char ta = "NT"[r.ta], tb = "NT"[r.tb]; \
		FIND(void, cblas_##x##gemm, int, int, int, int, int, int, T, T *, int, T *, int, T, T *, int); \
		FIND(void, x##gemm_, char *, char *, int *, int *, int *, T *, T *, int *, T *, int *, T *, T *, int *, size_t, size_t); \
		FIND(int, dnnl_##x##gemm, char, char, int64_t, int64_t, int64_t, T, T *, int64_t, T *, int64_t, T, T *, int64_t); \
		if (cblas_##x##gemm) \
			TIME(cblas_##x##gemm(101, 111 + r.ta, 111 + r.tb, r.m, r.n, r.k, 1, a, r.lda, b, r.ldb, 0, c, r.ldc); EPILOGUE(T, x)); \
		if (x##gemm_) \
			TIME(x##gemm_(&tb, &ta, &r.n, &r.m, &r.k, &one, b, &r.ldb, a, &r.lda, &zero, c, &r.ldc, 1, 1); EPILOGUE(T, x)); \
		if (dnnl_##x##gemm) \
			TIME(dnnl_##x##gemm(ta, tb, r.m, r.n, r.k, 1, a, r.lda, b, r.ldb, 0, c, r.ldc); EPILOGUE(T, x)); \
		return -1; \
	}
#define EPILOGUE(T, x) if (r.bias >= 0) epilogue_##x(&r, c, (T *)(memory + r.bias))

BLAS(float, s)
BLAS(double, d)

static long run(struct request r) { return r.size == 4 ? run_s(r) : run_d(r); }

#endif

int main(int argc, char **argv) {
	/* What a library prints must not be taken for an answer. */
	FILE *out = fdopen(dup(1), "w");
	dup2(2, 1);
	setlinebuf(out);
	struct stat shared;
	if (fstat(3, &shared) || (memory = mmap(0, shared.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, 3, 0)) == MAP_FAILED) {
		perror("shared memory");
		return 1;
	}
	if (argc > 1 && *argv[1] && !(library = dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL))) {
		fputs(dlerror(), stderr);
		return 1;
	}
	describe(out);
	fputc('\n', out);
	struct request r;
	while (scanf("%d %d %d %d %d %d %d %d %d %ld %ld %ld %ld %ld %ld", &r.size, &r.ta, &r.tb, &r.m, &r.n, &r.k,
			&r.lda, &r.ldb, &r.ldc, &r.a, &r.b, &r.c, &r.bias, &r.warm, &r.calls) == 15)
		fprintf(out, "%ld\n", run(r));
	return 0;
}
