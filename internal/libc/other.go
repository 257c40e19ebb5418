//go:build !linux || !amd64

package libc

// Trim does nothing where no driver is loaded.
func Trim() {}

// OnKnownThread calls f.
func OnKnownThread(f func()) { f() }
