package sycljit

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/spirv"
	"github.com/gosycl/gosycl/sycljit/internal/native"
)

var errUndefined = errors.New("undefined function")

// driverSymbol matches the functions that drivers define themselves.
var driverSymbol = regexp.MustCompile(`^(_Z\d+)?(llvm\.|__builtin_|__spirv_|intel_)`)

// finish makes the compiler's output a module that stands alone, or says why it is none.
func finish(reply native.Reply) ([]byte, []abi.Kernel, error) {
	images := slices.DeleteFunc(reply.Images, func(im native.Image) bool { return len(im.Symbols) == 0 })
	switch n := len(images); {
	case n == 0:
		return nil, nil, errors.New("the source has no kernels: mark a function with GOSYCL_KERNEL or nd_range_kernel, and instantiate templates")
	case n > 1:
		return nil, nil, fmt.Errorf("the compiler split the source into %d modules: keep ESIMD kernels in a source of their own, and do not set -fsycl-device-code-split", n)
	}
	image := images[0]
	m, err := spirv.Parse(image.SPIRV)
	if err != nil {
		return nil, nil, err
	}
	if err := standsAlone(m, image); err != nil {
		return nil, nil, err
	}
	if m, err = spirv.Parse(m.LoadBuiltInsWhole()); err != nil {
		return nil, nil, err
	}
	data, err := m.Declare(declare(m.Kernels, image.Properties["SYCL/registered kernels"], declaredTypes(reply.Integration)))
	if err != nil {
		return nil, nil, err
	}
	if m, err = spirv.Parse(data); err != nil {
		return nil, nil, err
	}
	return data, m.Kernels, nil
}

// standsAlone refuses a module that would need DPC++'s runtime to link it, to set it up or to launch it.
func standsAlone(m *spirv.Module, image native.Image) error {
	var undefined []string
	for _, symbol := range m.Imports {
		if !driverSymbol.MatchString(symbol) {
			undefined = append(undefined, demangle.Filter(symbol))
		}
	}
	if undefined != nil {
		return fmt.Errorf("%w: %s (std::complex, bfloat16 and Intel's maths need the device libraries of the package dpcpp_impl)",
			errUndefined, strings.Join(undefined, ", "))
	}
	for _, k := range m.Kernels {
		if _, ok := image.Properties["SYCL/kernel param opt"][k.Symbol]; ok {
			return fmt.Errorf("the compiler dropped parameters of %s: do not set -fsycl-dead-args-optimization", sourceName(k.Symbol))
		}
	}
	globals := image.Properties["SYCL/device globals"]
	for _, symbol := range slices.Sorted(maps.Keys(globals)) {
		// The value is a 32-bit size and a flag for device_image_scope. Without that, the variable is a pointer
		// to memory that DPC++'s runtime would allocate.
		if value := globals[symbol]; len(value) < 5 || value[4] == 0 {
			return fmt.Errorf("the device_global %s needs the property device_image_scope", demangle.Filter(symbol))
		}
	}
	return nil
}
