package sycl_test

import (
	_ "embed"
	"testing"

	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

// The tests that call devtest.Each are the conformance suite: one source for every back end and driver.

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnLevelZero(t *testing.T) { devtest.OnLevelZero(t) }

var (
	//go:embed testdata/kernels.cl
	kernelsText string
	kernels     = sycl.OpenCLC(kernelsText)
	//go:embed testdata/values.cl
	valuesText string
)

// slowRounds keeps the kernel "slow" busy for some tenths of a second.
func slowRounds(info sycl.DeviceInfo) uint32 {
	if devtest.Driver(info) == "gpu" {
		return 1e7
	}
	return 2e8
}

func sequence[T ~int32 | ~uint32 | ~float32 | ~uint8](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i)
	}
	return s
}
