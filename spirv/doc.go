// Package spirv reads OpenCL SPIR-V modules: their kernels, what each kernel takes, and their
// specialisation constants. It is pure Go and needs no driver.
//
// [Parse] is safe on any bytes. It takes time and memory in proportion to its input, which may be up to
// [MaxSize] long, and refuses a module whose structure is broken. It is not a validator: it does not check
// that the instructions of a function make sense together.
//
// # Kernel names
//
// The entry point of a C++ kernel is not called what its author called it. A module carries the author's
// name in a debug string, which drivers ignore:
//
//	OpString "gosycl.1 kernel <entry point> <name>"
//
// The number is the version of this convention, and Parse refuses any other. [Module.Rename] writes such strings.
package spirv
