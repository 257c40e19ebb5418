package backend

import (
	"os"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/abi"
)

// Builder is the part of a Context that makes programs. Its methods may be called concurrently. Where the
// code is at fault, the error is a *buildlog.Error.
type Builder interface {
	Toolchain() Toolchain
	// Build makes a program of SPIR-V or of a native binary, and in a [Compiler] of OpenCL C too.
	Build(Source) (Program, error)
	// Link makes a program of one or more units: SPIR-V modules, and in a [Compiler] OpenCL C with its Object.
	// Each has its own Flags. A function that no unit defines is an error.
	Link(units []Source) (Program, error)
}

// Compiler is a Builder whose driver compiles OpenCL C. For any other, the caller makes SPIR-V with ocloc.
type Compiler interface {
	Builder
	// Compile returns the Object of a unit of OpenCL C.
	Compile(Source) ([]byte, error)
	// Describe adds to d what the OpenCL C in a program holds. The kernels that d has already are passed over.
	Describe(p Program, d *Description) error
}

// Description is what the runtime has to know of a program, and a native binary does not tell.
type Description struct {
	Kernels []abi.Kernel
	// Stateful is set if the program may have variables that keep their values from launch to launch.
	Stateful bool
}

// Toolchain describes what turns a Source into a Program.
type Toolchain struct {
	// Identity holds all that changes a native binary besides the Source and the names and versions in Info,
	// such as the hardware's revision and the driver's environment variables. It is part of the cache's keys.
	Identity []string
	// OclocDevice is ocloc's name for the device, such as "0x9a49". With "", OpenCL C that goes through ocloc
	// sees the extensions of a GPU with double and half precision.
	OclocDevice string
}

// Environment returns the variables whose names start with one of prefixes, as sorted NAME=value, for an Identity.
func Environment(prefixes ...string) []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})))
}

// Language is the form that a Source's code has.
type Language uint8

// The languages of sources.
const (
	OpenCLC Language = iota
	SPIRV
	// Native is what Program.Binary returned on such a device, or what ocloc made for it.
	Native
	// CPP is SYCL C++, which reaches a back end as SPIR-V.
	CPP
)

// Source is what a program is built from. A back end neither changes it nor needs it after the call.
type Source struct {
	Language Language
	// Code is not empty, unless it is OpenCL C.
	Code []byte
	// Flags holds one whole flag an element, such as "-DN=4". Only OpenCL C has flags for the preprocessor
	// or the language. The others have those for the code generator, such as "-cl-fast-relaxed-math" or "-ze-opt-disable".
	Flags []string

	// The rest is for OpenCL C.

	// Headers maps the names that #include uses to text.
	Headers map[string]string
	// Stamp is made of letters and digits, and changes when a file does that the code includes from disk. It is
	// there to be shown to a driver whose own cache would overlook the change.
	Stamp string
	// Object is what Compile returned for this Source.
	Object []byte
}

// Program is built code. Its methods may be called concurrently.
type Program interface {
	// Binary returns the program as a Native source. If the driver has none to give, as for modules that it
	// linked dynamically, the error matches errors.ErrUnsupported.
	Binary() ([]byte, error)
	NewKernel(symbol string) (Kernel, error)
	Close() error
}
