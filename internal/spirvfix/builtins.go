package spirvfix

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/gosycl/gosycl/spirv"
)

const (
	headerWords = 5
	boundWord   = 3

	opName                   = 5
	opExtInst                = 12
	opTypeInt                = 21
	opTypeVector             = 23
	opTypePointer            = 32
	opConstant               = 43
	opSpecConstantOp         = 52
	opVariable               = 59
	opLoad                   = 61
	opPtrAccessChain         = 67
	opInBoundsPtrAccessChain = 70
	opDecorate               = 71
	opCompositeExtract       = 81
	opPtrCastToGeneric       = 121
	opBitcast                = 124

	decorationBuiltIn = 11
)

// LoadWholeBuiltIns returns module with each load of one lane of a built-in vector, such as the global id,
// replaced by a load of the vector and an extraction. libsycl-jit 2025 reads a lane through a cast pointer,
// and Intel's graphics compiler 1.0.12504 corrupts its heap on such a cast, even on an unused one.
//
// A module that has no such cast, uses one in another way or is malformed is returned as it is.
func LoadWholeBuiltIns(module []byte) []byte {
	words := make([]uint32, len(module)/4)
	if n, _ := binary.Decode(module, binary.LittleEndian, words); n != len(module) || len(words) < headerWords {
		return module
	}
	t := tracker{
		builtIn: map[uint32]bool{}, intSize: map[uint32]uint64{}, vectors: map[uint32]vector{}, pointee: map[uint32]uint32{},
		constants: map[uint32]uint64{}, pointers: map[uint32]pointer{}, casts: map[uint32]bool{},
	}
	for opcode, in := range instructions(words) {
		t.note(opcode, in[1:])
	}
	if len(t.casts) == 0 || t.escapes {
		return module
	}
	out := slices.Clone(words[:headerWords])
	for opcode, in := range instructions(words) {
		if p, lane, ok := t.laneLoad(opcode, in[1:]); ok {
			whole := out[boundWord]
			out[boundWord]++
			out = append(out, 4<<16|opLoad, p.vector, whole, p.variable, 5<<16|opCompositeExtract, in[1], in[2], whole, lane)
		} else if !t.belongsToCast(opcode, in[1:]) {
			out = append(out, in...)
		}
	}
	fixed, _ := binary.Append(nil, binary.LittleEndian, out)
	// Any other use of a cast now names an id that is never defined.
	if _, err := spirv.Parse(fixed); err != nil {
		return module
	}
	return fixed
}

// instructions yields each opcode with its instruction. What follows a wrong length comes as one piece.
func instructions(words []uint32) iter.Seq2[uint16, []uint32] {
	return func(yield func(uint16, []uint32) bool) {
		for rest := words[headerWords:]; len(rest) > 0; {
			length := int(rest[0] >> 16)
			if length == 0 || length > len(rest) {
				yield(0, rest)
				return
			}
			if !yield(uint16(rest[0]), rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

type vector struct{ element, lanes uint32 }

// pointer points to a value of type target, offset bytes into a built-in variable of type vector.
type pointer struct {
	variable, vector, target uint32
	offset                   uint64
}

// tracker follows pointers into built-in vectors. Its maps are keyed by id.
type tracker struct {
	builtIn   map[uint32]bool
	intSize   map[uint32]uint64
	vectors   map[uint32]vector
	pointee   map[uint32]uint32
	constants map[uint32]uint64
	pointers  map[uint32]pointer
	// casts are the pointers that are not the variables themselves.
	casts map[uint32]bool
	// escapes is set if a cast may be among operands that spirv.Parse does not check.
	escapes bool
}

func (t *tracker) note(opcode uint16, operands []uint32) {
	if len(operands) < 3 {
		return
	}
	a, b, c := operands[0], operands[1], operands[2]
	switch opcode {
	case opDecorate:
		if b == decorationBuiltIn {
			t.builtIn[a] = true
		}
	case opTypeInt:
		t.intSize[a] = uint64(b / 8)
	case opTypeVector:
		t.vectors[a] = vector{element: b, lanes: c}
	case opTypePointer:
		t.pointee[a] = c
	case opConstant:
		if t.intSize[a] > 0 && int32(c) >= 0 && (len(operands) == 3 || operands[3] == 0) {
			t.constants[b] = uint64(c)
		}
	case opVariable:
		if typ := t.pointee[a]; t.builtIn[b] && t.intSize[t.vectors[typ].element] > 0 {
			t.pointers[b] = pointer{variable: b, vector: typ, target: typ}
		}
	case opSpecConstantOp:
		t.derive(uint16(c), a, b, operands[3:])
		t.escapes = t.escapes || !t.casts[b] && t.anyCast(operands[3:])
	case opExtInst:
		t.escapes = t.escapes || t.anyCast(operands[min(4, len(operands)):])
	default:
		t.derive(opcode, a, b, operands[2:])
	}
}

func (t *tracker) anyCast(ids []uint32) bool {
	return slices.ContainsFunc(ids, func(id uint32) bool { return t.casts[id] })
}

// derive notes a result that is a cast of a known pointer, or lies a constant distance from one.
func (t *tracker) derive(opcode uint16, typ, result uint32, operands []uint32) {
	if len(operands) == 0 {
		return
	}
	p, ok := t.pointers[operands[0]]
	if !ok {
		return
	}
	switch opcode {
	case opBitcast, opPtrCastToGeneric:
	case opPtrAccessChain, opInBoundsPtrAccessChain:
		steps, constant := t.constants[operands[len(operands)-1]]
		if len(operands) != 2 || !constant || t.intSize[p.target] == 0 {
			return
		}
		p.offset += steps * t.intSize[p.target]
	default:
		return
	}
	p.target = t.pointee[typ]
	t.pointers[result], t.casts[result] = p, true
}

// belongsToCast reports whether an instruction defines, names or decorates one of the casts.
func (t *tracker) belongsToCast(opcode uint16, operands []uint32) bool {
	switch opcode {
	case opName, opDecorate:
		return len(operands) > 0 && t.casts[operands[0]]
	case opBitcast, opPtrCastToGeneric, opPtrAccessChain, opInBoundsPtrAccessChain, opSpecConstantOp:
		return len(operands) > 1 && t.casts[operands[1]]
	}
	return false
}

// laneLoad reports whether an instruction loads exactly one lane of a built-in vector.
func (t *tracker) laneLoad(opcode uint16, operands []uint32) (p pointer, lane uint32, ok bool) {
	if opcode != opLoad || len(operands) < 3 {
		return p, 0, false
	}
	p, ok = t.pointers[operands[2]]
	v := t.vectors[p.vector]
	size := t.intSize[v.element]
	if !ok || operands[0] != v.element || size == 0 || p.offset%size != 0 || p.offset/size >= uint64(v.lanes) {
		return p, 0, false
	}
	return p, uint32(p.offset / size), true
}
