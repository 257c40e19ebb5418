// Package coldstart times the first build of a new process, in gosycl and in DPC++, on the Intel CPU device.
// Both time the same span: from the source text to a kernel that is ready to launch, with the device open.
package coldstart

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosycl/gosycl/bench/internal/dpcpp"
	"github.com/gosycl/gosycl/sycl"
)

var (
	//go:embed src/build.cpp
	peerSource string
	// Full is a kernel that includes <sycl/sycl.hpp>.
	//go:embed src/full.cpp
	Full string
	// Lean is the same kernel with <gosycl/kernel.hpp>.
	//go:embed src/lean.cpp
	Lean string
)

const (
	kernel = "saxpy"
	// sourceVariable makes a process one that Ours started.
	sourceVariable = "GOSYCL_BENCH_SOURCE"
)

// Main runs a benchmark with a scratch folder, unless Ours started this process to build.
func Main(benchmark func(ctx context.Context, dir string) error) {
	log.SetFlags(0)
	if source := os.Getenv(sourceVariable); source != "" {
		if err := build(context.Background(), source); err != nil {
			log.Fatal(err)
		}
		return
	}
	dir, err := os.MkdirTemp("", "gosycl-bench-")
	if err == nil {
		err = errors.Join(benchmark(context.Background(), dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Open opens the device that DPC++ uses.
func Open() (*sycl.Device, error) {
	devices, err := sycl.Devices("opencl:cpu")
	i := slices.IndexFunc(devices, func(info sycl.DeviceInfo) bool { return strings.HasPrefix(info.Platform, "Intel") })
	if i < 0 {
		return nil, errors.Join(errors.New("the Intel OpenCL CPU device is missing; run `make setup`"), err)
	}
	return sycl.Open(devices[i].ID)
}

func build(ctx context.Context, source string) error {
	dev, err := Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	start := time.Now()
	program, err := dev.Build(ctx, sycl.CPP(source))
	if err != nil {
		return err
	}
	defer program.Close()
	k, err := program.Kernel(kernel)
	if err != nil {
		return err
	}
	fmt.Println(time.Since(start).Seconds())
	return k.Close()
}

// Trial runs one process and returns the seconds that its build took.
type Trial func(context.Context) (float64, error)

// Ours builds with gosycl. The cache is a folder, or "off".
func Ours(source, cache string) Trial {
	return func(ctx context.Context) (float64, error) {
		self, err := os.Executable()
		if err != nil {
			return 0, err
		}
		cmd := exec.CommandContext(ctx, self)
		cmd.Env, cmd.Stderr = append(os.Environ(), sourceVariable+"="+source, "GOSYCL_CACHE_DIR="+cache), os.Stderr
		out, err := cmd.Output()
		if err != nil {
			return 0, err
		}
		return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	}
}

// Theirs builds Full with DPC++'s kernel_compiler, in a program that it makes in dir with icpx.
func Theirs(ctx context.Context, dir string, env []string) (Trial, error) {
	file := filepath.Join(dir, "kernel.cpp")
	if err := os.WriteFile(file, []byte(Full), 0o600); err != nil {
		return nil, err
	}
	peer, err := dpcpp.Build(ctx, dir, peerSource)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (float64, error) {
		numbers, err := peer.Run(ctx, env, file, kernel)
		if len(numbers) != 1 {
			return 0, errors.Join(errors.New("DPC++ printed no time"), err)
		}
		return numbers[0], nil
	}, nil
}

// Medians runs the trials in turn, once to fill any caches and then rounds times, and returns each one's median.
func Medians(ctx context.Context, rounds int, trials ...Trial) ([]float64, error) {
	if rounds < 1 {
		return nil, errors.New("at least one round is needed")
	}
	samples := make([][]float64, len(trials))
	for range rounds + 1 {
		for i, trial := range trials {
			seconds, err := trial(ctx)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], seconds)
		}
	}
	medians := make([]float64, len(trials))
	for i, all := range samples {
		medians[i] = slices.Sorted(slices.Values(all[1:]))[rounds/2]
	}
	return medians, nil
}
