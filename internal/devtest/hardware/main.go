// Command hardware runs the conformance suite of every package under the working directory on the machine's
// GPUs, and prints a summary for a bug report. It fails if there is no GPU. Its arguments go to `go test`.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "test-hardware:", err)
		os.Exit(1)
	}
}

func run(flags []string) error {
	gpus, err := sycl.Devices("*:gpu")
	if err != nil {
		return err
	}
	s := &summary{gpus: gpus, about: []string{
		"gosycl " + output("git", "describe", "--always", "--dirty"), runtime.Version(), output("uname", "-srm"),
	}}
	var selector []string
	for _, gpu := range gpus {
		selector = append(selector, gpu.ID)
	}
	dirs, err := exec.Command("go", "list", "-f", "{{.Dir}}", "./...").Output()
	if err != nil {
		return fmt.Errorf("list the packages: %w", err)
	}
	for dir := range strings.Lines(string(dirs)) {
		dir = strings.TrimSuffix(dir, "\n")
		tests, err := devtest.ConformanceTests(dir)
		if err != nil {
			return err
		}
		if len(tests) == 0 {
			continue
		}
		cmd := exec.Command("go", slices.Concat([]string{"test", "-json", "-count=1", "-timeout=30m", "-run=^(" + strings.Join(tests, "|") + ")$"}, flags)...)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		cmd.Env = append(os.Environ(), "ONEAPI_DEVICE_SELECTOR="+strings.Join(selector, ";"))
		fmt.Fprintln(os.Stderr, "testing", dir)
		events, err := cmd.Output()
		s.failed = s.failed || err != nil
		if err := s.add(events); err != nil {
			return err
		}
	}
	fmt.Print(s)
	if !s.passed() {
		return errors.New("the suite did not pass on every GPU")
	}
	return nil
}

func output(name string, args ...string) string {
	out, err := exec.Command(name, args...).Output()
	if err != nil {
		return "(unknown)"
	}
	return strings.TrimSpace(string(out))
}
