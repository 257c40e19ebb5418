//go:build !linux

package native

import "github.com/gosycl/gosycl/cgo"

func captureFile(func(string) error) (string, error) { return "", cgo.ErrUnavailable }
func captureStderr(func() error) (string, error)     { return "", cgo.ErrUnavailable }
