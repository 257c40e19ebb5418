package spirv

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/gosycl/gosycl/abi"
)

// Constant is a specialisation constant.
type Constant struct {
	ID uint32
	// Scalar is its type. A bool is an integer of one byte.
	Scalar abi.Scalar
}

func (d *declarations) constants() ([]Constant, map[uint32][]int, error) {
	scalars, sites := map[uint32]abi.Scalar{}, map[uint32][]int{}
	for _, at := range d.specConstants {
		in := instructionAt(d.words, at)
		decorated, t := d.decorations[in[2]], d.types[in[1]]
		if !decorated.hasSpecID {
			continue
		}
		id, valueWords := decorated.specID, (t.scalar.Size+3)/4
		if _, isBool := d.definition(in[1], opTypeBool); isBool {
			valueWords = 0
		}
		if t.lanes != 1 || len(in) != 3+valueWords {
			return nil, nil, fmt.Errorf("specialisation constant %d does not fit its type", id)
		}
		if other, ok := scalars[id]; ok && other.Size != t.scalar.Size {
			return nil, nil, fmt.Errorf("specialisation constant %d is both %v and %v", id, other, t.scalar)
		}
		scalars[id], sites[id] = t.scalar, append(sites[id], at)
	}
	var constants []Constant
	for _, id := range slices.Sorted(maps.Keys(scalars)) {
		constants = append(constants, Constant{ID: id, Scalar: scalars[id]})
	}
	return constants, sites, nil
}

// Specialize returns the module with values, which are little-endian and keyed by ID, as the defaults of its
// specialisation constants. A bool is true unless its byte is zero. An ID that the module lacks, or a value
// of the wrong size, is an error.
func (m *Module) Specialize(values map[uint32][]byte) ([]byte, error) {
	words := slices.Clone(m.declarations.words)
	for _, id := range slices.Sorted(maps.Keys(values)) {
		i, ok := slices.BinarySearchFunc(m.Constants, id, func(c Constant, id uint32) int { return cmp.Compare(c.ID, id) })
		if !ok {
			return nil, fmt.Errorf("the module has no specialisation constant %d", id)
		}
		if s := m.Constants[i].Scalar; len(values[id]) != s.Size {
			return nil, fmt.Errorf("specialisation constant %d is %v, of %d bytes, and the value has %d", id, s, s.Size, len(values[id]))
		}
		var padded [8]byte
		copy(padded[:], values[id])
		value := binary.LittleEndian.Uint64(padded[:])
		for _, at := range m.sites[id] {
			switch in := instructionAt(words, at); {
			case in.opcode() == opSpecConstant:
				copy(in[3:], []uint32{uint32(value), uint32(value >> 32)})
			case value != 0:
				in[0] = firstWord(opSpecConstantTrue, len(in))
			default:
				in[0] = firstWord(opSpecConstantFalse, len(in))
			}
		}
	}
	return encode(words), nil
}
