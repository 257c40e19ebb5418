// Package selector reads DPC++'s ONEAPI_DEVICE_SELECTOR grammar.
package selector

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Device is what a selector knows of a device.
type Device struct {
	Backend, Type string
	// Path is the device's index within its back end, followed by one index for each level of sub-device.
	Path []int
}

// String returns the selector that matches only d.
func (d Device) String() string {
	levels := make([]string, len(d.Path))
	for i, index := range d.Path {
		levels[i] = strconv.Itoa(index)
	}
	return d.Backend + ":" + strings.Join(levels, ".")
}

// Selector is a parsed selector. The zero value accepts every whole device.
type Selector struct{ accept, discard []pattern }

const (
	anything = "*"
	anyIndex = -1
	maxDepth = 3
)

type pattern struct {
	backend, kind string
	path          []int
}

var (
	// The variable is shared with DPC++ programs, so its other back ends are valid and match nothing.
	backends = []string{anything, "level_zero", "opencl", "cuda", "hip", "native_cpu", "offload"}
	kinds    = []string{"cpu", "gpu", "fpga"}
)

// Parse reads terms of the form [!]backend:device[,device...], separated by semicolons.
func Parse(text string) (Selector, error) {
	var s Selector
	for term := range strings.SplitSeq(strings.ToLower(text), ";") {
		if term = strings.TrimSpace(term); term == "" {
			continue
		}
		body, discards := strings.CutPrefix(term, "!")
		patterns, err := parseTerm(body)
		if err != nil {
			return Selector{}, fmt.Errorf("device selector term %q: %w", term, err)
		}
		if discards {
			s.discard = append(s.discard, patterns...)
		} else {
			s.accept = append(s.accept, patterns...)
		}
	}
	return s, nil
}

func parseTerm(term string) ([]pattern, error) {
	backend, devices, ok := strings.Cut(term, ":")
	if !ok {
		return nil, errors.New(`want backend:device, as in "opencl:cpu" or "*:gpu"`)
	}
	if backend = strings.TrimSpace(backend); !slices.Contains(backends, backend) {
		return nil, fmt.Errorf("unknown back end %q; want level_zero, opencl or *", backend)
	}
	var patterns []pattern
	for device := range strings.SplitSeq(devices, ",") {
		levels := strings.Split(strings.TrimSpace(device), ".")
		if len(levels) > maxDepth {
			return nil, fmt.Errorf("%q has more than %d levels", device, maxDepth)
		}
		p := pattern{backend: backend, kind: anything}
		if slices.Contains(kinds, levels[0]) {
			p.kind, levels[0] = levels[0], anything
		}
		for _, level := range levels {
			index, err := strconv.ParseUint(level, 10, 16)
			switch {
			case level == anything:
				p.path = append(p.path, anyIndex)
			case err == nil:
				p.path = append(p.path, int(index))
			default:
				return nil, fmt.Errorf("unknown device %q; want cpu, gpu, fpga, * or an index, then .* or .index for sub-devices", device)
			}
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// covers reports whether p names d or a device that d is part of.
func (p pattern) covers(d Device) bool {
	return (p.backend == anything || p.backend == d.Backend) && (p.kind == anything || p.kind == d.Type) &&
		len(p.path) <= len(d.Path) &&
		slices.EqualFunc(p.path, d.Path[:len(p.path)], func(want, got int) bool { return want == anyIndex || want == got })
}

// match reports whether s names d itself, and whether it names d or a device that d is part of.
// A discarding term wins wherever it stands.
func (s Selector) match(d Device) (names, covers bool) {
	if slices.ContainsFunc(s.discard, func(p pattern) bool { return p.covers(d) }) {
		return false, false
	}
	if len(s.accept) == 0 {
		return len(d.Path) == 1, true
	}
	for _, p := range s.accept {
		if p.covers(d) {
			names, covers = names || len(p.path) == len(d.Path), true
		}
	}
	return names, covers
}

// Both reports whether d is chosen by the environment's selector and the program's together. One may go
// deeper than the other: "*:gpu" with "*:*.*" gives the sub-devices of the GPUs.
func Both(a, b Selector, d Device) bool {
	aNames, aCovers := a.match(d)
	bNames, bCovers := b.match(d)
	return aCovers && bCovers && (aNames || bNames)
}

// Admits reports whether s could choose any device of a back end.
func (s Selector) Admits(backend string) bool {
	on := func(p pattern) bool { return p.backend == anything || p.backend == backend }
	discardsAll := func(p pattern) bool { return on(p) && p.kind == anything && slices.Equal(p.path, []int{anyIndex}) }
	return (len(s.accept) == 0 || slices.ContainsFunc(s.accept, on)) && !slices.ContainsFunc(s.discard, discardsAll)
}
