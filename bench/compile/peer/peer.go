// Package peer holds the DPC++ side of the compile benchmark.
package peer

import _ "embed"

// Source is a program for package dpcpp. Its arguments are a SYCL source file and the name of an extern "C"
// kernel in it. It prints the seconds that kernel_compiler takes to build that kernel for the Intel CPU device.
//
//go:embed src/build.cpp
var Source string
