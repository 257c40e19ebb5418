// Package cgo is the native boundary: it finds a shared library, loads it, binds its functions, calls
// them and unloads it, and keeps Go's signal handlers intact meanwhile. It needs no C compiler and works
// with CGO_ENABLED=0.
//
// Libraries load on linux/amd64 only. Elsewhere [Open] returns [ErrUnavailable].
package cgo
