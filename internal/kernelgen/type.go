package kernelgen

import (
	"reflect"
	"strconv"
)

// Type is a number type of OpenCL C.
type Type uint8

// The types. An integer's low two bits give its size.
const (
	Char Type = iota
	Short
	Int
	Long
	UChar
	UShort
	UInt
	ULong
	Float
	Double
)

// TypeOf returns the counterpart of a Go integer or floating-point type.
func TypeOf(t reflect.Type) Type {
	switch kind := t.Kind(); {
	case kind == reflect.Float32:
		return Float
	case kind == reflect.Float64:
		return Double
	case kind >= reflect.Uint:
		return signedOf(int(t.Size())) + UChar
	}
	return signedOf(int(t.Size()))
}

func signedOf(size int) Type { return [...]Type{1: Char, 2: Short, 4: Int, 8: Long}[size] }

func (t Type) String() string {
	return [...]string{"char", "short", "int", "long", "uchar", "ushort", "uint", "ulong", "float", "double"}[t]
}

// Size is in bytes.
func (t Type) Size() int { return [...]int{1, 2, 4, 8, 1, 2, 4, 8, 4, 8}[t] }

// IsFloat reports whether t is Float or Double.
func (t Type) IsFloat() bool { return t >= Float }

func (t Type) signed() Type   { return signedOf(t.Size()) }
func (t Type) unsigned() Type { return t.signed() + UChar }

// wrapping returns the type in which sums of t are defined when they overflow.
func (t Type) wrapping() Type {
	if t.IsFloat() {
		return t
	}
	return t.unsigned()
}

func (t Type) vector(lanes int) string {
	if lanes == 1 {
		return t.String()
	}
	return t.String() + strconv.Itoa(lanes)
}
