package opencl

import (
	"fmt"
	"hash/fnv"
	"os"
	"regexp"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

const argInfoFlag = "-cl-kernel-arg-info"

// options are flags in the form that OpenCL takes: one string, in which drivers disagree on quoting (PoCL 3.1
// has none that works). So nothing that needs quotes goes into it.
type options struct {
	flags []string
	// prelude goes before the source, and holds the macros.
	prelude string
	// dirs are include folders with awkward names, which the flags name by their descriptors.
	dirs []*os.File
}

// set fills in the options, which must be closed whatever happens.
func (o *options) set(source backend.Source) error {
	var macros strings.Builder
	isText := source.Language == backend.OpenCLC
	if isText {
		o.flags = append(o.flags, argInfoFlag)
	}
	for _, flag := range source.Flags {
		switch option, value := flag[:min(2, len(flag))], flag[min(2, len(flag)):]; {
		case isText && option == "-D":
			name, text, hasText := strings.Cut(value, "=")
			if !hasText {
				text = "1"
			}
			fmt.Fprintf(&macros, "#define %s %s\n\n", name, text) // the empty line ends a trailing backslash
		case isText && option == "-U":
			fmt.Fprintf(&macros, "#undef %s\n\n", value)
		case !strings.ContainsAny(flag, " \t\"'\\"):
			o.flags = append(o.flags, flag)
		case option == "-I":
			dir, err := os.Open(value)
			if err != nil {
				return fmt.Errorf("include folder: %w", err)
			}
			o.dirs, o.flags = append(o.dirs, dir), append(o.flags, fmt.Sprintf("-I/proc/self/fd/%d", dir.Fd()))
		default:
			return fmt.Errorf("the flag %q holds a space, quote or backslash, which OpenCL cannot pass on", flag)
		}
	}
	if isText && len(source.Headers)+len(o.dirs)+len(source.Stamp) > 0 {
		// A driver's own cache may be keyed on the source and the flags alone, which say nothing of these.
		hash := fnv.New128a()
		_, _ = fmt.Fprintf(hash, "%q %q %s", source.Headers, source.Flags, source.Stamp)
		fmt.Fprintf(&macros, "#define GOSYCL_HEADERS_%x\n", hash.Sum(nil))
	}
	if macros.Len() > 0 {
		o.prelude = macros.String() + "#line 1\n"
	}
	return nil
}

var nvidiaPlace = regexp.MustCompile(`<kernel>:\d+:`)

// withoutPrelude mends the line numbers in a log of NVIDIA's driver 580, which ignores #line there.
func withoutPrelude(log string, lines int) string {
	return nvidiaPlace.ReplaceAllStringFunc(log, func(place string) string {
		var line int
		if _, err := fmt.Sscanf(place, "<kernel>:%d:", &line); err != nil || line <= lines {
			return place
		}
		return fmt.Sprintf("<kernel>:%d:", line-lines)
	})
}

func (o *options) close() {
	for _, dir := range o.dirs {
		dir.Close()
	}
}

// Toolchain adds what a device's name leaves open, and the variables through which drivers take flags and targets.
func (c *clContext) Toolchain() backend.Toolchain {
	// A driver that lacks one of these answers lacks it every time.
	platform, _ := ocl.Info[ocl.Platform](c.api.GetDeviceInfo, c.id, ocl.DevicePlatform)
	version, _ := ocl.InfoString(c.api.GetPlatformInfo, platform, ocl.PlatformVersion)
	chip, _ := ocl.Info[uint32](c.api.GetDeviceInfo, c.id, ocl.DeviceIDINTEL)
	identity := []string{version, fmt.Sprint(chip)}
	if c.info.Type == backend.CPU {
		identity = append(identity, fmt.Sprint(cpu.X86)) // virtual machines give one name to many processors
	}
	variables := backend.Environment("POCL_", "CL_CONFIG_", "AMD_OCL_", "RUSTICL_", "OCLGRIND_", "IGC_", "NEO")
	return backend.Toolchain{Identity: append(identity, variables...)}
}
