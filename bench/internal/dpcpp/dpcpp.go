package dpcpp

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gosycl/gosycl/cgo"
)

// Peer is a compiled program.
type Peer struct {
	dir, prefix string
}

// Build compiles a SYCL program in dir, which the caller removes, with the first icpx in [cgo.Prefixes].
// If there is none, the error matches [cgo.ErrUnavailable].
func Build(ctx context.Context, dir, source string, flags ...string) (*Peer, error) {
	prefixes := cgo.Prefixes()
	i := slices.IndexFunc(prefixes, func(prefix string) bool {
		_, err := exec.LookPath(filepath.Join(prefix, "bin", "icpx"))
		return err == nil
	})
	if i < 0 {
		return nil, fmt.Errorf("icpx is %w: it is in none of %q", cgo.ErrUnavailable, prefixes)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Peer{dir: dir, prefix: prefixes[i]}
	file := filepath.Join(dir, "peer.cpp")
	if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
		return nil, err
	}
	args := append([]string{"-fsycl", "-O2", file, "-o", p.executable()}, flags...)
	if _, err := p.output(ctx, nil, filepath.Join(p.prefix, "bin", "icpx"), args); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Peer) executable() string { return filepath.Join(p.dir, "peer") }

// Cached returns the environment that has DPC++ keep its builds in dir. Without it, every build is cold.
func Cached(dir string) []string { return []string{"SYCL_CACHE_PERSISTENT=1", "SYCL_CACHE_DIR=" + dir} }

// Run runs the program with env added to its environment, and returns the numbers that it prints.
func (p *Peer) Run(ctx context.Context, env []string, args ...string) ([]float64, error) {
	out, err := p.output(ctx, env, p.executable(), args)
	if err != nil {
		return nil, err
	}
	var numbers []float64
	for field := range strings.FieldsSeq(out) {
		n, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return nil, fmt.Errorf("the peer printed %q: %w", out, err)
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

func (p *Peer) output(ctx context.Context, env []string, program string, args []string) (string, error) {
	lib := filepath.Join(p.prefix, "lib")
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &stderr
	cmd.Env = slices.Concat(os.Environ(), []string{
		"LD_LIBRARY_PATH=" + lib,
		"OCL_ICD_VENDORS=" + filepath.Join(p.prefix, "etc", "OpenCL", "vendors"),
		"ONEAPI_DEVICE_SELECTOR=opencl:cpu",
		"SYCL_CACHE_PERSISTENT=0",
	}, env)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, &stderr)
	}
	return string(out), nil
}
