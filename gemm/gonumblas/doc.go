// Package gonumblas makes gonum multiply with package gemm. Call this once, before any matrix is used:
//
//	blas64.Use(gonumblas.Implementation{})
//	blas32.Use(gonumblas.Implementation{})
//
// Packages mat and lapack then get the faster products too.
package gonumblas
