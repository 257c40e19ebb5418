// Package gemmtest is the conformance suite that every GEMM of gosycl passes, whatever runs it. It states a
// product as a [Call], has a function of the caller's do it, and checks the result against a reference of
// wider precision. The package imports no GEMM.
package gemmtest
