package spirv

import (
	"cmp"
	"fmt"
)

// declarations is what a module says about its ids.
type declarations struct {
	*structure
	names       map[uint32]string
	decorations map[uint32]decorations
	types       map[uint32]dataType
	// declared holds what the source said of each entry point.
	declared      map[string]Declaration
	imports       []string
	stateful      bool
	entryPoints   []instruction
	specConstants []int
	functions     map[uint32]*function
}

type function struct {
	id, signature uint32
	params        []instruction
	hasBody       bool
}

type decorations struct {
	packed, byValue, readOnly, builtIn, constant, hasSpecID bool
	specID                                                  uint32
	linkName                                                string
}

func (d decorations) with(other decorations) decorations {
	d.packed = d.packed || other.packed
	d.byValue = d.byValue || other.byValue
	d.readOnly = d.readOnly || other.readOnly
	d.builtIn = d.builtIn || other.builtIn
	d.constant = d.constant || other.constant
	d.linkName = cmp.Or(other.linkName, d.linkName)
	if other.hasSpecID {
		d.hasSpecID, d.specID = true, other.specID
	}
	return d
}

func decorationOf(in instruction) (d decorations) {
	switch kind := in[2]; {
	case kind == decorationLinkage:
		d.linkName, _ = text(in[3:])
	case kind == decorationBuiltIn:
		d.builtIn = true
	case kind == decorationConstant:
		d.constant = true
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
		types: map[uint32]dataType{}, declared: map[string]Declaration{}, functions: map[uint32]*function{},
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
		case opcode == opVariable && in[3] == storageGlobal:
			d.stateful = d.stateful || !d.decorations[in[2]].builtIn && !d.decorations[in[2]].constant
		case opcode == opFunction:
			current = &function{id: in[2], signature: in[4]}
			d.functions[in[2]] = current
		case opcode == opFunctionParameter:
			current.params = append(current.params, in)
		case opcode == opLabel:
			current.hasBody = true
		case opcode == opFunctionEnd && !current.hasBody:
			d.imports = append(d.imports, d.decorations[current.id].linkName)
		}
		if err != nil {
			return nil, fmt.Errorf("at byte %d: %w", 4*at, err)
		}
	}
	return d, nil
}
