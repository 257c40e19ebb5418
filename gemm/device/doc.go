// Package device multiplies float32 matrices on a GPU or another device:
//
//	C = clamp(alpha * op(A) * op(B) + beta * C + bias)
//
// The arguments are those of package gemm, with buffers in place of slices. A [GEMM] generates its kernels from
// tile parameters as products need them, and picks the tile for each shape with a model of the device's costs.
// [Tune] measures that model on the device at hand and stores it.
//
// All arithmetic is float32. With one device and tuning, the same call gives the same bits every time. Everything
// is safe for concurrent use. The manual is docs/device-gemm.md.
package device
