package spirv

const (
	opUndef                  = 1
	opName                   = 5
	opString                 = 7
	opLine                   = 8
	opExtension              = 10
	opExtInstImport          = 11
	opExtInst                = 12
	opMemoryModel            = 14
	opEntryPoint             = 15
	opExecutionMode          = 16
	opCapability             = 17
	opTypeVoid               = 19
	opTypeBool               = 20
	opTypeInt                = 21
	opTypeFloat              = 22
	opTypeVector             = 23
	opTypeImage              = 25
	opTypeSampler            = 26
	opTypeArray              = 28
	opTypeStruct             = 30
	opTypePointer            = 32
	opTypeFunction           = 33
	opTypePipe               = 38
	opTypeForwardPointer     = 39
	opConstant               = 43
	opSpecConstantTrue       = 48
	opSpecConstantFalse      = 49
	opSpecConstant           = 50
	opFunction               = 54
	opFunctionParameter      = 55
	opFunctionEnd            = 56
	opVariable               = 59
	opLoad                   = 61
	opPtrAccessChain         = 67
	opInBoundsPtrAccessChain = 70
	opDecorate               = 71
	opGroupDecorate          = 74
	opCompositeExtract       = 81
	opCastToGeneric          = 121
	opBitcast                = 124
	opLabel                  = 248
	opBranch                 = 249
	opUnreachable            = 255
	opNoLine                 = 317
	opExecutionModeID        = 331
	opTypeUntypedPointer     = 4417
)

const (
	modelKernel        = 6
	memoryOpenCL       = 2
	addressPhysical32  = 1
	addressPhysical64  = 2
	storageConstant    = 0
	storageWorkgroup   = 4
	storageGlobal      = 5
	storageFunction    = 7
	storageDeviceOnly  = 5936
	storageHostOnly    = 5937
	decorationSpecID   = 1
	decorationPacked   = 10
	decorationBuiltIn  = 11
	decorationConstant = 22
	decorationReadOnly = 24
	decorationParam    = 38
	decorationLinkage  = 41
	paramByValue       = 2
	paramNoWrite       = 6
	paramNoReadWrite   = 7
)

// shapes gives the operands of each core instruction that an OpenCL module may hold, a letter for each:
//
//	T  the type of the result    R  the result    D  the result, which is a type
//	i  an id    l  a literal word    s  a string
//
// What follows '?' may be absent, and what precedes '*' comes any number of times.
var shapes = func() (table [404]string) {
	for _, row := range []struct {
		shape  string
		ranges [][2]int
	}{
		{"?", [][2]int{{0, 0}, {56, 56}, {252, 253}, {255, 255}, {317, 317}}},
		{"s", [][2]int{{2, 2}, {4, 4}, {10, 10}, {330, 330}}},
		{"ll?is", [][2]int{{3, 3}}},
		{"is", [][2]int{{5, 5}}},
		{"ils", [][2]int{{6, 6}}},
		{"Rs", [][2]int{{7, 7}, {11, 11}}},
		{"ill", [][2]int{{8, 8}}},
		{"TRil?l*", [][2]int{{12, 12}}},
		{"ll", [][2]int{{14, 14}}},
		{"lis?i*", [][2]int{{15, 15}}},
		{"il?l*", [][2]int{{16, 16}, {71, 72}, {75, 75}}},
		{"l", [][2]int{{17, 17}}},
		{"D", [][2]int{{19, 20}, {26, 26}, {34, 37}, {322, 322}, {327, 327}}},
		{"Dll", [][2]int{{21, 21}}},
		{"Dl?l", [][2]int{{22, 22}, {38, 38}}},
		{"Dil", [][2]int{{23, 24}}},
		{"Dillllll?l", [][2]int{{25, 25}}},
		{"Di", [][2]int{{27, 27}, {29, 29}}},
		{"Dii", [][2]int{{28, 28}}},
		{"D?i*", [][2]int{{30, 30}}},
		{"Ds", [][2]int{{31, 31}}},
		{"Dli", [][2]int{{32, 32}}},
		{"Di?i*", [][2]int{{33, 33}}},
		{"il", [][2]int{{39, 39}, {247, 247}, {256, 257}}},
		{"TR", [][2]int{{1, 1}, {41, 42}, {46, 46}, {48, 49}, {55, 55}}},
		{"TRl?l*", [][2]int{{43, 43}, {45, 45}, {50, 50}, {52, 52}, {323, 323}}},
		{"TR?i*", [][2]int{{44, 44}, {51, 51}, {80, 80}, {245, 245}, {299, 299}, {303, 303}}},
		{"TRli", [][2]int{{54, 54}}},
		{"TRl?i", [][2]int{{59, 59}}},
		{"TRi?l*", [][2]int{{61, 61}, {68, 68}, {81, 81}, {123, 123}}},
		{"ii?l*", [][2]int{{62, 63}, {246, 246}, {251, 251}}},
		{"iii?l*", [][2]int{{64, 64}, {99, 99}, {250, 250}}},
		{"R", [][2]int{{73, 73}, {248, 248}}},
		{"TRii?l*", [][2]int{{79, 79}, {82, 82}, {87, 88}, {95, 95}, {98, 98}}},
		{"i?i*", [][2]int{{74, 74}, {224, 225}, {228, 228}, {260, 260}, {280, 281}, {287, 288}, {297, 298}, {301, 302}, {319, 319}, {329, 329}}},
		{"i", [][2]int{{249, 249}, {254, 254}}},
		{"il?i*", [][2]int{{331, 332}}},
		{"TRili?i", [][2]int{{264, 271}, {342, 342}, {349, 364}}},
		{"TRi?i*", [][2]int{
			{57, 57}, {60, 60}, {65, 67}, {69, 70}, {77, 78}, {83, 84}, {86, 86}, {100, 107}, {109, 122}, {124, 124},
			{126, 152}, {154, 191}, {194, 205}, {227, 227}, {229, 242}, {259, 259}, {261, 263}, {274, 279}, {282, 286},
			{291, 296}, {300, 300}, {304, 304}, {318, 318}, {321, 321}, {324, 326}, {328, 328}, {333, 341}, {343, 348},
			{365, 366}, {400, 403},
		}},
	} {
		for _, r := range row.ranges {
			for opcode := r[0]; opcode <= r[1]; opcode++ {
				table[opcode] = row.shape
			}
		}
	}
	return table
}()

// firstExtension is where the opcodes of extensions start. The reader passes over those that it does not know.
const firstExtension = 4096

func shapeOf(opcode uint16) string {
	switch {
	case int(opcode) < len(shapes):
		return shapes[opcode]
	case opcode == opTypeUntypedPointer:
		return "Dl"
	}
	return ""
}
