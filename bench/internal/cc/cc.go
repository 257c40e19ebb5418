// Package cc compiles the C side of a benchmark where it runs, so that a prebuilt benchmark needs only a C compiler.
package cc

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Compile compiles source into the file output with $CC, or else gcc. The flags come last, and may name libraries.
func Compile(output, source string, flags ...string) error {
	cmd := exec.Command(cmp.Or(os.Getenv("CC"), "gcc"), append([]string{"-O3", "-Wall", "-o", output, "-x", "c", "-", "-x", "none"}, flags...)...)
	cmd.Stdin = strings.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd.Args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}
