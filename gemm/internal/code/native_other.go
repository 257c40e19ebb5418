//go:build !(linux && amd64)

package code

import (
	"errors"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// Nothing can be mapped on this platform, so Permitted is false and every ticket is void.

const pageBytes = 4096

// Call runs a kernel, unless its ticket is void.
func Call(_ Ticket, _, _, _ unsafe.Pointer, _ *kernel.Terms) bool { return false }

func reserve(int) ([]byte, error) { return nil, errors.ErrUnsupported }
func makeExecutable([]byte) error { return errors.ErrUnsupported }
func unmap([]byte)                {}
func preferHugePages([]byte)      {}
