package spirv

import (
	"slices"
	"strings"
)

// view is a pointer into a built-in vector, such as the global id.
type view struct {
	variable, vector uint32
	// base is the pointer that this one is made from, and 0 for the variable itself.
	base    uint32
	pointee uint32
	offset  int64
}

// LoadBuiltInsWhole returns a module that does the same, and reads each lane of a built-in vector by loading the
// vector and extracting the lane. Recent LLVM loads the lane through a cast of the vector's address instead, which
// is valid, but ends the process in Intel's GPU compiler 22.43.
func (m *Module) LoadBuiltInsWhole() []byte {
	d := m.declarations
	views := d.builtInViews()
	// lane returns the lane that in loads through a view, if that is what it does.
	lane := func(in instruction) (view, uint32, bool) {
		if in.opcode() != opLoad {
			return view{}, 0, false
		}
		v, ok := views[in[3]]
		if !ok {
			return v, 0, false
		}
		vector, _ := d.definition(v.vector, opTypeVector)
		size := d.types[vector[2]].size
		return v, uint32(v.offset / size), in[1] == vector[2] && v.offset%size == 0 && v.offset/size < int64(vector[3])
	}

	needed := map[uint32]bool{}
	for _, in := range instructions(d.words) {
		if _, _, replaced := lane(in); replaced || makesView(in, views) || in.opcode() == opName || in.opcode() == opDecorate {
			continue
		}
		for _, id := range usedIDs(in) {
			for ; views[id].base != 0 && !needed[id]; id = views[id].base {
				needed[id] = true
			}
		}
	}

	words := slices.Clone(d.words[:headerWords])
	for _, in := range instructions(d.words) {
		if v, n, ok := lane(in); ok {
			whole := words[boundWord]
			words[boundWord]++
			words = append(words, firstWord(opLoad, 4), v.vector, whole, v.variable, firstWord(opCompositeExtract, 5), in[1], in[2], whole, n)
		} else if makesView(in, views) && !needed[in[2]] {
			words = append(words, firstWord(opUndef, 3), in[1], in[2]) // the id may have a name
		} else {
			words = append(words, in...)
		}
	}
	return encode(words)
}

func derivesPointer(in instruction) bool {
	return slices.Contains([]uint16{opBitcast, opCastToGeneric, opPtrAccessChain, opInBoundsPtrAccessChain}, in.opcode())
}

func makesView(in instruction, views map[uint32]view) bool {
	return derivesPointer(in) && views[in[2]].base != 0
}

// builtInViews follows the built-in vectors through casts and constant steps.
func (d *declarations) builtInViews() map[uint32]view {
	views := map[uint32]view{}
	for _, in := range instructions(d.words) {
		if in.opcode() != opVariable && !derivesPointer(in) || !d.types[in[1]].pointer {
			continue
		}
		pointee := d.types[in[1]].pointee
		if in.opcode() == opVariable {
			if _, ok := d.definition(pointee, opTypeVector); ok && d.types[pointee].size != 0 && d.decorations[in[2]].builtIn {
				views[in[2]] = view{variable: in[2], vector: pointee, pointee: pointee}
			}
			continue
		}
		v, ok := views[in[3]]
		if ok && (in.opcode() == opPtrAccessChain || in.opcode() == opInBoundsPtrAccessChain) {
			var steps uint32
			if ok = len(in) == 5; ok {
				steps, ok = d.smallConstant(in[4])
			}
			v.offset += int64(steps) * d.types[v.pointee].size
		}
		if ok && v.offset < d.types[v.vector].size {
			v.base, v.pointee = in[3], pointee
			views[in[2]] = v
		}
	}
	return views
}

// usedIDs returns the ids of a function that in uses and, where the grammar leaves it open, the words that may be ids.
func usedIDs(in instruction) (ids []uint32) {
	shape := strings.ReplaceAll(shapeOf(in.opcode()), "?", "")
	if shape == "" {
		return in[1:]
	}
	if in.opcode() == opExtInst {
		return in[5:]
	}
	if strings.Contains(shape, "s") {
		return nil // it stands outside functions
	}
	shape = strings.TrimSuffix(shape, "*")
	for i, word := range in[1:] {
		if shape != "" && shape[min(i, len(shape)-1)] == 'i' {
			ids = append(ids, word)
		}
	}
	return ids
}
