package spirv

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gosycl/gosycl/abi"
)

// maxTypeName keeps the names of deeply nested types from taking quadratic room.
const maxTypeName = 256

// dataType is a type with its C layout.
type dataType struct {
	name string
	// size is 0 for a type that has none, or whose size is beyond any kernel argument's.
	size, align int64
	scalar      abi.Scalar
	lanes       int

	pointer          bool
	storage, pointee uint32
}

var laneCounts = []uint32{1, 2, 3, 4, 8, 16}

var scalarNames = map[abi.Scalar]string{
	{Size: 1}: "char", {Size: 2}: "short", {Size: 4}: "int", {Size: 8}: "long",
	{Float: true, Size: 2}: "half", {Float: true, Size: 4}: "float", {Float: true, Size: 8}: "double",
}

// numberNamed returns what a type of OpenCL C or C++, such as "uint4" or "const unsigned long", is made of.
func numberNamed(name string) (s abi.Scalar, lanes int) {
	for _, qualifier := range []string{"const ", "volatile ", "unsigned ", "signed ", "long "} {
		name = strings.TrimPrefix(name, qualifier)
	}
	name = strings.Replace(name, "_Float16", "half", 1)
	for s, stem := range scalarNames {
		suffix, ok := strings.CutPrefix(name, stem)
		if !ok && !s.Float {
			suffix, ok = strings.CutPrefix(name, "u"+stem)
		}
		if lanes, err := strconv.ParseUint(cmp.Or(suffix, "1"), 10, 32); ok && err == nil && slices.Contains(laneCounts, uint32(lanes)) {
			return s, int(lanes)
		}
	}
	return abi.Scalar{}, 0
}

func scalarType(name string, s abi.Scalar) dataType {
	return dataType{name: name, size: int64(s.Size), align: int64(s.Size), scalar: s, lanes: 1}
}

func (d *declarations) readType(in instruction) (t dataType, err error) {
	switch in.opcode() {
	case opTypeVoid:
		t.name = "void"
	case opTypeImage:
		t.name = "image"
	case opTypeSampler:
		t.name = "sampler"
	case opTypePipe:
		t.name = "pipe"
	case opTypeBool:
		t = scalarType("bool", abi.Scalar{Size: 1})
	case opTypeInt, opTypeFloat:
		s := abi.Scalar{Float: in.opcode() == opTypeFloat, Size: int(in[2] / 8)}
		if name, ok := scalarNames[s]; ok && in[2]%8 == 0 {
			t = scalarType(name, s)
		}
	case opTypeVector:
		t, err = d.vectorType(in)
	case opTypeArray:
		t, err = d.arrayType(in)
	case opTypeStruct:
		t, err = d.structType(in)
	case opTypePointer:
		t = d.pointerType(in[2], in[3])
		err = d.requireTypes(in[3])
	case opTypeForwardPointer, opTypeUntypedPointer:
		t = d.pointerType(in[2], 0)
	}
	if t.size > math.MaxInt32 {
		t.size = 0
	}
	if len(t.name) > maxTypeName {
		t.name = strings.ToValidUTF8(t.name[:maxTypeName-3], "") + "..."
	}
	t.name = cmp.Or(t.name, "opaque")
	return t, err
}

func (d *declarations) requireTypes(ids ...uint32) error {
	for _, id := range ids {
		if !d.isType(id) {
			return fmt.Errorf("id %d is not a type", id)
		}
	}
	return nil
}

func (d *declarations) pointerType(storage, pointee uint32) dataType {
	size := int64(d.pointerSize)
	name := cmp.Or(d.types[pointee].name, "void") + "*"
	return dataType{name: name, size: size, align: size, pointer: true, storage: storage, pointee: pointee}
}

func (d *declarations) vectorType(in instruction) (dataType, error) {
	element, lanes := d.types[in[2]], in[3]
	if lanes == 0 {
		return dataType{}, fmt.Errorf("the vector %d has no elements", in[1])
	}
	if element.lanes != 1 || !slices.Contains(laneCounts, lanes) {
		return dataType{}, d.requireTypes(in[2])
	}
	size := element.size << bits.Len32(lanes-1)
	return dataType{name: element.name + strconv.Itoa(int(lanes)), size: size, align: size, scalar: element.scalar, lanes: int(lanes)}, nil
}

func (d *declarations) arrayType(in instruction) (dataType, error) {
	element := d.types[in[2]]
	t := dataType{name: element.name + "[]", align: element.align}
	// A length that is a specialisation constant leaves the size open.
	if length, ok := d.smallConstant(in[3]); ok {
		t.name = fmt.Sprintf("%s[%d]", element.name, length)
		t.size = element.size * int64(length)
	}
	return t, d.requireTypes(in[2])
}

func (d *declarations) structType(in instruction) (dataType, error) {
	// Clang calls them "struct.config" or "class.config".
	name := strings.TrimPrefix(strings.TrimPrefix(d.names[in[1]], "struct."), "class.")
	if !strings.HasPrefix(name, "union.") {
		name = "struct " + name
	}
	t := dataType{name: strings.TrimSpace(strings.Replace(name, "union.", "union ", 1)), align: 1}
	roundUp := func(n, align int64) int64 { return (n + align - 1) / align * align }
	for _, id := range in[2:] {
		member := d.types[id]
		if member.size == 0 {
			return dataType{name: t.name}, d.requireTypes(in[2:]...)
		}
		if d.decorations[in[1]].packed {
			member.align = 1
		}
		t.size = roundUp(t.size, member.align) + member.size
		t.align = max(t.align, member.align)
	}
	t.size = roundUp(t.size, t.align)
	return t, nil
}
