// Package spirv reads OpenCL SPIR-V modules: their kernels, what each kernel takes, and their
// specialisation constants. It is pure Go and needs no driver.
//
// [Parse] is safe on any bytes. It takes time and memory in proportion to its input, which may be up to
// [MaxSize] long, and refuses a module whose structure is broken. It is not a validator: it does not check
// that the instructions of a function make sense together.
//
// # Kernel names
//
// The entry point of a C++ kernel is not called what its author called it, and LLVM forgets what a pointer
// points to. A module carries both in debug strings, which drivers ignore:
//
//	OpString "gosycl.1 kernel <entry point> <name>"
//	OpString "gosycl.1 types <entry point> <type>;<type>;..."
//
// The number is the version of this convention, and Parse refuses any other. [Module.Declare] writes such
// strings. The kernel_arg_type strings of OpenCL C compilers are read too.
package spirv
