// Bindgen writes the constants, types and call stubs of package ocl or ze from the installed C headers,
// and the table that cgo/layout checks them with. `go generate` runs it in the package's folder:
//
//	bindgen ocl|ze
//
// It takes names, numbers and layouts from the headers, and none of their text.
package main
