package ocloc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Statuses of ocloc. Most are OpenCL's.
const (
	statusOutOfHostMemory    = -6
	statusInvalidDevice      = -33
	statusInvalidCommandLine = -5150
)

// file returns the output whose name has one of the suffixes. The rest of a name varies with the release.
func (o outcome) file(suffixes ...string) ([]byte, bool) {
	for _, f := range o.Files {
		if slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(f.Name, suffix) }) {
			return f.Data, true
		}
	}
	return nil, false
}

func (o outcome) text(name string) (string, bool) {
	data, ok := o.file(name)
	return strings.TrimSpace(strings.ReplaceAll(string(data), "\x00", "")), ok
}

// progress matches what ocloc says about its own steps.
var progress = regexp.MustCompile(`(?m)^(Build succeeded|Build failed with|Compilation from IR|Linker execution has|Command was:).*$`)

// log returns the diagnostics, and only once those that repeat for each device.
func (o outcome) log() string {
	all, _ := o.text("stdout.log")
	var parts []string
	for _, part := range progress.Split(all, -1) {
		if part = strings.Trim(part, "\n"); part != "" {
			parts = append(parts, part+"\n")
		}
	}
	return strings.Join(slices.Compact(parts), "")
}

// err turns the status into an error.
func (o outcome) err() error {
	if o.Status == 0 {
		return nil
	}
	log := o.log()
	switch {
	case o.Status == statusInvalidDevice || strings.HasPrefix(log, "Failed to parse target"):
		return ErrUnknownDevice
	case o.Status == statusOutOfHostMemory && strings.Contains(strings.ToLower(log), "load"):
		return fmt.Errorf("ocloc is %w without Intel's graphics compiler: %s", ErrUnavailable, strings.TrimSpace(log))
	case log == "":
		return &BuildError{Compiler: "ocloc", Err: fmt.Errorf("status %d", o.Status)}
	}
	return &BuildError{Compiler: "ocloc", Log: log}
}
