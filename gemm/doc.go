// Package gemm multiplies float32 and float64 matrices on the CPU, with machine code that it generates for
// the processor and the shape at hand:
//
//	C = clamp(alpha * op(A) * op(B) + beta * C + bias)
//
// Matrices are row-major, and the arguments are in BLAS order. On linux/amd64 it uses AVX-512 or AVX2. Other
// processors, and systems that forbid executable memory, get a portable Go path. The variable
// GOSYCL_GEMM_ISA caps the choice at avx512, avx2 or portable.
//
// Everything is safe for concurrent use. On one machine the same call gives the same bits every time, however
// many threads it gets. A call with a mistake in it returns an error and leaves C untouched.
package gemm
