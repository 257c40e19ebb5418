// Package dpcpp builds the C++ programs that benchmarks compare with, using oneAPI's icpx, and runs them on the
// Intel CPU device.
package dpcpp
