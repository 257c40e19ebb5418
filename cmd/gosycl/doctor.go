package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/ocl"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/sycljit"
	"github.com/gosycl/gosycl/ze"
)

// finding says where a part was found, or else how to get it.
type finding struct {
	Part   string `json:"part"`
	Found  bool   `json:"found"`
	Detail string `json:"detail"`
}

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show which libraries were found and where, and how to get the rest",
		Long: "Show which libraries were found and where, and how to get the rest.\n" +
			"No program needs them all, so a missing one is not a failure.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := examine(cmd.Context())
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			return printResult(cmd, findings, printFindings)
		},
	}
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}

const gpuAccess = "If there is an Intel GPU, give the user access to /dev/dri, usually through the group render."

// drivers are those that gosycl is meant for. Any other OpenCL driver shows among the devices.
var drivers = []struct{ part, soname, advice string }{
	{"Intel GPU driver, Level Zero", "libze_intel_gpu.so", "For an Intel GPU, install libze-intel-gpu1 (intel-opencl-icd on Debian 12)."},
	{"Intel GPU driver, OpenCL", "libigdrcl.so", "For an Intel GPU, install intel-opencl-icd."},
	{"Intel CPU driver", "libintelocl.so", "To run SYCL C++ without a GPU, run `make setup`, or install intel-opencl-rt from conda-forge and name its prefix in GOSYCL_PREFIX."},
	{"PoCL", "libpocl.so", "To run OpenCL C without a GPU, install pocl-opencl-icd."},
}

func examine(ctx context.Context) (findings []finding) {
	check := func(part string, look func() (string, error)) {
		detail, err := look()
		if err != nil {
			detail = err.Error()
		}
		findings = append(findings, finding{part, err == nil, detail})
	}
	check("Devices", deviceNames)
	check("Level Zero loader", func() (string, error) { return loaderPath(ze.Open()) })
	check("OpenCL loader", func() (string, error) { return loaderPath(ocl.Open()) })

	// Listing the devices has loaded the drivers, and only the process's mappings tell from where.
	mappings, _ := os.ReadFile("/proc/self/maps") // no driver loads on a system that has none
	for _, d := range drivers {
		check(d.part, func() (string, error) {
			if path := regexp.MustCompile(`/.*` + regexp.QuoteMeta(d.soname) + `.*`).Find(mappings); path != nil {
				return string(path), nil
			}
			// The Level Zero loader unloads a driver that finds no GPU.
			if files, _ := filepath.Glob("/usr/lib/*/" + d.soname + ".1"); len(files) > 0 {
				return files[0] + ", not in use\n" + gpuAccess, nil
			}
			return "", fmt.Errorf("%s was not loaded\n%s", d.soname, d.advice)
		})
	}
	check("ocloc", func() (string, error) {
		compiler := ocloc.New(ocloc.Limits{})
		defer compiler.Close()
		version, err := compiler.Version(ctx)
		return "version " + version, err
	})
	check("libsycl-jit", func() (string, error) {
		installation, err := sycljit.Find()
		return installation.Path + ", version " + installation.Version, err
	})
	check("GEMM", func() (string, error) { return gemmPath(), nil })
	check("Program cache", func() (string, error) {
		usage, err := cache.NewDisk(cache.DiskConfig{}).Usage(ctx)
		return fmt.Sprintf("%s, %s in %d entries", usage.Dir, humanize.IBytes(uint64(usage.Bytes)), usage.Entries), err
	})
	return findings
}

func deviceNames() (string, error) {
	devices, err := sycl.Devices("")
	lines := make([]string, len(devices))
	for i, d := range devices {
		lines[i] = fmt.Sprintf("%s: %s (%s, driver %s)", d.ID, d.Name, d.Platform, d.DriverVersion)
	}
	return strings.Join(lines, "\n"), err
}

type loader interface {
	Path() string
	Close() error
}

func loaderPath(l loader, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return l.Path(), l.Close()
}

func gemmPath() string {
	if limit := os.Getenv("GOSYCL_GEMM_ISA"); limit != "" {
		return fmt.Sprintf("%s, with GOSYCL_GEMM_ISA=%s", gemm.ISA(), limit)
	}
	return gemm.ISA()
}

func printFindings(out io.Writer, findings []finding) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	indent := strings.NewReplacer("\t", "  ", "\n", "\n\t\t")
	for _, f := range findings {
		status := "missing"
		if f.Found {
			status = "ok"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\n", status, f.Part, indent.Replace(f.Detail))
	}
	return w.Flush()
}
