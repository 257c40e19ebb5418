package spirv_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/spirv"
)

func builtIns(t testing.TB) []byte {
	// The kernel's name is the word 65, and no use of that id.
	return edited(t, `"main"`, `"A"`, "OpCapability Kernel", "OpCapability Kernel\nOpCapability Int8\nOpCapability Int64", ";notes", `
		OpName %id "id"
		OpName %x "x"
		OpName %z "z"
		OpName %bytes "bytes"
		OpName %first "first"
		OpName %moving "moving"
		OpDecorate %id BuiltIn GlobalInvocationId`, ";types", `
		%char = OpTypeInt 8 0
		%long = OpTypeInt 64 0
		%long3 = OpTypeVector %long 3
		%pchar = OpTypePointer CrossWorkgroup %char
		%plong = OpTypePointer CrossWorkgroup %long
		%plong3 = OpTypePointer CrossWorkgroup %long3
		%sixteen = OpConstant %long 16
		%id = OpVariable %plong3 CrossWorkgroup`, "OpReturn", `
		%first = OpBitcast %plong %id
		%x = OpLoad %long %first Aligned 32
		%bytes = OpBitcast %pchar %id
		%stepped = OpInBoundsPtrAccessChain %pchar %bytes %sixteen
		%65 = OpBitcast %plong %stepped
		%z = OpLoad %long %65
		%moving = OpInBoundsPtrAccessChain %plong %first %n
		%any = OpLoad %long %moving
		OpReturn`)
}

func TestLoadBuiltInsWhole(t *testing.T) {
	m, err := spirv.Parse(builtIns(t))
	require.NoError(t, err)
	out := m.LoadBuiltInsWhole()
	tool(t, out, "spirv-val")
	text := string(tool(t, out, "spirv-dis"))
	for _, want := range []string{
		`OpLoad %v3ulong %id\s+%x = OpCompositeExtract %ulong %\d+ 0\n`,
		`OpLoad %v3ulong %id\s+%z = OpCompositeExtract %ulong %\d+ 2\n`,
		`%bytes = OpUndef`,
		// A lane that is not known keeps its pointers.
		`%first = OpBitcast`, `OpLoad %ulong %moving`,
	} {
		require.Regexp(t, want, text)
	}
}
