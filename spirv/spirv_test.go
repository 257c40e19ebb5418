package spirv_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/spirv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func load(t testing.TB, name string) ([]byte, *spirv.Module) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	m, err := spirv.Parse(data)
	require.NoError(t, err)
	return data, m
}

func tool(t testing.TB, input []byte, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, name), append(args, "-")...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	return out
}

const skeleton = `OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main"
;notes
%void = OpTypeVoid
%int = OpTypeInt 32 0
;types
%signature = OpTypeFunction %void %int
%main = OpFunction %void None %signature
%n = OpFunctionParameter %int
%entry = OpLabel
OpReturn
OpFunctionEnd
`

// edited assembles the skeleton after replacing each old text by the new one that follows it.
func edited(t testing.TB, edits ...string) []byte {
	t.Helper()
	return tool(t, []byte(strings.NewReplacer(edits...).Replace(skeleton)), "spirv-as", "--preserve-numeric-ids", "--target-env", "spv1.2", "-o", "-")
}

func TestKindsOfParameter(t *testing.T) {
	_, m := load(t, "kernels.spv")
	require.Equal(t, "1.0", m.Version.String())
	require.Len(t, m.Kernels, 2)
	f32 := abi.Scalar{Float: true, Size: 4}
	require.Equal(t, abi.Kernel{Name: "kinds", Symbol: "kinds", Params: []abi.Param{
		{Name: "table", Type: "int*", Kind: abi.Global, Scalar: abi.Scalar{Size: 4}, Lanes: 1, ReadOnly: true},
		{Name: "scratch", Type: "float4*", Kind: abi.Local, Scalar: f32, Lanes: 4},
		{Name: "raw", Type: "void*", Kind: abi.Global},
		{Name: "c", Type: "uchar", Kind: abi.Value, Size: 1, Scalar: abi.Scalar{Size: 1}, Lanes: 1},
		{Name: "n", Type: "ulong", Kind: abi.Value, Size: 8, Scalar: abi.Scalar{Size: 8}, Lanes: 1},
		{Name: "v", Type: "float3", Kind: abi.Value, Size: 16, Scalar: f32, Lanes: 3},
		{Name: "cfg", Type: "config", Kind: abi.Value, Size: 40},
		{Name: "t", Type: "tight", Kind: abi.Value, Size: 9},
		{Name: "list", Type: "node*", Kind: abi.Global},
		{Name: "image", Type: "image2d_t"},
		{Name: "sampler", Type: "sampler_t"},
	}}, m.Kernels[1])
}

func TestReadOnlyThroughADecorationGroup(t *testing.T) {
	m, err := spirv.Parse(edited(t, ";notes", "OpDecorate %g FuncParamAttr NoWrite\n%g = OpDecorationGroup\nOpGroupDecorate %g %n",
		";types", "%p = OpTypePointer CrossWorkgroup %int", "%void %int", "%void %p", "Parameter %int", "Parameter %p"))
	require.NoError(t, err)
	require.True(t, m.Kernels[0].Params[0].ReadOnly)
}

func TestTruncationIsRefused(t *testing.T) {
	for _, name := range []string{"kernels.spv", "constants.spv"} {
		data, _ := load(t, name)
		for n := range data {
			_, err := spirv.Parse(data[:n])
			require.ErrorIs(t, err, spirv.ErrInvalid, "%s cut to %d bytes", name, n)
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	good := edited(t)
	_, err := spirv.Parse(good)
	require.NoError(t, err)
	patched := func(word int, value uint32) []byte {
		data := slices.Clone(good)
		binary.LittleEndian.PutUint32(data[4*word:], value)
		return data
	}
	for want, data := range map[string][]byte{
		"magic number":         []byte("kernel void f() {}"),
		"big-endian":           patched(0, 0x03022307),
		"unknown version":      patched(1, 0x20000),
		"out of bounds":        patched(3, 4),
		"no length":            patched(5, 17),
		"not an instruction":   patched(5, 2<<16|9),
		"too few operands":     patched(5, 1<<16|17),
		"too many operands":    patched(5, 4<<16|17),
		"over the limit":       make([]byte, spirv.MaxSize+4),
		"Vulkan":               edited(t, "Physical64 OpenCL", "Logical GLSL450"),
		"is a shader":          edited(t, "Point Kernel", "Point GLCompute"),
		"no kernels":           edited(t, `OpEntryPoint Kernel %main "main"`, ""),
		"two kernels":          edited(t, ";notes", `OpEntryPoint Kernel %main "main"`),
		"never defined":        edited(t, "OpReturn", "%x = OpIAdd %int %n %missing\nOpReturn"),
		"defined twice":        edited(t, "OpReturn", "!0x00030001 %int %n\nOpReturn"),
		"not a type":           edited(t, "OpReturn", "%x = OpIAdd %n %n %n\nOpReturn"),
		"function has no end":  edited(t, "OpFunctionEnd", ""),
		"out of place":         edited(t, "OpReturn", ""),
		"with a body":          edited(t, "%entry = OpLabel\nOpReturn", ""),
		"not those of":         edited(t, "%void %int", "%void"),
		"cyclic":               edited(t, ";types", "%a = OpTypeStruct %b\n%b = OpTypeStruct %a"),
		"point to a struct":    edited(t, ";types", "OpTypeForwardPointer %p Generic\n%p = OpTypePointer Generic %p"),
		"version 2 of gosycl":  edited(t, ";notes", `%s = OpString "gosycl.2 kernel main f"`),
		"damaged note":         edited(t, ";notes", `%s = OpString "gosycl.1 kernel main"`),
		"does not fit its typ": edited(t, ";notes", "OpDecorate %c SpecId 0", ";types", "%c = OpSpecConstantTrue %int"),
	} {
		_, err := spirv.Parse(data)
		require.ErrorIs(t, err, spirv.ErrInvalid, want)
		require.ErrorContains(t, err, want)
	}
}

// Each struct holds the one before it twice: walking the members would never end, and the size overflows.
func TestDeepTypes(t *testing.T) {
	const depth = 20000
	var types strings.Builder
	types.WriteString("%s0 = OpTypeStruct %int\n%p0 = OpTypePointer CrossWorkgroup %int\n")
	for i := range depth {
		fmt.Fprintf(&types, "%%s%d = OpTypeStruct %%s%d %%s%[2]d\n%%p%[1]d = OpTypePointer CrossWorkgroup %%p%[2]d\n", i+1, i)
	}
	s, p := fmt.Sprintf("%%s%d", depth), fmt.Sprintf("%%p%d", depth)
	m, err := spirv.Parse(edited(t, ";types", types.String(), "%void %int", "%void "+s+" "+p,
		"Parameter %int", "Parameter "+s+"\n%m = OpFunctionParameter "+p))
	require.NoError(t, err)
	require.Equal(t, abi.Opaque, m.Kernels[0].Params[0].Kind)
	require.Less(t, len(m.Kernels[0].Params[1].Type), 300)
}

func TestSpecialize(t *testing.T) {
	data, m := load(t, "constants.spv")
	out, err := m.Specialize(map[uint32][]byte{7: {1, 0, 0, 0, 1, 0, 0, 0}, 1: {0, 0, 0x20, 0x40}, 2: {1}, 3: {0xff, 0xff}})
	require.NoError(t, err)
	tool(t, out, "spirv-val")
	text := string(tool(t, out, "spirv-dis"))
	require.Equal(t, 2, strings.Count(text, "OpSpecConstant %ulong 4294967297"))
	for _, want := range []string{"OpSpecConstant %float 2.5", "OpSpecConstantTrue", "OpSpecConstant %ushort 65535"} {
		require.Contains(t, text, want)
	}

	out, err = m.Specialize(map[uint32][]byte{2: {0}})
	require.NoError(t, err)
	require.Equal(t, data, out, "the first call must not have changed the module")

	_, err = m.Specialize(map[uint32][]byte{4: {0}})
	require.ErrorContains(t, err, "no specialisation constant 4")
	_, err = m.Specialize(map[uint32][]byte{7: {0, 0, 0, 0}})
	require.ErrorContains(t, err, "int64, of 8 bytes, and the value has 4")
}

func TestDeclare(t *testing.T) {
	_, m := load(t, "kernels.spv")
	for _, name := range []string{"ns::größe<float, 3>", "second"} {
		out, err := m.Declare(map[string]spirv.Declaration{"saxpy": {Name: name, Types: []string{"const unsigned long long*", "pair<int, int>*", "real"}}})
		require.NoError(t, err)
		tool(t, out, "spirv-val")
		m, err = spirv.Parse(out)
		require.NoError(t, err)
		require.Equal(t, abi.Kernel{Name: name, Symbol: "saxpy", Params: []abi.Param{
			{Name: "x", Type: "const unsigned long long*", Kind: abi.Global, Scalar: abi.Scalar{Size: 8}, Lanes: 1},
			{Name: "y", Type: "pair<int, int>*", Kind: abi.Global},
			{Name: "a", Type: "real", Kind: abi.Value, Size: 4, Scalar: abi.Scalar{Float: true, Size: 4}, Lanes: 1},
		}}, m.Kernels[0])
		require.Equal(t, "kinds", m.Kernels[1].Name)
	}
	for _, d := range []spirv.Declaration{
		{Name: "kinds"}, {}, {Name: "a\x00"}, {Name: strings.Repeat("a", 1<<18)},
		{Name: "a", Types: []string{"int"}}, {Name: "a", Types: []string{"a;b", "c", "d"}},
	} {
		_, err := m.Declare(map[string]spirv.Declaration{"saxpy": d})
		require.Error(t, err)
	}
	_, err := m.Declare(map[string]spirv.Declaration{"other": {Name: "a"}})
	require.ErrorContains(t, err, "lacks")
}

func TestAGuessedPointerTypeIsNotReported(t *testing.T) {
	data := edited(t, ";types", "%p = OpTypePointer CrossWorkgroup %int", "%void %int", "%void %p", "Parameter %int", "Parameter %p")
	m, err := spirv.Parse(data)
	require.NoError(t, err)
	require.Equal(t, []abi.Param{{Type: "int*", Kind: abi.Global, Scalar: abi.Scalar{Size: 4}, Lanes: 1}}, m.Kernels[0].Params)

	binary.LittleEndian.PutUint32(data[8:], 6<<16) // the LLVM translator
	m, err = spirv.Parse(data)
	require.NoError(t, err)
	require.Equal(t, []abi.Param{{Type: "pointer", Kind: abi.Global}}, m.Kernels[0].Params)
}

func TestImports(t *testing.T) {
	m, err := spirv.Parse(edited(t, ";notes", `OpDecorate %f LinkageAttributes "helper" Import`,
		"%main = ", "%f = OpFunction %void None %signature\n%x = OpFunctionParameter %int\nOpFunctionEnd\n%main = "))
	require.NoError(t, err)
	require.Equal(t, []string{"helper"}, m.Imports)
}

// requireSound checks that data is refused properly, or gives a module that survives being written out.
func requireSound(t *testing.T, data []byte) {
	m, err := spirv.Parse(data)
	if err != nil {
		require.ErrorIs(t, err, spirv.ErrInvalid)
		return
	}
	values := map[uint32][]byte{}
	for _, c := range m.Constants {
		values[c.ID] = bytes.Repeat([]byte{1}, c.Scalar.Size)
	}
	out, err := m.Specialize(values)
	require.NoError(t, err)
	again, err := spirv.Parse(out)
	require.NoError(t, err)
	require.Equal(t, m.Kernels, again.Kernels)
	require.Equal(t, m.Constants, again.Constants)
	m.LoadBuiltInsWhole()
}

func TestEveryBitFlip(t *testing.T) {
	constants, _ := load(t, "constants.spv")
	for _, data := range [][]byte{constants, builtIns(t)} {
		for bit := range 8 * len(data) {
			flipped := slices.Clone(data)
			flipped[bit/8] ^= 1 << (bit % 8)
			requireSound(t, flipped)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"kernels.spv", "constants.spv"} {
		data, _ := load(f, name)
		f.Add(data)
	}
	f.Add(builtIns(f))
	f.Fuzz(requireSound)
}
