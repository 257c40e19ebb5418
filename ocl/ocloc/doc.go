// Package ocloc compiles OpenCL C to SPIR-V, and either of them to native binaries for Intel GPUs, with
// Intel's offline compiler. It needs no GPU.
//
// The compiler is loaded on first use, in a child process that ends when it has been idle, so its memory
// comes back and its crashes are errors. [Default] needs no set-up.
//
// Source is trusted code: it can include any file that the process may read.
package ocloc
