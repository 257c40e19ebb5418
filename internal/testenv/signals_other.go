//go:build !unix

package testenv

import "testing"

// RequireSignalsWork skips the test: this platform has no such signals.
func RequireSignalsWork(t testing.TB) { t.Skip("needs Unix signals") }
