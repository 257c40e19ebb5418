package spirv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// structure is a module whose instructions are whole and nest properly, and whose ids are all defined.
type structure struct {
	words []uint32
	// defined holds where each id is defined.
	defined map[uint32]int
	// foreign holds what may be the result of an extension's instruction.
	foreign map[uint32]bool
	// forward holds the pointer types that may be used ahead of their definition.
	forward     map[uint32]bool
	ahead       []uint32
	pointerSize int
	// debug is where the debug section starts, in words.
	debug int
	place place
}

// place says what the next instruction is part of.
type place int

const (
	atModule place = iota
	inSignature
	inBlock
	afterBlock
)

func checkStructure(words []uint32) (*structure, error) {
	s := &structure{words: words, defined: map[uint32]int{}, foreign: map[uint32]bool{}, forward: map[uint32]bool{}}
	for at := headerWords; at < len(words); {
		length := int(words[at] >> 16)
		if length == 0 {
			return nil, fmt.Errorf("the instruction at byte %d has no length", 4*at)
		}
		if length > len(words)-at {
			return nil, fmt.Errorf("truncated in the instruction at byte %d", 4*at)
		}
		in := instructionAt(words, at)
		if err := s.check(at, in); err != nil {
			return nil, fmt.Errorf("opcode %d at byte %d: %w", in.opcode(), 4*at, err)
		}
		at += length
	}
	if s.place != atModule {
		return nil, errors.New("truncated: the last function has no end")
	}
	if s.pointerSize == 0 {
		return nil, errors.New("truncated or damaged: there is no memory model")
	}
	for _, id := range s.ahead {
		if !s.known(id) {
			return nil, fmt.Errorf("truncated or damaged: id %d is used and never defined", id)
		}
	}
	return s, nil
}

func (s *structure) known(id uint32) bool { return s.defined[id] != 0 || s.foreign[id] }

// definition returns the instruction that defines id, if that has the given opcode.
func (s *structure) definition(id uint32, opcode uint16) (instruction, bool) {
	at := s.defined[id]
	if at == 0 {
		return nil, false
	}
	in := instructionAt(s.words, at)
	return in, in.opcode() == opcode
}

// smallConstant returns the value of id, if that is a constant that fits 32 bits.
func (s *structure) smallConstant(id uint32) (uint32, bool) {
	in, ok := s.definition(id, opConstant)
	if !ok || len(in) > 4 && in[4] != 0 {
		return 0, false
	}
	return in[3], true
}

func (s *structure) isType(id uint32) bool {
	if at := s.defined[id]; at != 0 {
		return strings.HasPrefix(shapeOf(uint16(s.words[at])), "D")
	}
	return s.foreign[id] || s.forward[id]
}

func (s *structure) check(at int, in instruction) error {
	opcode := in.opcode()
	shape := shapeOf(opcode)
	if shape == "" {
		if opcode < firstExtension {
			return errors.New("not an instruction of OpenCL SPIR-V")
		}
		for _, id := range in[1:min(3, len(in))] {
			s.foreign[id] = true
		}
		return nil
	}
	if err := s.checkOperands(at, in, shape); err != nil {
		return err
	}
	switch opcode {
	case opCapability, opExtension, opExtInstImport, opEntryPoint, opExecutionMode, opExecutionModeID:
		s.debug = at + len(in)
	case opMemoryModel:
		s.pointerSize = map[uint32]int{addressPhysical32: 4, addressPhysical64: 8}[in[1]]
		if s.pointerSize == 0 || in[2] != memoryOpenCL {
			return errors.New("not an OpenCL module: shaders for Vulkan or OpenGL do not run here")
		}
	case opTypeForwardPointer:
		s.forward[in[1]] = true
	case opTypePointer:
		// Only a struct may close a cycle of types.
		if _, ok := s.definition(in[3], opTypeStruct); s.forward[in[1]] && !ok {
			return fmt.Errorf("the forward pointer %d does not point to a struct", in[1])
		}
	}
	return s.nest(opcode)
}

func (s *structure) checkOperands(at int, in instruction, shape string) error {
	var result uint32
	operands, optional := in[1:], false
	for i := 0; i < len(shape); {
		letter := shape[i]
		if letter == '?' {
			optional = true
			i++
			continue
		}
		if len(operands) == 0 {
			if !optional {
				return errors.New("too few operands")
			}
			break
		}
		n := 1
		switch letter {
		case 's':
			if _, n = text(operands); n == 0 {
				return errors.New("a string has no end")
			}
		case 'l':
		default:
			if err := s.checkID(operands[0], letter, shape[0] == 'D'); err != nil {
				return err
			}
			if letter == 'R' || letter == 'D' {
				result = operands[0]
			}
		}
		operands = operands[n:]
		if !strings.HasPrefix(shape[i+1:], "*") {
			i++
		}
	}
	if len(operands) != 0 {
		return errors.New("too many operands")
	}
	if result != 0 {
		s.defined[result] = at
	}
	return nil
}

func (s *structure) checkID(id uint32, letter byte, inType bool) error {
	switch {
	case id == 0 || id >= s.words[boundWord]:
		return fmt.Errorf("id %d is out of bounds", id)
	case letter == 'R' || letter == 'D':
		if s.defined[id] != 0 {
			return fmt.Errorf("id %d is defined twice", id)
		}
	case letter == 'T':
		if !s.isType(id) {
			return fmt.Errorf("id %d is not a type", id)
		}
	case !s.known(id):
		if inType && !s.forward[id] {
			return fmt.Errorf("cyclic or undefined type: id %d is used ahead of its definition", id)
		}
		s.ahead = append(s.ahead, id)
	}
	return nil
}

// nest follows the module through its functions and blocks.
func (s *structure) nest(opcode uint16) error {
	move := func(to place, from ...place) error {
		if !slices.Contains(from, s.place) {
			return errors.New("out of place: a function or block has no start or no end")
		}
		s.place = to
		return nil
	}
	switch {
	case opcode == opLine || opcode == opNoLine || opcode == opExtInst:
		return nil
	case opcode == opFunction:
		return move(inSignature, atModule)
	case opcode == opFunctionParameter:
		return move(inSignature, inSignature)
	case opcode == opLabel:
		return move(inBlock, inSignature, afterBlock)
	case opcode >= opBranch && opcode <= opUnreachable:
		return move(afterBlock, inBlock)
	case opcode == opFunctionEnd:
		return move(atModule, inSignature, afterBlock)
	}
	return move(s.place, atModule, inBlock)
}
