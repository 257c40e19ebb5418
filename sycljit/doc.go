// Package sycljit compiles SYCL C++ to SPIR-V with Intel's libsycl-jit, of oneAPI 2025.2 or 2025.3.
//
// The result is one module that stands alone: a driver needs nothing else to run it, and spirv.Parse reads from
// it the kernels' names as the source has them, with all their parameters. Kernels are free functions. They may
// be written against <sycl/sycl.hpp>, or against the much lighter <gosycl/kernel.hpp>, which is always on the
// include path.
//
// The library is loaded in a worker process and never in the caller's, because it cannot be unloaded and ends
// its process on some inputs. A source is trusted code all the same: it can read any file through #include.
package sycljit
