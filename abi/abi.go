// Package abi describes what a kernel takes. Drivers, compilers and SPIR-V modules all report in these
// terms, so that one set of checks serves every language and back end.
package abi

import "strconv"

// Kernel is the signature of a kernel.
type Kernel struct {
	// Name is what the kernel's author calls it.
	Name string
	// Symbol is the entry point that the driver knows. It differs from Name for SYCL C++.
	Symbol string
	Params []Param
}

// Param is one parameter of a kernel.
type Param struct {
	// Name is empty where the program does not keep it.
	Name string
	// Type is the type as messages print it, such as "float*" or "struct config".
	Type string
	Kind Kind
	// Size is the number of bytes of a Value. A vector of three takes the room of four.
	Size int
	// Scalar is the number that a Value, or what a pointer points to, is made of: a scalar's own type or
	// a vector's element. It is zero for structs and where the type is unknown.
	Scalar Scalar
	// Lanes is 1 for a scalar, the length of a vector, and 0 where Scalar is zero.
	Lanes int
	// ReadOnly is set for a Global pointer that the kernel is known not to write through.
	ReadOnly bool
}

// Kind says how a parameter is passed.
type Kind uint8

// The kinds of parameter.
const (
	// Opaque is an image, sampler, pipe or anything else that gosycl cannot pass.
	Opaque Kind = iota
	// Value is a scalar, vector or struct, passed by value.
	Value
	// Global is a pointer to global or constant memory.
	Global
	// Local is a pointer to a work-group's local memory.
	Local
)

// String returns the kind in lower case.
func (k Kind) String() string {
	switch k {
	case Value:
		return "value"
	case Global:
		return "global"
	case Local:
		return "local"
	}
	return "opaque"
}

// Scalar is a machine number. Signedness is left out: SPIR-V does not record it.
type Scalar struct {
	Float bool
	// Size is in bytes.
	Size int
}

// String names the scalar, as in "float32" or "int8".
func (s Scalar) String() string {
	if s.Float {
		return "float" + strconv.Itoa(8*s.Size)
	}
	return "int" + strconv.Itoa(8*s.Size)
}
