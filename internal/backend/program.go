package backend

import (
	"context"

	"github.com/gosycl/gosycl/abi"
)

// Builder is the part of a Context that makes programs.
type Builder interface {
	Build(context.Context, Source) (Program, error)
}

// Language is the form that a Source's code has.
type Language uint8

// The languages that a back end builds.
const (
	OpenCLC Language = iota
	SPIRV
)

// Source is what a program is built from.
type Source struct {
	Language Language
	Code     []byte
	// Flags holds one whole flag an element, such as "-DN=4".
	Flags []string
	// Headers maps the names that #include uses to text.
	Headers map[string]string
}

// Program is built code.
type Program interface {
	// Signatures describes the kernels of a program built from OpenCL C.
	Signatures() ([]abi.Kernel, error)
	NewKernel(symbol string) (Kernel, error)
	Close() error
}
