//go:build !linux

package gemmtest

import "testing"

const sparseMemory = false

// guarded has no guards here, where the only GEMM is in Go and checks its bounds.
func guarded[T Float](_ testing.TB, n int) []T { return make([]T, n+1) }
