// Package kernelgen writes the OpenCL C of maps, reductions and prefix sums. It knows no driver.
//
// Every kernel divides its elements into blocks, one for each work-group, as a [Geometry] says. Its parameters
// are its outputs, its inputs, the number of elements and a flag. A shifted kernel then has, for each buffer,
// the elements to skip.
package kernelgen
