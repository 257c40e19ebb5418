package sycljit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/sycljit"
)

// BenchmarkCompile compiles one kernel beside each header, in a worker that is already running.
func BenchmarkCompile(b *testing.B) {
	for name, header := range map[string]string{"none": "", "lean": lean, "sycl": "#include <sycl/sycl.hpp>\n"} {
		b.Run(name, func(b *testing.B) {
			c := newCompiler(b, sycljit.Limits{})
			_, err := c.Compile(b.Context(), sycljit.Source{Text: trivial})
			for err == nil && b.Loop() {
				_, err = c.Compile(b.Context(), sycljit.Source{Text: header + trivial})
			}
			require.NoError(b, err)
		})
	}
}
