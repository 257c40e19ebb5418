package sycljit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

// single is the range of one work-item.
var single = sycl.Range(1)

// built is a module on the Intel CPU device.
type built struct {
	devtest.Rig
	program *sycl.Program
}

func build(t *testing.T, module []byte, options ...sycl.BuildOption) built {
	t.Helper()
	r := devtest.Open(t, devtest.Find(t, "intel-cpu").ID)
	return built{r, devtest.Keep(r.Device.Build(t.Context(), sycl.SPIRV(module), options...))(t)}
}

// shared is an argument that run reads back.
type shared struct {
	buffer any
	read   func() error
}

// buffer passes data to a kernel, and has run bring the kernel's writes back into it.
func buffer[T any](b built, data []T) shared {
	device := devtest.Upload(b.Rig, data...)
	return shared{device, func() error { return sycl.Read(b.Context(), b.Queue, data, device) }}
}

func (b built) run(name string, over sycl.NDRange, args ...any) {
	b.Helper()
	var reads []func() error
	for i, arg := range args {
		if s, ok := arg.(shared); ok {
			args[i], reads = s.buffer, append(reads, s.read)
		}
	}
	require.NoError(b, b.Queue.Launch(devtest.Keep(b.program.Kernel(name))(b.T), over, args...))
	for _, read := range reads {
		require.NoError(b, read())
	}
}
