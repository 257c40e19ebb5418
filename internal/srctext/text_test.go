package srctext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/srctext"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func ExampleHeaders() {
	fmt.Println(srctext.Headers(map[string]string{"größe.h": "\uFEFFint b;", "./lib/../a.h": "int a;"}))
	// Output: [{a.h int a;} {größe.h int b;}] <nil>
}

func TestCleanRefuses(t *testing.T) {
	_, err := srctext.Clean("k.cl", "a\nb\x00c")
	require.ErrorContains(t, err, "k.cl:2: the source holds a NUL")
	_, err = srctext.Clean("k.cl", strings.Repeat(" ", srctext.MaxSize+1))
	require.ErrorContains(t, err, "64 MiB")
}

func TestHeadersRefuse(t *testing.T) {
	for _, name := range []string{"", ".", "..", "../a.h", "a/../../a.h", "/a.h", "a\x00.h", "a\n.h"} {
		_, err := srctext.Headers(map[string]string{name: ""})
		require.ErrorContains(t, err, "header name", "%q", name)
	}
	_, err := srctext.Headers(map[string]string{"a.h": "", "./a.h": ""})
	require.ErrorContains(t, err, "two headers")
	_, err = srctext.Headers(map[string]string{"a.h": "\x00"})
	require.ErrorContains(t, err, "a.h:1:")
}
