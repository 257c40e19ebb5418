package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func TestDevices(t *testing.T) {
	pocl := devtest.Find(t, "pocl")
	all := devtest.Must(sycl.Devices(""))(t)
	require.Equal(t, all, gosyclJSON[[]sycl.DeviceInfo](t, "devices"))

	out, _ := gosycl(t, 0, "devices", pocl.ID)
	lines := strings.Split(strings.TrimSpace(out), "\n")
	require.Len(t, lines, 2)
	require.Equal(t, []string{pocl.ID, "cpu"}, strings.Fields(lines[1])[:2])
	require.Equal(t, strings.Index(lines[0], "NAME"), strings.Index(lines[1], pocl.Name))
}

func TestNoDevice(t *testing.T) {
	out, errs := gosycl(t, exitFailure, "devices", "opencl:99")
	require.Empty(t, out)
	require.Contains(t, errs, "install")
}
