package spirvfix_test

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/spirvfix"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const assembly = `
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpCapability Int8
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %f "f"
OpName %lanes "lanes"
OpName %id "id"
OpName %got "got"
OpDecorate %id BuiltIn GlobalInvocationId
%ulong = OpTypeInt 64 0
%uchar = OpTypeInt 8 0
%n1 = OpConstant %ulong 1
%n4 = OpConstant %ulong 4
%n16 = OpConstant %ulong 16
%ulong3 = OpTypeVector %ulong 3
%toVector = OpTypePointer CrossWorkgroup %ulong3
%toLane = OpTypePointer CrossWorkgroup %ulong
%toByte = OpTypePointer CrossWorkgroup %uchar
%void = OpTypeVoid
%signature = OpTypeFunction %void %ulong
%id = OpVariable %toVector CrossWorkgroup
%plain = OpVariable %toVector CrossWorkgroup
%early = OpSpecConstantOp %toLane Bitcast %id
%f = OpFunction %void None %signature
%unknown = OpFunctionParameter %ulong
%entry = OpLabel
%lanes = OpBitcast %toLane %id
%bytes = OpBitcast %toByte %id
BODY
%got = OpLoad %ulong %p Aligned 8
OpReturn
OpFunctionEnd
`

func pipe(t testing.TB, in []byte, tool string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, tool), args...)
	cmd.Stdin = bytes.NewReader(in)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return out
}

func assemble(t testing.TB, body string) []byte {
	return pipe(t, []byte(strings.Replace(assembly, "BODY", body, 1)), "spirv-as", "--target-env", "spv1.2", "-o", "-", "-")
}

const lastLane = "%q = OpInBoundsPtrAccessChain %toByte %bytes %n16\n%p = OpBitcast %toLane %q"

func TestLanes(t *testing.T) {
	for body, lane := range map[string]string{
		"%p = OpBitcast %toLane %id":               "0",
		"%p = OpPtrAccessChain %toLane %lanes %n1": "1",
		"%p = OpPtrAccessChain %toLane %early %n1": "1",
		lastLane: "2",
	} {
		fixed := spirvfix.LoadWholeBuiltIns(assemble(t, body))
		pipe(t, fixed, "spirv-val", "-")
		text := string(pipe(t, fixed, "spirv-dis", "-"))
		require.NotRegexp(t, "Bitcast|AccessChain", text)
		require.Regexp(t, `= OpLoad %v3ulong %id\s+%got = OpCompositeExtract %ulong %\d+ `+lane+`\n`, text)
	}
}

func TestOtherLoadsStay(t *testing.T) {
	for _, body := range []string{
		lastLane + "\n%address = OpConvertPtrToU %ulong %p",
		lastLane + "\n%all = OpExtInst %ulong3 %std vloadn %n1 %lanes 3",
		"%p = OpPtrAccessChain %toLane %lanes %unknown",
		"%p = OpPtrAccessChain %toLane %lanes %n4",
		"%q = OpPtrAccessChain %toByte %bytes %n4\n%p = OpBitcast %toLane %q",
	} {
		module := assemble(t, body)
		require.Equal(t, module, spirvfix.LoadWholeBuiltIns(module), body)
	}
}

func TestOtherVariablesStay(t *testing.T) {
	fixed := spirvfix.LoadWholeBuiltIns(assemble(t, "%p = OpBitcast %toLane %plain"))
	require.Contains(t, string(pipe(t, fixed, "spirv-dis", "-")), "%got = OpLoad")
}

func FuzzLoadWholeBuiltIns(f *testing.F) {
	f.Add(assemble(f, lastLane))
	f.Fuzz(func(t *testing.T, module []byte) {
		fixed := spirvfix.LoadWholeBuiltIns(module)
		require.Equal(t, fixed, spirvfix.LoadWholeBuiltIns(fixed))
	})
}
