//go:build !linux

package backend

// MendFaultHandler has nothing to mend on this system.
func MendFaultHandler() {}
