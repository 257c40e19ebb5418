package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
)

func TestCleanUnderOclgrind(t *testing.T) {
	UnderOclgrind(t, oddSizes, func(report string) { require.Empty(t, report) })
}

func TestOclgrindReportsAFaultyKernel(t *testing.T) {
	faulty := strings.Replace(blurSource, "size - 1", "size", 1)
	UnderOclgrind(t, func(r Rig) { Must(blurOnDevice(r.Context(), r.Device, faulty, rings(3, 3)))(r) },
		func(report string) { require.Contains(t, report, "Invalid read") })
}
