package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/sycljit"
)

const (
	fillCL  = "kernel void fill(global float *x, float value) { x[get_global_id(0)] = value; }\n"
	fillCPP = `#include <gosycl/kernel.hpp>
GOSYCL_KERNEL void fill(float *x, float value) { x[gosycl::global_id().x] = value; }
`
)

// runCompiler runs compile or inspect, and returns all that it printed.
func runCompiler(t *testing.T, cmd *cobra.Command, args ...string) (string, error) {
	var out strings.Builder
	cmd.SetArgs(append([]string{}, args...))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func mustCompile(t *testing.T, args ...string) string {
	t.Helper()
	out, err := runCompiler(t, compileCommand(), args...)
	require.NoError(t, err, "%s", out)
	return out
}

// inProject changes to a new folder that holds files, once it is sure of the compilers that they need.
func inProject(t *testing.T, files map[string]string) {
	t.Helper()
	if _, err := ocloc.Identity(); err != nil {
		testenv.Missing(t, "ocloc", err)
	}
	t.Chdir(t.TempDir())
	for name, text := range files {
		if filepath.Ext(name) == ".cpp" {
			if _, err := sycljit.Find(); err != nil {
				testenv.Missing(t, "sycl-jit", err)
			}
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func fileText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func TestCompileEachLanguage(t *testing.T) {
	const prelude = "\uFEFF#include \"beside.h\"\r\n#include <far.h>\r\n#if SUM != 3 || defined GONE || !__FAST_RELAXED_MATH__ && !__FAST_MATH__\r\n#error\r\n#endif\r\n#warning careful\r\n"
	for extension, c := range map[string]struct{ text, fastMath string }{
		".cl":  {fillCL, "-cl-fast-relaxed-math"},
		".cpp": {fillCPP, "-ffast-math"},
	} {
		t.Run(extension, func(t *testing.T) {
			const stem = "my kernels/größe"
			inProject(t, map[string]string{
				stem + extension:      prelude + c.text,
				"my kernels/beside.h": "\uFEFF#define fill renamed\r\n",
				"beside.h":            "#error the working directory came first",
				"a, b/far.h":          "",
			})
			args := []string{stem + extension, "-I", "a, b", "-DSUM=(0, 1) + 2", "-DGONE", "-UGONE", "--", c.fastMath}
			require.Contains(t, mustCompile(t, args...), stem+extension+":6:2: warning: careful")
			mustCompile(t, append([]string{"--device", "dg2, pvc"}, args...)...)
			mustCompile(t, stem+".spv", "--device=tgllp", "-o", "again.bin")

			want := inspectText(t, stem+".spv")
			require.Contains(t, want, "kernel renamed\n  0  x      float*  global\n  1  value  float   value, size 4\n")
			require.Equal(t, "Intel GPU binary, from "+want, inspectText(t, stem+".bin"))
			require.Equal(t, "Intel GPU binary, from "+want, inspectText(t, "again.bin"))
		})
	}
}

func TestCompileTemplate(t *testing.T) {
	inProject(t, map[string]string{"k.cpp": "#include <gosycl/kernel.hpp>\ntemplate <class T, int By> GOSYCL_KERNEL void scale(T *x) { *x *= By; }"})
	mustCompile(t, "k.cpp", "--instance", "scale<float, 4>", "--device", "pvc")
	require.Contains(t, inspectText(t, "k.bin"), "kernel scale<float, 4>\n")
}

func TestCompileReportsErrorsInTheUsersFile(t *testing.T) {
	for _, name := range []string{"src/k.cl", "src/k.cpp"} {
		t.Run(name, func(t *testing.T) {
			inProject(t, map[string]string{name: "\nvoid f() { nothing; }", "src/k.spv": "earlier"})
			out, err := runCompiler(t, compileCommand(), "-DA", name)
			require.EqualError(t, err, name+" does not compile")
			require.Contains(t, out, name+":2:12: error: use of undeclared identifier 'nothing'")
			require.Equal(t, "earlier", fileText(t, "src/k.spv"))
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	files := map[string]string{
		"k.cl":         fillCL,
		"empty.cl":     "",
		"crash.cl":     "#pragma clang __debug crash",
		"undefined.cl": "int f(void); kernel void k(global int *x) { *x = f(); }",
		"wide.cl":      "\xff\xfek\x00",
		"bad.spv":      "\x03\x02\x23\x07",
		"out":          "earlier",
	}
	inProject(t, files)
	require.NoError(t, os.Symlink("k.cl", "link"))
	require.NoError(t, os.WriteFile("huge.cl", nil, 0o600))
	require.NoError(t, os.Truncate("huge.cl", 1<<30))
	for args, want := range map[string]string{
		"":                            "give one file",
		"k.cl empty.cl":               "give one file",
		"absent.cl":                   "no such file",
		"k.txt":                       "must end in",
		"huge.cl":                     "limit of 64 MiB",
		"k.cl -o ./k.cl":              "is the input",
		"k.cl -o link":                "is the input",
		"k.cl -o absent/k.spv":        "writing absent/k.spv",
		"k.cl -o .":                   "is a directory",
		"k.cl --instance k":           "is for C++",
		"k.cl --device=":              "names no device",
		"k.cl --device voodoo":        "unknown device",
		"k.cl --define=":              "it is empty",
		"empty.cl":                    "no kernels",
		"crash.cl":                    "crashed",
		"undefined.cl":                "undefined function: f",
		"wide.cl":                     "save it as UTF-8",
		"bad.spv":                     "give --device",
		"bad.spv --device pvc -DA":    "cannot change SPIR-V",
		"bad.spv --device pvc":        "truncated",
		"undefined.cl --device tgllp": "undefined function: f",
	} {
		_, err := runCompiler(t, compileCommand(), append([]string{"-o", "out"}, strings.Fields(args)...)...)
		require.ErrorContains(t, err, want, args)
	}
	for name, text := range files {
		require.Equal(t, text, fileText(t, name))
	}
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, entries, len(files)+2)
}

func TestCompileAcceptsBuiltInFunctions(t *testing.T) {
	inProject(t, map[string]string{"k.cl": `kernel void k(global float *x, global int *n, read_only image2d_t image) {
		printf("%f", sin(*x) + read_imagef(image, (int2)0).x);
		barrier(CLK_GLOBAL_MEM_FENCE);
		atomic_add(n, intel_sub_group_shuffle(*n, 1) + work_group_reduce_add(*n) + (to_global((int *)n) != 0));
	}`})
	mustCompile(t, "k.cl", "--", "-cl-std=CL2.0")
}

func TestCompileWritesThroughLinks(t *testing.T) {
	inProject(t, map[string]string{"k.cl": fillCL, "present": "earlier"})
	for _, target := range []string{"present", "absent"} {
		require.NoError(t, os.Symlink(target, "to-"+target))
		mustCompile(t, "k.cl", "-o", "to-"+target)
		require.Contains(t, inspectText(t, target), "kernel fill")
	}
}

func TestCompileFullSYCLForAGPU(t *testing.T) {
	inProject(t, map[string]string{"k.cpp": `#include <sycl/sycl.hpp>
namespace oneapi = sycl::ext::oneapi;
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((oneapi::experimental::nd_range_kernel<3>))
void fill(float *x) { x[oneapi::this_work_item::get_nd_item<3>().get_global_linear_id()] = 1; }`})
	mustCompile(t, "k.cpp", "--device", "dg2,pvc")
	require.Contains(t, inspectText(t, "k.bin"), "kernel fill\n")
}
