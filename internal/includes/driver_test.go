package includes

import (
	"errors"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// compiler returns a function that builds on a driver's first device, and returns the log.
func compiler(t *testing.T, driver, platformName string) func(Input) string {
	testenv.NativeOnly(t)
	api, err := ocl.Open()
	if err != nil {
		testenv.Missing(t, driver, err)
	}
	t.Cleanup(func() { require.NoError(t, api.Close()) })
	for _, platform := range must(api.Platforms()) {
		if must(ocl.InfoString(api.GetPlatformInfo, platform, ocl.PlatformName)) != platformName {
			continue
		}
		device := must(api.Devices(platform))[0]
		context := must(api.CreateContext(nil, 1, &device, 0, nil))
		t.Cleanup(func() { require.NoError(t, api.ReleaseContext(context)) })
		return func(in Input) string {
			source := must(cgo.CString(in.Source))
			program := must(api.CreateProgramWithSource(context, 1, &source, nil))
			defer func() { require.NoError(t, api.ReleaseProgram(program)) }()
			require.Error(t, api.BuildProgram(program, 1, &device, must(cgo.CString(strings.Join(in.Flags, " "))), 0, nil))
			log := make([]byte, 1<<16)
			require.NoError(t, api.GetProgramBuildInfo(program, device, ocl.ProgramBuildLog, uintptr(len(log)), unsafe.Pointer(&log[0]), nil))
			return string(log)
		}
	}
	testenv.Missing(t, driver, errors.New("no such platform"))
	return nil
}

// Each driver is shown to read a header, by the #error in it, and the record must then depend on that header.
func TestAgreesWithDrivers(t *testing.T) {
	cases := map[string]Input{
		"a.h":         {Source: "/* *\\\n/ %:inc\\ \r\nlude /**/ \"a.h\""},
		"inc/b.h":     {Source: "#if 0\ndon't /*\n#endif\n#include <b.h>\n/* */", Flags: []string{"-I", "inc"}},
		"inc/sub/d.h": {Source: "??=include <sub/c.h>", Flags: []string{"-Iinc"}},
	}
	for driver, platformName := range map[string]string{"pocl": "Portable Computing Language", "intel-cpu": "Intel(R) OpenCL"} {
		t.Run(driver, func(t *testing.T) {
			build := compiler(t, driver, platformName)
			for path, in := range cases {
				enter(t, files{path: "#error reached", "inc/sub/c.h": `#include "d.h"`})
				require.Contains(t, build(in), "reached", path)
				requireDepends(t, track(t, in), path)
			}
		})
	}
}
