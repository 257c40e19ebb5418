// Package include holds gosycl's own headers.
//
// <gosycl/kernel.hpp> is for kernel authors: it needs no SYCL or standard library header, and so compiles
// in a small part of the time that <sycl/sycl.hpp> takes. The package sycljit keeps it on the include path.
//
// sycl_jit_abi.h declares the interface of Intel's libsycl-jit in C, for the test of the Go layouts.
package include
