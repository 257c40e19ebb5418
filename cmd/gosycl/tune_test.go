package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosycl/gosycl/gemm/device"
	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestTune(t *testing.T) {
	id := devtest.Find(t, "intel-cpu").ID
	dir := testenv.FreshCache(t)
	out, progress := gosycl(t, 0, "tune", id, "--quick")
	assert.Contains(t, out, "Stored in "+dir)
	assert.Contains(t, progress, "[ 1/3] vector")
	assert.NotContains(t, progress, "dropped")
	assert.True(t, devtest.Keep(device.New(devtest.Open(t, id).Device))(t).Tuned())
}
