package core

import "encoding/binary"

// hasVariables reports whether a SPIR-V module, whose structure has been checked, has global variables that its
// kernels can write to.
func hasVariables(module []byte) bool {
	const (
		headerWords                           = 5
		opVariable                            = 59
		opDecorate, opGroupDecorate           = 71, 74
		decorationBuiltIn, decorationConstant = 11, 22
		crossWorkgroup                        = 5
	)
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(module[4*i:]) }
	readOnly := map[uint32]bool{}
	for at := headerWords; 4*at < len(module); at += int(word(at) >> 16) {
		switch uint16(word(at)) {
		case opDecorate:
			if decoration := word(at + 2); decoration == decorationBuiltIn || decoration == decorationConstant {
				readOnly[word(at+1)] = true
			}
		case opGroupDecorate:
			for i := 2; i < int(word(at)>>16) && readOnly[word(at+1)]; i++ {
				readOnly[word(at+i)] = true
			}
		case opVariable:
			if word(at+3) == crossWorkgroup && !readOnly[word(at+2)] {
				return true
			}
		}
	}
	return false
}
