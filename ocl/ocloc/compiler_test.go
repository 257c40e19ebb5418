package ocloc_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/spirv"
)

func TestMain(m *testing.M) { testenv.Main(m, ocloc.Default().Unload) }

const saxpy = `kernel void saxpy(global const float *x, global float *y, float a) {
	size_t i = get_global_id(0);
	y[i] += a * x[i];
}
`

var tgllp = ocloc.Target{Devices: []string{"tgllp"}}

func installed(t testing.TB) *ocloc.Compiler {
	t.Helper()
	if _, err := ocloc.Identity(); err != nil {
		require.ErrorIs(t, err, ocloc.ErrUnavailable)
		testenv.Missing(t, "ocloc", err)
	}
	return ocloc.Default()
}

func limited(t *testing.T, limits ocloc.Limits) *ocloc.Compiler {
	installed(t).Unload()
	c := ocloc.New(limits)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func toSPIRV(t testing.TB, source ocloc.Source) *ocloc.Result {
	t.Helper()
	result, err := installed(t).SPIRV(t.Context(), source, "")
	require.NoError(t, err)
	return result
}

func kernels(t *testing.T, module []byte) []abi.Kernel {
	t.Helper()
	m, err := spirv.Parse(module)
	require.NoError(t, err)
	return m.Kernels
}

func TestSPIRVKeepsArguments(t *testing.T) {
	result := toSPIRV(t, ocloc.Source{Text: saxpy})
	require.Empty(t, result.Log)
	var got []string
	for _, p := range kernels(t, result.Code)[0].Params {
		got = append(got, fmt.Sprint(p.Name, " ", p.Type, " ", p.Kind))
	}
	require.Equal(t, []string{"x float* global", "y float* global", "a float value"}, got)
	require.NotRegexp(t, "libocloc|libigc", testenv.Mappings(t))
}

func TestTheDeviceDecidesTheExtensions(t *testing.T) {
	source := ocloc.Source{Text: "kernel void k(global double *x) { *x *= 2; }", Flags: []string{"-cl-std=CL3.0"}}
	toSPIRV(t, source)
	_, err := installed(t).SPIRV(t.Context(), source, "tgllp")
	require.ErrorContains(t, err, "source.cl:1:22: error:")
	_, err = installed(t).SPIRV(t.Context(), ocloc.Source{Text: saxpy}, "xe-hpg")
	require.ErrorContains(t, err, "stands for several")
}

func TestDiagnostics(t *testing.T) {
	source := ocloc.Source{Name: "my größe.cl", Text: "\uFEFF#warning careful\r\n" + saxpy, Flags: []string{"-DA", "-DB"}}
	const warning = "my größe.cl:1:2: warning: careful\n#warning careful\n ^\n"
	result, err := installed(t).Native(t.Context(), source, ocloc.Target{Devices: []string{"tgllp", "pvc"}})
	require.NoError(t, err)
	require.Equal(t, warning, result.Log)

	source.Text += "void f() { nothing; }"
	_, err = installed(t).SPIRV(t.Context(), source, "")
	require.EqualError(t, err, "ocloc: build failed: my größe.cl:6:12: error: use of undeclared identifier 'nothing'")
	rejected, _ := errors.AsType[*ocloc.BuildError](err)
	require.Contains(t, rejected.Log, warning)
}

func TestHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	// The names hold what ocloc looks for among its options.
	const folder, other = "a -cmc -g", "b -vc-codegen -cl-std=CL9"
	for name, text := range map[string]string{
		"beside.h":           "#error the working directory came first",
		folder + "/beside.h": "#define BESIDE",
		folder + "/b.h":      "#error the disk came first",
		other + "/other.h":   "#define OTHER",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	absolute, err := filepath.Abs(folder)
	require.NoError(t, err)
	for _, dir := range []string{folder, absolute} {
		_, err := installed(t).Native(t.Context(), ocloc.Source{
			Name: dir + "/k.cl",
			Text: "#include \"lib/a.h\"\n#include <empty.h>\n#include \"beside.h\"\n#include \"other.h\"\nBESIDE OTHER B\n" + saxpy,
			Headers: map[string]string{
				"lib/a.h": "\uFEFF#include \"../b.h\"", "b.h": "#define B", "empty.h": "",
			},
			Flags: []string{"-I", other},
		}, tgllp)
		require.NoError(t, err)
	}
}

func TestMacrosArriveUnchanged(t *testing.T) {
	const literal = `"it's \"a  b\" /* \\ -DX é"`
	const kernel = "kernel void k(global char *s) { *s = %s[*s]; }"
	want := toSPIRV(t, ocloc.Source{Text: fmt.Sprintf(kernel, literal)})
	got := toSPIRV(t, ocloc.Source{
		Text:  "#if ONE != 1 || SUM(1, 2) != 3 || defined GONE || EMPTY + 0\n#error\n#endif\n" + fmt.Sprintf(kernel, "TEXT"),
		Flags: []string{"-DTEXT=" + literal, "-D", "ONE", "-DSUM(a, b)=a + b", "-DGONE", "-UGONE", "-DEMPTY="},
	})
	require.Equal(t, want, got)
}

func TestRefusals(t *testing.T) {
	c := installed(t)
	for flag, want := range map[string]string{
		"":                      "cannot take the flag",
		"-w -g":                 "cannot take the flag",
		`-cl-std="CL2.0"`:       "cannot take the flag",
		`-Ia"b`:                 "cannot take the path",
		"-I":                    "lacks its value",
		"-DA -DB":               "does not name a macro",
		"-UA=1":                 "does not name a macro",
		"-DA=1\n#define B":      "within its line",
		`-DA=\ `:                "within its line",
		"-DA=/* never finished": "within its line",
		"-no-such-flag":         "Unrecognized build options: -no-such-flag",
	} {
		_, err := c.SPIRV(t.Context(), ocloc.Source{Text: saxpy, Flags: []string{flag}}, "")
		require.ErrorContains(t, err, want, "%q", flag)
	}
	for want, source := range map[string]ocloc.Source{
		"NUL":           {Text: saxpy + "\x00"},
		"would drop":    {Text: saxpy + `// R"===(`},
		"relative path": {Text: saxpy, Headers: map[string]string{"../a.h": ""}},
	} {
		_, err := c.SPIRV(t.Context(), source, "")
		require.ErrorContains(t, err, want)
	}
	for _, devices := range [][]string{{"voodoo"}, {"pvc", "voodoo"}, {"-spv_only"}, {""}} {
		_, err := c.Native(t.Context(), ocloc.Source{Text: saxpy}, ocloc.Target{Devices: devices})
		require.ErrorIs(t, err, ocloc.ErrUnknownDevice)
	}
	_, err := c.SPIRV(t.Context(), ocloc.Source{Text: saxpy}, "voodoo")
	require.ErrorContains(t, err, "pvc")
	_, err = c.Native(t.Context(), ocloc.Source{Text: saxpy}, ocloc.Target{})
	require.ErrorContains(t, err, "at least one device")
}

func TestFatalSources(t *testing.T) {
	c := installed(t)
	for _, text := range []string{
		"#pragma clang __debug crash",
		"#pragma clang __debug llvm_fatal_error",
		"kernel void k(global long *x) { *x = __builtin_readcyclecounter(); }",
		"kernel void k(global int *x) { *x = *x" + strings.Repeat(" + *x", 50_000) + "; }",
	} {
		_, err := c.SPIRV(t.Context(), ocloc.Source{Text: text}, "")
		require.ErrorIs(t, err, ocloc.ErrCrashed, "%.70s", text)
	}
	toSPIRV(t, ocloc.Source{Text: saxpy})
}

// endless expands to 2^40 tokens: in a condition it takes time, and as an argument also memory.
func endless(use string) ocloc.Source {
	text := "#define SAME(x) x\n#define M0 +1\n"
	for i := range 40 {
		text += fmt.Sprintf("#define M%d M%d M%d\n", i+1, i, i)
	}
	return ocloc.Source{Text: text + "#if " + use + "\n#endif\n"}
}

func TestRunawaySources(t *testing.T) {
	_, err := limited(t, ocloc.Limits{Time: 500 * time.Millisecond}).SPIRV(t.Context(), endless("M40"), "")
	require.ErrorIs(t, err, ocloc.ErrTimeout)

	c := limited(t, ocloc.Limits{Memory: 400 << 20})
	_, err = c.SPIRV(t.Context(), endless("SAME(M40)"), "")
	require.ErrorIs(t, err, ocloc.ErrOutOfMemory)

	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err = c.SPIRV(ctx, endless("M40"), "")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Empty(t, own.Live())
	_, err = c.SPIRV(t.Context(), ocloc.Source{Text: saxpy}, "")
	require.NoError(t, err)
}

func TestDamagedSPIRV(t *testing.T) {
	c := limited(t, ocloc.Limits{Memory: 1 << 30, IdleMemory: 1 << 30})
	module := toSPIRV(t, ocloc.Source{Text: saxpy}).Code
	for n := range module {
		_, err := c.NativeFromSPIRV(t.Context(), module[:n], tgllp)
		require.ErrorIs(t, err, spirv.ErrInvalid, "the first %d bytes", n)
	}
	random := rand.New(rand.NewPCG(1, 2))
	crashes := 0
	for range 40 {
		damaged := slices.Clone(module)
		damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		result, err := c.NativeFromSPIRV(t.Context(), damaged, tgllp)
		_, rejected := errors.AsType[*ocloc.BuildError](err)
		switch {
		case err == nil: // a flip in a name or a constant gives another valid program
			require.True(t, ocloc.IsNative(result.Code))
		case errors.Is(err, ocloc.ErrCrashed):
			crashes++
		case !rejected && !errors.Is(err, ocloc.ErrOutOfMemory):
			require.ErrorIs(t, err, spirv.ErrInvalid)
		}
	}
	t.Logf("%d modules passed the reader and crashed the compiler", crashes)
	_, err := c.NativeFromSPIRV(t.Context(), module, tgllp)
	require.NoError(t, err)
}

func TestConcurrentCompilesKeepTheirResults(t *testing.T) {
	c := limited(t, ocloc.Limits{Workers: 2})
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Go(func() {
			name := fmt.Sprint("kernel", i)
			result, err := c.SPIRV(t.Context(), ocloc.Source{Text: saxpy, Flags: []string{"-Dsaxpy=" + name}}, "")
			if assert.NoError(t, err) {
				assert.Contains(t, string(result.Code), name+"\x00")
			}
		})
	}
	wg.Wait()
	require.NoError(t, c.Close())
	require.Empty(t, own.Live())
	_, err := c.Version(t.Context())
	require.ErrorIs(t, err, ocloc.ErrClosed)
}

func TestMemoryComesBack(t *testing.T) {
	installed(t)
	if !testenv.IsChild(t) { // other tests' garbage would blur the measure
		testenv.InChild(t)
		return
	}
	resident := func() int {
		debug.FreeOSMemory()
		return testenv.Resident(t)
	}
	c, before := ocloc.New(ocloc.Limits{}), resident()
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 50 {
				_, err := c.SPIRV(t.Context(), ocloc.Source{Text: saxpy}, "")
				assert.NoError(t, err)
			}
		})
	}
	wg.Wait()
	require.NoError(t, c.Close())
	require.Empty(t, own.Live())
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		require.Less(t, resident()-before, 10<<20)
	}
}

func TestDefaultOutlivesClose(t *testing.T) {
	toSPIRV(t, ocloc.Source{Text: saxpy})
	require.NoError(t, ocloc.Default().Close())
	require.Empty(t, own.Live())
	toSPIRV(t, ocloc.Source{Text: saxpy})
}

func BenchmarkSPIRV(b *testing.B) {
	for b.Loop() {
		toSPIRV(b, ocloc.Source{Text: saxpy})
	}
}
