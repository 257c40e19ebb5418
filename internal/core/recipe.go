package core

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/includes"
)

// Recipe is a source with its options, as the user gave them. It does not change once it has been built.
type Recipe struct {
	Language backend.Language
	Code     string
	Flags    []string
	Headers  map[string]string
	// Constants are SPIR-V specialisation constants by ID.
	Constants map[uint32][]byte
	// Instances are the instances of C++ kernel templates.
	Instances []string
}

// product is what a build makes.
type product uint8

const (
	builtProgram product = iota
	compiledUnit
	linkedProgram
	generatedProgram
)

// key names an entry in memory. It shares the code with the user's string, so a hit costs one look-up in a map.
type key struct {
	product       product
	language      backend.Language
	code, options string
	variables     includes.Variables
}

func (r *Recipe) key(p product) key {
	var space [256]byte
	b := space[:0]
	add := func(tag byte, text string) {
		b = append(binary.AppendUvarint(append(b, tag), uint64(len(text))), text...)
	}
	for _, flag := range r.Flags {
		add('f', flag)
	}
	for _, name := range r.Instances {
		add('i', name)
	}
	if len(r.Headers) > 0 {
		for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
			add('h', name)
			add('=', r.Headers[name])
		}
	}
	if len(r.Constants) > 0 {
		for _, id := range slices.Sorted(maps.Keys(r.Constants)) {
			add('c', string(r.Constants[id]))
			b = binary.LittleEndian.AppendUint32(b, id)
		}
	}
	return key{p, r.Language, r.Code, string(b), includes.Environment()}
}

func (k key) size() int64 { return int64(len(k.code) + len(k.options)) }

// onDisk returns the key of what a tool makes of the recipe.
func (k key) onDisk(tool cache.Key) cache.Key {
	return tool.Uint(uint64(k.product)).Uint(uint64(k.language)).Text(k.code).Text(k.options).List(k.variables[:])
}
