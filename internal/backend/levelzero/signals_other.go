//go:build !linux

package levelzero

func mendFaultHandler() {}
