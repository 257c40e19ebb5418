// Package sycltest fails a test that leaves a device, queue, program, kernel, buffer or graph open, and shows
// where each was made. An object that the garbage collector had to release counts as left open.
//
// Origins are recorded only while a check is running, and only when such an object is made: never for a launch.
package sycltest
