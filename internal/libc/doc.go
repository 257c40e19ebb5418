// Package libc keeps the memory of a driver's compiler from piling up in the process.
package libc
