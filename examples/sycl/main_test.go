package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycljit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestDot(t *testing.T) {
	if _, err := sycljit.Find(); err != nil {
		testenv.Missing(t, "sycl-jit", err)
	}
	Each(t, func(r Rig) {
		r.NeedSPIRV()
		for _, n := range []int{1, 1000, 100_003} {
			require.EqualValues(r, -6*n, Must(dot(r.Context(), r.Device, slices.Repeat([]int32{2}, n), slices.Repeat([]int32{-3}, n)))(r))
		}
	})
}
