package sycl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestSignalsSurviveTheDrivers(t *testing.T) {
	Each(t, func(r Rig) {
		x := Upload(r, uint32(1))
		require.NoError(r, r.Queue.Launch(r.Kernel(kernels, "step_on"), sycl.Range(1), x, uint32(1)))
		assert.Equal(r, []uint32{4}, Download(r, x))
		testenv.RequireSignalsWork(r)
	})
}

func TestKernelMayDivideByZero(t *testing.T) {
	Each(t, func(r Rig) {
		k := r.Kernel(sycl.OpenCLC(`__kernel void f(__global int *x) { x[0] /= x[1]; x[2] = 7; }`), "f")
		x := Upload[int32](r, 1, 0, 0)
		require.NoError(r, r.Queue.Launch(k, sycl.Range(1), x))
		assert.EqualValues(r, 7, Download(r, x)[2])
	})
}
