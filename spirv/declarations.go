package spirv

import "fmt"

// declarations is what a module says about its ids.
type declarations struct {
	*structure
	names       map[uint32]string
	decorations map[uint32]decorations
	types       map[uint32]dataType
	// authors holds the name that its author gave to each entry point.
	authors       map[string]string
	entryPoints   []instruction
	specConstants []int
	functions     map[uint32]*function
}

type function struct {
	signature uint32
	params    []instruction
	hasBody   bool
}

type decorations struct {
	packed, byValue, readOnly, hasSpecID bool
	specID                               uint32
}

func (d decorations) with(other decorations) decorations {
	d.packed = d.packed || other.packed
	d.byValue = d.byValue || other.byValue
	d.readOnly = d.readOnly || other.readOnly
	if other.hasSpecID {
		d.hasSpecID, d.specID = true, other.specID
	}
	return d
}

func decorationOf(in instruction) (d decorations) {
	switch kind := in[2]; {
	case kind == decorationPacked:
		d.packed = true
	case kind == decorationReadOnly:
		d.readOnly = true
	case kind == decorationSpecID && len(in) > 3:
		d.hasSpecID, d.specID = true, in[3]
	case kind == decorationParam && len(in) > 3:
		d.byValue = in[3] == paramByValue
		d.readOnly = in[3] == paramNoWrite || in[3] == paramNoReadWrite
	}
	return d
}

func readDeclarations(s *structure) (*declarations, error) {
	d := &declarations{
		structure: s, names: map[uint32]string{}, decorations: map[uint32]decorations{},
		types: map[uint32]dataType{}, authors: map[string]string{}, functions: map[uint32]*function{},
	}
	var current *function
	for at, in := range instructions(s.words) {
		var err error
		switch opcode := in.opcode(); {
		case opcode == opEntryPoint:
			d.entryPoints = append(d.entryPoints, in)
		case opcode == opString:
			err = d.readNote(in)
		case opcode == opName:
			d.names[in[1]], _ = text(in[2:])
		case opcode == opDecorate:
			d.decorations[in[1]] = d.decorations[in[1]].with(decorationOf(in))
		case opcode == opGroupDecorate:
			for _, id := range in[2:] {
				d.decorations[id] = d.decorations[id].with(d.decorations[in[1]])
			}
		case opcode >= opTypeVoid && opcode <= opTypeForwardPointer || opcode == opTypeUntypedPointer:
			d.types[in[1]], err = d.readType(in)
		case opcode >= opSpecConstantTrue && opcode <= opSpecConstant:
			d.specConstants = append(d.specConstants, at)
		case opcode == opFunction:
			current = &function{signature: in[4]}
			d.functions[in[2]] = current
		case opcode == opFunctionParameter:
			current.params = append(current.params, in)
		case opcode == opLabel:
			current.hasBody = true
		}
		if err != nil {
			return nil, fmt.Errorf("at byte %d: %w", 4*at, err)
		}
	}
	return d, nil
}
