package core

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/backend/levelzero"
	"github.com/gosycl/gosycl/internal/backend/opencl"
	"github.com/gosycl/gosycl/internal/selector"
)

// ErrNoDevice reports that no device matches a selector.
var ErrNoDevice = errors.New("no device")

const selectorVariable = "ONEAPI_DEVICE_SELECTOR"

// backends are in the order of their loading. Intel's two GPU drivers each install a SIGSEGV handler, and one
// that finds itself covered may install it again, without SA_ONSTACK. So the preferred one comes last.
var backends = []struct {
	name    string
	devices func() ([]backend.Device, error)
}{
	{backend.OpenCL, opencl.Devices},
	{backend.LevelZero, levelzero.Devices},
}

// driverEnvironment is the environment in which the drivers were loaded, less the filter. A worker needs it to find
// the same devices under the same IDs.
var driverEnvironment = sync.OnceValue(func() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, selectorVariable+"=") })
})

// Candidate is a device that can be opened.
type Candidate struct {
	Info   backend.Info
	native backend.Device
}

// Select returns the devices that both text and the environment choose, best first. There is at least one.
func Select(text string) ([]Candidate, error) {
	program, err := selector.Parse(text)
	if err != nil {
		return nil, err
	}
	environment, err := selector.Parse(os.Getenv(selectorVariable))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", selectorVariable, err)
	}

	driverEnvironment()
	var chosen []Candidate
	var others []backend.Info
	var visit func(devices []backend.Device, parent []int)
	visit = func(devices []backend.Device, parent []int) {
		for i, native := range devices {
			info := native.Info()
			place := selector.Device{Backend: info.Backend, Type: info.Type, Path: append(slices.Clone(parent), i)}
			info.ID = place.String()
			if selector.Both(environment, program, place) {
				chosen = append(chosen, Candidate{info, native})
			} else {
				others = append(others, info)
			}
			visit(native.SubDevices(), place.Path)
		}
	}
	var failures []error
	for _, b := range backends {
		if !environment.Admits(b.name) || !program.Admits(b.name) {
			continue // a driver that the user has ruled out is not even loaded
		}
		devices, err := b.devices()
		if err != nil {
			failures = append(failures, err)
		}
		visit(devices, nil)
	}
	if len(chosen) == 0 {
		return nil, noDevice(text, others, failures)
	}
	slices.SortStableFunc(chosen, func(a, b Candidate) int { return cmp.Compare(rank(b.Info), rank(a.Info)) })
	return chosen, nil
}

// rank puts GPUs first, those with memory of their own before the others, and then prefers a device that
// can run SYCL. Of a GPU that both back ends see, it prefers Level Zero's.
func rank(info backend.Info) int {
	rank := 0
	for _, merit := range []bool{info.Type == backend.GPU, !info.Integrated, info.SPIRV, info.Backend == backend.LevelZero} {
		rank *= 2
		if merit {
			rank++
		}
	}
	return rank
}

func noDevice(text string, found []backend.Info, failures []error) error {
	var b strings.Builder
	if text != "" {
		fmt.Fprintf(&b, " matches %q", text)
	}
	if filter := os.Getenv(selectorVariable); filter != "" {
		fmt.Fprintf(&b, " under %s=%s", selectorVariable, filter)
	}
	if len(found) == 0 {
		b.WriteString("; found none")
	} else {
		b.WriteString("; found:")
	}
	for _, info := range found {
		fmt.Fprintf(&b, "\n\t%s (%s) %s", info.ID, info.Type, info.Name)
	}
	for _, err := range failures {
		fmt.Fprintf(&b, "\n%v", err)
	}
	b.WriteString("\nOn Debian or Ubuntu, install pocl-opencl-icd for the CPU, or intel-opencl-icd and libze1 for an Intel GPU;" +
		" other GPUs need their vendor's OpenCL driver. `gosycl doctor` shows what is there.")
	return fmt.Errorf("%w%s", ErrNoDevice, b.String())
}
