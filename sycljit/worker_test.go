package sycljit_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycljit"
)

func TestFatalSources(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		for name, src := range map[string]sycljit.Source{
			"cycle counter":   {Text: kernel + "void f(long *x) { *x = __builtin_readcyclecounter(); }"},
			"long expression": {Text: kernel + "void f(int *x) { *x = *x" + strings.Repeat(" + *x", 50000) + "; }"},
			"local pointer":   {Text: kernel + "void f(__attribute__((opencl_local)) int *x) { *x = 1; }"},
			"crash pragma":    {Text: "#pragma clang __debug crash"},
		} {
			_, err := c.Compile(t.Context(), src)
			require.ErrorIs(t, err, sycljit.ErrCrashed, name)
			compile(t, c, sycljit.Source{Text: trivial})
		}
	})
}

func TestAPrecompiledHeaderIsFatal(t *testing.T) {
	c := newCompiler(t, sycljit.Limits{})
	in, err := sycljit.Find()
	require.NoError(t, err)
	icpx, err := exec.LookPath(filepath.Join(filepath.Dir(in.Path), "..", "bin", "icpx"))
	if err != nil {
		testenv.Missing(t, "icpx", err)
	}
	t.Chdir(t.TempDir())
	const header = "#include <sycl/sycl.hpp>\n"
	require.NoError(t, os.WriteFile("all.hpp", []byte(header), 0o644))
	out, err := exec.CommandContext(t.Context(), icpx, strings.Fields("-fsycl -fsycl-device-only -Xclang -emit-pch -c -x c++ all.hpp -o all.pch")...).CombinedOutput()
	require.NoError(t, err, "%s", out)

	_, err = c.Compile(t.Context(), sycljit.Source{Text: header + trivial, Flags: strings.Fields("-Xclang -include-pch -Xclang all.pch -Xclang -fno-validate-pch")})
	require.ErrorIs(t, err, sycljit.ErrCrashed)
	compile(t, c, sycljit.Source{Text: trivial})
}

// endless keeps the compiler busy in little memory, and swelling makes it expand 8¹² tokens.
var (
	endless = sycljit.Source{
		Text:  "constexpr long spin() { long n = 0; while (n < 1L << 60) n++; return n; } constexpr long n = spin();",
		Flags: []string{"-fconstexpr-steps=2000000000"},
	}
	swelling = sycljit.Source{Text: "#define X(x) x x x x x x x x\n" + strings.Repeat("X(", 12) + ";" + strings.Repeat(")", 12)}
)

func TestRunawaySources(t *testing.T) {
	c := newCompiler(t, sycljit.Limits{Memory: 400 << 20})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := c.Compile(ctx, endless)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Empty(t, children(t))

	_, err = c.Compile(t.Context(), swelling)
	require.ErrorIs(t, err, sycljit.ErrOutOfMemory)
	compile(t, c, sycljit.Source{Text: trivial})

	_, err = newCompiler(t, sycljit.Limits{Time: 200 * time.Millisecond}).Compile(t.Context(), endless)
	require.ErrorIs(t, err, sycljit.ErrTimeout)
}

func children(t *testing.T) (pids []string) {
	t.Helper()
	lists, err := filepath.Glob("/proc/self/task/*/children")
	require.NoError(t, err)
	require.NotEmpty(t, lists)
	for _, list := range lists {
		text, _ := os.ReadFile(list) // a thread may have ended
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

func TestCompilesLeaveNothingBehind(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t) // where no other test has loaded a driver
		return
	}
	compileMany := func(n int) {
		c := newCompiler(t, sycljit.Limits{Workers: 2})
		var group errgroup.Group
		group.SetLimit(4)
		for i := range n {
			group.Go(func() error {
				name := fmt.Sprint("kernel", i)
				p, err := c.Compile(t.Context(), sycljit.Source{Text: trivial, Flags: []string{"-Done=" + name}})
				if err == nil && p.Kernels[0].Name != name {
					err = fmt.Errorf("asked for %s and got %s", name, p.Kernels[0].Name)
				}
				return err
			})
		}
		require.NoError(t, group.Wait())
		require.NotEmpty(t, children(t))
		require.NotContains(t, testenv.Mappings(t), "libsycl-jit")

		require.NoError(t, c.Close())
		require.Empty(t, children(t))
		_, err := c.Compile(t.Context(), sycljit.Source{Text: trivial})
		require.ErrorIs(t, err, sycljit.ErrClosed)
		debug.FreeOSMemory()
	}
	compileMany(1) // the runtime opens its poller
	resident, descriptors := testenv.Resident(t), testenv.Descriptors(t)
	compileMany(200)
	require.Less(t, testenv.Resident(t), resident+10<<20)
	require.Equal(t, descriptors, testenv.Descriptors(t))
}

func TestUnload(t *testing.T) {
	c := newCompiler(t, sycljit.Limits{})
	for range 2 {
		compile(t, c, sycljit.Source{Text: trivial})
		require.Len(t, children(t), 1)
		c.Unload()
		require.Empty(t, children(t))
	}
}
