// Package layout holds the tests that compare the sizes, offsets and constants of packages ocl and ze with
// what the C compiler makes of the installed headers. They run when cgo is enabled, and compile their C
// while they run, so that a machine without the headers skips them.
package layout
