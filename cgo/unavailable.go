//go:build !(linux && amd64)

package cgo

import (
	"errors"
	"runtime"
)

var errPlatform = errors.New("drivers load on linux/amd64 only, and this is " + runtime.GOOS + "/" + runtime.GOARCH)

// No library ever opens here, so only dlopen and GuardSignals are reached.

func dlopen(string, bool) (uintptr, error) { return 0, errPlatform }
func dlclose(uintptr) error                { return errPlatform }
func dlsym(uintptr, string) uintptr        { return 0 }
func loadedPath(uintptr) string            { return "" }
func invoke(*frame)                        {}

// GuardSignals runs f. No driver loads on this platform, so there is nothing to guard against.
func GuardSignals(f func()) { f() }
