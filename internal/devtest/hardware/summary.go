package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/sycl"
)

// excerptLines is how much of a failed test's output the summary shows.
const excerptLines = 25

type summary struct {
	about []string
	gpus  []sycl.DeviceInfo
	// counts are by device, and by "pass", "fail" or "skip".
	counts   map[[2]string]int
	failures []string
	// failed says that `go test` did, for whatever reason.
	failed bool
}

// add takes the output of `go test -json` for one package.
func (s *summary) add(events []byte) error {
	if s.counts == nil {
		s.counts = map[[2]string]int{}
	}
	outputs, pkg := map[string][]string{}, ""
	var unfinished []string
	fail := func(test string) {
		lines := outputs[test]
		s.failures = append(s.failures, fmt.Sprintf("%s %s\n\n```\n%s```\n", pkg, test, strings.Join(lines[:min(len(lines), excerptLines)], "")))
	}
	for decoder := json.NewDecoder(bytes.NewReader(events)); decoder.More(); {
		var e struct{ Action, Package, Test, Output string }
		if err := decoder.Decode(&e); err != nil {
			return fmt.Errorf("read the output of go test: %w", err)
		}
		pkg = path.Base(e.Package)
		switch e.Action {
		case "output", "build-output":
			outputs[e.Test] = append(outputs[e.Test], e.Output)
		case "run":
			unfinished = append(unfinished, e.Test)
		case "pass", "fail", "skip":
			unfinished = slices.DeleteFunc(unfinished, func(test string) bool { return test == e.Test })
			device := s.deviceOf(e.Test)
			s.counts[[2]string{device, e.Action}]++
			if e.Action == "fail" && (device != "" || len(outputs[e.Test]) > 2 || e.Test == "") { // more than its RUN and FAIL lines
				fail(e.Test)
			}
		}
	}
	for _, test := range unfinished { // the process died or hung in it
		s.counts[[2]string{s.deviceOf(test), "fail"}]++
		fail(test)
	}
	return nil
}

// deviceOf returns the ID in the name of a subtest that devtest.Each made, or "".
func (s *summary) deviceOf(test string) string {
	for _, gpu := range s.gpus {
		if strings.HasPrefix(path.Base(test), gpu.ID+"-") {
			return gpu.ID
		}
	}
	return ""
}

func (s *summary) count(gpu sycl.DeviceInfo, action string) int {
	return s.counts[[2]string{gpu.ID, action}]
}

func (s *summary) passed() bool {
	return !s.failed && !slices.ContainsFunc(s.gpus, func(gpu sycl.DeviceInfo) bool { return s.count(gpu, "pass") == 0 || s.count(gpu, "fail") > 0 })
}

// String returns Markdown.
func (s *summary) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n| Device | Name | API | Driver | Passed | Failed | Skipped |\n|---|---|---|---|---|---|---|\n", strings.Join(s.about, ", "))
	for _, gpu := range s.gpus {
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %d | %d | %d |\n",
			gpu.ID, gpu.Name, gpu.Version, gpu.DriverVersion, s.count(gpu, "pass"), s.count(gpu, "fail"), s.count(gpu, "skip"))
	}
	for _, failure := range s.failures {
		fmt.Fprintf(&b, "\nFailed: %s", failure)
	}
	return b.String()
}
