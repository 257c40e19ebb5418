package cgo

import "unsafe"

// trampolineAddress is set in assembly.
var trampolineAddress uintptr

// cgocall is the runtime's way into C, which cgo and purego use too and which the runtime promises to keep
// (go.dev/issue/67401). Going to it directly spares purego.SyscallN's pooled 42-word frame.
//
//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn uintptr, arg unsafe.Pointer) int32

func invoke(c *frame) { cgocall(trampolineAddress, unsafe.Pointer(c)) }
