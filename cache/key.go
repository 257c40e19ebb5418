package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
)

// Key names an entry on disk. It is a digest of fields, each with its type and length, so two keys are equal
// only if their fields are. A method returns the key with one more field, and leaves its receiver as it is.
type Key struct{ sum [sha256.Size]byte }

// NewKey starts a key. Kind says what the entry holds and in which layout, as in "spirv/1".
func NewKey(kind string) Key { return Key{}.Text(kind) }

// Text adds a string.
func (k Key) Text(s string) Key { return k.with('t', []byte(s)) }

// Bytes adds bytes.
func (k Key) Bytes(b []byte) Key { return k.with('b', b) }

// Uint adds a number.
func (k Key) Uint(n uint64) Key { return k.with('u', binary.LittleEndian.AppendUint64(nil, n)) }

// List adds strings whose order matters, such as flags.
func (k Key) List(list []string) Key {
	var b []byte
	for _, s := range list {
		b = appendField(b, s)
	}
	return k.with('l', b)
}

// Map adds named strings, such as headers held in memory.
func (k Key) Map(m map[string]string) Key {
	var b []byte
	for _, name := range slices.Sorted(maps.Keys(m)) {
		b = appendField(appendField(b, name), m[name])
	}
	return k.with('m', b)
}

// String returns the digest in hexadecimal.
func (k Key) String() string { return hex.EncodeToString(k.sum[:]) }

func (k Key) with(tag byte, field []byte) Key {
	h := sha256.New()
	h.Write(append(k.sum[:], tag))
	h.Write(field)
	h.Sum(k.sum[:0])
	return k
}
