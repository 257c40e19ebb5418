package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm"
)

func TestBenchGemm(t *testing.T) {
	shapes := []string{"30x50x70", "30x50x70:NT", "30x50x70:TN", "70x50x30:TT"}
	report := gosyclJSON[gemmReport](t, append([]string{"bench", "gemm", "--time", "1ns"}, shapes...)...)
	require.Contains(t, report.Path, gemm.ISA())
	require.Len(t, report.Speeds, len(shapes))
	for i, s := range report.Speeds {
		require.Equal(t, shapes[i], s.Shape)
		require.Positive(t, min(s.Float32.OneThread, s.Float32.AllThreads, s.Float64.OneThread, s.Float64.AllThreads))
	}

	out, _ := gosycl(t, 0, "bench", "gemm", "--time", "1ns", shapes[0])
	require.Contains(t, out, "GEMM path: "+gemm.ISA())
	require.Regexp(t, `30x50x70( +\d+\.\d){4}\n`, out)
}

func TestUsualShapesParse(t *testing.T) {
	for _, shape := range usualShapes {
		_, err := parseProduct(shape)
		require.NoError(t, err)
	}
}
