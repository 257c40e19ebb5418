package spirv

import "iter"

// instruction is the words of one instruction. The first holds its length and opcode.
type instruction []uint32

func (in instruction) opcode() uint16 { return uint16(in[0]) }

func firstWord(opcode uint16, length int) uint32 { return uint32(length)<<16 | uint32(opcode) }

func instructionAt(words []uint32, at int) instruction { return words[at : at+int(words[at]>>16)] }

// instructions yields each instruction, with its place, of a module that has passed checkStructure.
func instructions(words []uint32) iter.Seq2[int, instruction] {
	return func(yield func(int, instruction) bool) {
		for at := headerWords; at < len(words); at += int(words[at] >> 16) {
			if !yield(at, instructionAt(words, at)) {
				return
			}
		}
	}
}

// text reads the string that words start with. It returns how many words that takes: 0 if it has no end.
func text(words []uint32) (s string, n int) {
	var b []byte
	for i, w := range words {
		for range 4 {
			if byte(w) == 0 {
				return string(b), i + 1
			}
			b = append(b, byte(w))
			w >>= 8
		}
	}
	return "", 0
}

func textWords(s string) []uint32 {
	words := make([]uint32, len(s)/4+1)
	for i := range len(s) {
		words[i/4] |= uint32(s[i]) << (i % 4 * 8)
	}
	return words
}
