package sycljit_test

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/include"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/sycljit"
)

type number interface {
	int32 | uint32 | int64 | float32 | float64
}

func TestLeanHeader(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		src := testdata(t, "lean.cpp")
		src.Flags = []string{"-Wall", "-Wextra", "-Werror"}
		p := compile(t, c, src)
		buildsForGPU(t, p.SPIRV)
		b := build(t, p.SPIRV, sycl.SpecConstant(3, int32(10)))

		checkIDs(t, b)
		checkLocalMemory(t, b)
		checkType[int32](t, b, "int")
		checkType[uint32](t, b, "unsigned")
		checkType[int64](t, b, "long")
		checkType[float32](t, b, "float")
		checkType[float64](t, b, "double")

		lanes := make([]uint32, 4*32)
		b.run("lanes", sycl.Range(32).Local(32), buffer(b, lanes))
		for i := range uint32(32) {
			require.Equal(t, []uint32{i, 2, i ^ 15, i ^ 1}, lanes[4*i:][:4])
		}

		bits := []uint32{0, 0xfff, 0, 0, 0, 0, 0}
		b.run("bits", sycl.Range(8).Local(8), buffer(b, bits))
		require.Equal(t, []uint32{0, 0xf00, 0x101, 0xff, 8, 24, 3}, bits)

		floats := make([]float32, 16)
		b.run("vectors", single, buffer(b, floats), buffer(b, []float32{0, 2, 3, 4, 5, 1, 0, -1, 2}))
		require.InDeltaSlice(t, []float32{3, 1, -3, 11, 4.5, 5, 6, 9, -3, 6, -3, 8, 0.6, 0.8, 6, 7}, floats, 1e-6)

		b.run("constants", single, buffer(b, floats))
		require.Equal(t, float32(15), floats[0])
	})
}

func TestMacrosInCapitalsLeaveTheHeadersAlone(t *testing.T) {
	src := sycljit.Source{Text: lean + "GOSYCL_GROUP_SIZE(8) GOSYCL_KERNEL void f(float *x) { *x = gosycl::fma(*x, 2, 1); }"}
	capitalised := regexp.MustCompile(`\b[A-Z]\w*`)
	require.NoError(t, fs.WalkDir(include.FS, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := include.FS.ReadFile(path)
		for _, word := range capitalised.FindAllString(string(text), -1) {
			if !strings.HasPrefix(word, "GOSYCL_") {
				src.Flags = append(src.Flags, "-D"+word+"=@")
			}
		}
		return err
	}))
	compile(t, newCompiler(t, sycljit.Limits{}), src)
}

func checkIDs(t *testing.T, b built) {
	t.Helper()
	got := make([]uint32, 8*6*4*10)
	b.run("ids", sycl.Range(6, 4, 10).Local(3, 1, 2), buffer(b, got))
	pack := func(x, y, z uint32) uint32 { return x + 100*y + 10000*z }
	for i := range uint32(6 * 4 * 10) {
		x, y, z := i%6, i/6%4, i/24
		require.Equal(t, []uint32{
			pack(x, y, z), pack(6, 4, 10), pack(x%3, 0, z%2), pack(3, 1, 2), pack(x/3, y, z/2), pack(2, 4, 5), x%3 + z%2*3, x/3 + 2*y + z/2*8,
		}, got[8*i:][:8])
	}
}

func checkLocalMemory(t *testing.T, b built) {
	t.Helper()
	var data, want []int32
	for i := range int32(32) {
		data, want = append(data, i), append(want, 10101*(i^15))
	}
	b.run("locals", sycl.Range(32), buffer(b, data), sycl.Local[int32](16))
	require.Equal(t, want, data)
}

// checkType checks the collectives and atomics. The negative inputs tell signed comparisons from unsigned ones.
func checkType[T number](t *testing.T, b built, name string) {
	t.Helper()
	var in []T
	for i := range 32 {
		in = append(in, T(i*7%32-4))
	}
	sum := func(xs []T) (total T) {
		for _, x := range xs {
			total += x
		}
		return total
	}
	check := func(kernel string, over sycl.NDRange, size int) {
		got := make([]T, 8*32)
		b.run(kernel+"<"+name+">", over, buffer(b, in), buffer(b, got))
		for i := range in {
			group := in[i-i%size:][:size]
			var hasThree T
			if slices.Contains(group, 3) {
				hasThree = 1
			}
			require.Equal(t, []T{
				sum(group), slices.Min(group), slices.Max(group), sum(group[:i%size+1]), sum(group[:i%size]), group[5], hasThree, 1 - hasThree,
			}, got[8*i:][:8], "%s<%s>, work-item %d", kernel, name, i)
		}
	}
	check("whole", sycl.Range(4, 8), 32)
	check("part", sycl.Range(32), 16)

	got := []T{0, 0, 5, 5, 0, 0, 0, 0, 0}
	b.run("atomics<"+name+">", sycl.Range(32).Local(2), buffer(b, in), buffer(b, got))
	require.Equal(t, []T{sum(in), -sum(in), slices.Min(in), slices.Max(in), 2 * sum(in), 7, 1, 9, 1}, got, name)
}
