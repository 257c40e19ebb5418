package sycljit_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/sycljit"
)

const lean = "#include <gosycl/kernel.hpp>\n"

func TestNames(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		p := compile(t, c, sycljit.Source{Instances: []string{"a::b::scale<float,3>", "a::b::scale<unsigned, (2 > 1)>"}, Text: lean + `
			extern "C" GOSYCL_KERNEL void in_c(int *) {}
			GOSYCL_KERNEL void größe() {}
			GOSYCL_KERNEL void fill(int *) {}
			GOSYCL_KERNEL void fill(float *, long) {}
			namespace a::b {
			GOSYCL_KERNEL void nested(int *) {}
			template <class T, int N> GOSYCL_KERNEL void scale(T *x) { *x *= N; }
			}
			template void a::b::scale<int, 7>(int *);
			GOSYCL_INSTANTIATE(a::b::scale<gosycl::int64_t, 2>);
			// The source ends in a continued line \`})
		var names []string
		for _, k := range p.Kernels {
			names = append(names, k.Name)
		}
		require.ElementsMatch(t, []string{"in_c", "größe", "fill(int*)", "fill(float*, long)", "a::b::nested", "a::b::scale<int, 7>",
			"a::b::scale<gosycl::int64_t, 2>", "a::b::scale<float,3>", "a::b::scale<unsigned, (2 > 1)>"}, names)
	})
}

func TestParameters(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		p := compile(t, c, sycljit.Source{Text: lean + `
			using real = float;
			template <class A, class B> struct pair { A a; B b; };
			struct __attribute__((packed)) tight { char c; long n; };
			struct alignas(32) wide { int n; };
			extern "C" GOSYCL_KERNEL void k(const real *__restrict from, float *const to, gosycl::half4 *unused, void *raw,
					gosycl::local_ptr<double> scratch, bool flag, pair<char, double> p, tight t, wide w) {
				*(int *)to = *(const int *)from;
			}`})
		f32 := abi.Scalar{Float: true, Size: 4}
		require.Equal(t, []abi.Kernel{{Name: "k", Symbol: "__sycl_kernel_k", Params: []abi.Param{
			{Name: "from", Type: "const float*", Kind: abi.Global, Scalar: f32, Lanes: 1, ReadOnly: true},
			{Name: "to", Type: "float*", Kind: abi.Global, Scalar: f32, Lanes: 1},
			{Name: "unused", Type: "half4*", Kind: abi.Global, Scalar: abi.Scalar{Float: true, Size: 2}, Lanes: 4, ReadOnly: true},
			{Name: "raw", Type: "void*", Kind: abi.Global, ReadOnly: true},
			{Name: "memory", Type: "double*", Kind: abi.Local, Scalar: abi.Scalar{Float: true, Size: 8}, Lanes: 1},
			{Name: "flag", Type: "bool", Kind: abi.Value, Size: 1, Scalar: abi.Scalar{Size: 1}, Lanes: 1},
			{Name: "p", Type: "pair<char, double>", Kind: abi.Value, Size: 16},
			{Name: "t", Type: "tight", Kind: abi.Value, Size: 9},
			{Name: "w", Type: "wide", Kind: abi.Value, Size: 32},
		}}}, p.Kernels)
	})
}

func TestDiagnostics(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		failure := rejected(t, c, sycljit.Source{
			Name:    `my "dir"/größe.cc`,
			Text:    "\uFEFF#include \"lib/bad.h\"\r\n" + strings.Repeat("static_assert(nothing);\r\n", 8),
			Headers: map[string]string{"lib/bad.h": "\n#error stop"},
		})
		require.ErrorContains(t, failure, "\n\tlib/bad.h:2:2: error: stop\n\tmy \"dir\"/größe.cc:2:15: error: use of undeclared identifier")
		require.NotContains(t, failure.Error(), "größe.cc:9:15")
		require.Contains(t, failure.Log, "größe.cc:9:15")
		require.NotContains(t, failure.Log, "<gosycl>")

		warned := sycljit.Source{Text: trivial + "\n#warning careful"}
		require.Regexp(t, "^kernel.cpp:2:2: warning: careful", compile(t, c, warned).Log)
		warned.Flags = []string{"-Werror"}
		require.ErrorContains(t, rejected(t, c, warned), "kernel.cpp:2:2: error: careful")
		require.Empty(t, compile(t, c, sycljit.Source{Text: lean + trivial, Flags: []string{"-Wall", "-Wextra", "-Werror"}}).Log)

		for want, src := range map[string]sycljit.Source{
			"has no kernels":          {Text: "int f() { return 1; }"},
			"unknown argument: '-no'": {Text: trivial, Flags: []string{"-no"}},
			"missing an argument":     {Text: trivial, Flags: []string{"-I"}},
			"identifier 'absent'":     {Text: trivial, Instances: []string{"absent<int>"}},
			"already been registered": {Text: "template <class T>" + kernel + "void f(T *) {}", Instances: []string{"f<int>", "f<signed>"}},
			"helper(int*)":            {Text: "__attribute__((sycl_device)) void helper(int *);" + kernel + "void f(int *x) { helper(x); }"},
			"dropped parameters of f": {Text: kernel + "void f(int, int *x) { *x = 1; }", Flags: []string{"-fsycl-dead-args-optimization"}},
			"into 2 modules":          {Text: trivial + kernel + "void f(int *) {}", Flags: []string{"-fsycl-device-code-split=per_kernel"}},
		} {
			require.ErrorContains(t, rejected(t, c, src), want)
		}
	})
}

func TestOptimisationLevels(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		for flags, want := range map[string]string{"": "speed", "-O0": "none", "-O1": "speed", "-O2": "speed", "-O3": "speed", "-Os": "size", "-Xclang -Os": "size"} {
			p := compile(t, c, sycljit.Source{Flags: strings.Fields(flags), Text: `
				#if defined __OPTIMIZE_SIZE__
				#define one size
				#elif defined __OPTIMIZE__
				#define one speed
				#else
				#define one none
				#endif
				` + trivial})
			require.Equal(t, want, p.Kernels[0].Name, flags)
		}
	})
}

func TestBadInput(t *testing.T) {
	c := sycljit.New(sycljit.Limits{})
	defer c.Close()
	for want, src := range map[string]sycljit.Source{
		"kernel.cpp:2":        {Text: "\n\x00"},
		"holds a NUL":         {Flags: []string{"-DA\x00"}},
		"not a relative path": {Headers: map[string]string{"../a.h": ""}},
		"64 MiB":              {Text: strings.Repeat(" ", 64<<20+1)},
	} {
		_, err := c.Compile(t.Context(), src)
		require.ErrorContains(t, err, want)
	}
	for _, name := range []string{"", `f"`, "f})]]; int x; //", "f\n#define A", "f /* */", "f<'\\''>"} {
		_, err := c.Compile(t.Context(), sycljit.Source{Instances: []string{name}})
		require.ErrorContains(t, err, "not the name of a kernel")
	}
}

func TestIncludes(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		t.Chdir(t.TempDir())
		const odd = "a b#$ü"
		for name, text := range map[string]string{
			"src/beside.h": "#include <deep.h>", "src/shadowed.h": "#error", odd + "/deep.h": "#include <stdint.h>", "cwd.h": "",
		} {
			require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
			require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		}
		src := sycljit.Source{
			Dir: "src", Flags: []string{"-I", odd, "-Iabsent", "-DN=2"},
			Headers: map[string]string{"shadowed.h": "#include <lib/more.h>", "lib/more.h": "#define M 3"},
			Text:    lean + "#include \"beside.h\"\n#include \"shadowed.h\"\n#if N * M != 6 || __has_include(\"cwd.h\")\n#error\n#endif\n" + trivial,
		}
		in := compile(t, c, src).Includes
		require.NotNil(t, in)
		require.Equal(t, []string{"src/beside.h", odd + "/deep.h"}, in.Files[:2])
		require.Contains(t, in.Files, "/usr/include/stdint.h")
		require.Equal(t, []string{"src", odd}, in.Dirs[:2])
		require.Subset(t, in.Dirs, []string{"/usr/include", "absent"})
		require.False(t, slices.ContainsFunc(slices.Concat(in.Files, in.Dirs), func(path string) bool { return strings.Contains(path, "<gosycl>") }))

		in = compile(t, c, sycljit.Source{Text: lean + trivial}).Includes
		require.Empty(t, in.Files, "the lean header needs nothing from disk")
		require.NotContains(t, in.Dirs, "src")

		require.Nil(t, compile(t, c, sycljit.Source{Text: trivial, Flags: []string{"-MF", "elsewhere.d"}}).Includes)
		src.Flags = append(src.Flags, "-MMD")
		require.Contains(t, compile(t, c, src).Includes.Files, "/usr/include/stdint.h", "the list must stay whole")
	})
}
