package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/sycl"
)

type machine struct {
	name string
	// hardware is a Markdown list.
	hardware string
}

func thisMachine() machine {
	cpu := cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH)
	m := machine{cpu, fmt.Sprintf("- %s, %d threads, %s; %s %s/%s\n", cpu, runtime.GOMAXPROCS(0), gemm.ISA(), runtime.Version(), runtime.GOOS, runtime.GOARCH)}
	devices, _ := sycl.Devices("") // the benchmarks that need one say what is wrong
	for _, d := range devices {
		m.hardware += fmt.Sprintf("- `%s`: %s, %s %s\n", d.ID, d.Name, d.Platform, d.DriverVersion)
	}
	if len(devices) == 0 {
		m.hardware += "- No device\n"
	} else if devices[0].Type == "gpu" {
		m.name = devices[0].Name + " with " + cpu
	}
	return m
}

var separators = regexp.MustCompile(`(\(r\)|\(tm\)|[^\pL\pN])+`)

func slug(name string) string {
	return cmp.Or(strings.Trim(separators.ReplaceAllString(strings.ToLower(name), "-"), "-"), "machine")
}

// settings returns the variables that change what is measured, as they would start a command line.
func settings() (text string) {
	for _, name := range []string{"ONEAPI_DEVICE_SELECTOR", "GOSYCL_GEMM_ISA", "GOMAXPROCS"} {
		if value := os.Getenv(name); value != "" {
			text += fmt.Sprintf("%s=%q ", name, value)
		}
	}
	return text
}

// withoutHome keeps the user's name out of a file that will be published.
func withoutHome(text string) string {
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		return strings.ReplaceAll(text, home+"/", "~/")
	}
	return text
}
