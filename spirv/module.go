package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/gosycl/gosycl/abi"
)

// MaxSize is the length in bytes of the largest module that Parse reads.
const MaxSize = 256 << 20

// ErrInvalid is matched by every error of Parse.
var ErrInvalid = errors.New("invalid SPIR-V")

const (
	magic       = 0x07230203
	headerWords = 5
	boundWord   = 3
	// generatorWord holds the producer's number in its upper half.
	generatorWord  = 2
	llvmTranslator = 6
)

// Module is a parsed module. Its methods leave it unchanged.
type Module struct {
	Version Version
	// Kernels are in the order of the module's entry points. In a module that was
	// translated from LLVM, a pointer has a Scalar only if its declared type is recorded and names one.
	Kernels []abi.Kernel
	// Imports are the symbols of the functions that the module declares and leaves to be linked in.
	Imports []string
	// Constants are the specialisation constants, in the order of their IDs.
	Constants []Constant
	// Stateful is set if the module has global variables that its kernels can write to.
	Stateful bool

	declarations *declarations
	// sites holds where each specialisation constant is defined. One ID may stand for several.
	sites map[uint32][]int
}

// Version is a version of SPIR-V.
type Version struct{ Major, Minor int }

// String returns the version as in "1.4".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Parse reads a little-endian OpenCL module with at least one kernel. It does not keep data.
func Parse(data []byte) (*Module, error) {
	m, err := ParseLibrary(data)
	if err == nil && len(m.Kernels) == 0 {
		return nil, fmt.Errorf("%w: the module has no kernels", ErrInvalid)
	}
	return m, err
}

// ParseLibrary is [Parse] for a module that is to be linked, and may hold nothing but functions.
func ParseLibrary(data []byte) (*Module, error) {
	m, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return m, nil
}

func parse(data []byte) (*Module, error) {
	words, err := decode(data)
	if err != nil {
		return nil, err
	}
	m := &Module{Version: Version{Major: int(words[1] >> 16), Minor: int(words[1] >> 8 & 0xff)}}
	if m.Version.Major != 1 || words[1]&0xff != 0 {
		return nil, fmt.Errorf("unknown version %#08x", words[1])
	}
	s, err := checkStructure(words)
	if err != nil {
		return nil, err
	}
	d, err := readDeclarations(s)
	if err != nil {
		return nil, err
	}
	if m.Kernels, err = d.kernels(); err != nil {
		return nil, err
	}
	m.declarations, m.Imports, m.Stateful = d, d.imports, d.stateful
	m.Constants, m.sites, err = d.constants()
	return m, err
}

func decode(data []byte) ([]uint32, error) {
	switch {
	case len(data) > MaxSize:
		return nil, fmt.Errorf("%d bytes is over the limit of %d", len(data), MaxSize)
	case len(data) >= 4 && binary.LittleEndian.Uint32(data) == bits.ReverseBytes32(magic):
		return nil, errors.New("the module is big-endian")
	case len(data) >= 4 && binary.LittleEndian.Uint32(data) != magic:
		return nil, fmt.Errorf("it starts with %q instead of the magic number", data[:4])
	case len(data) < 4*headerWords || len(data)%4 != 0:
		return nil, fmt.Errorf("truncated after %d bytes", len(data))
	}
	words := make([]uint32, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, words)
	return words, err
}

func encode(words []uint32) []byte {
	data := make([]byte, 0, 4*len(words))
	for _, w := range words {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}
