package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
)

// FormatVersion is the version of the entries that this package reads and writes.
const FormatVersion = 1

const magic = "gosycl\x00\n"

var errDamaged = errors.New("the entry is damaged")

// header binds an entry to its key, so that a file under another's name is of no use.
func header(key Key) []byte {
	return append(appendNumber([]byte(magic), FormatVersion), key.sum[:]...)
}

func encode(key Key, entry Entry) []byte {
	s := entry.Files.snapshot()
	b := appendList(header(key), s.files, func(b []byte, f file) []byte {
		return append(appendSignature(appendField(b, f.path), f.signature), f.digest[:]...)
	})
	b = appendList(b, s.gaps, func(b []byte, g gap) []byte {
		return appendList(appendSignature(appendField(b, g.dir), g.signature), g.names, appendField)
	})
	b = appendList(b, entry.Parts, appendField)
	sum := sha256.Sum256(b)
	return append(b, sum[:]...)
}

func appendNumber(b []byte, n uint64) []byte { return binary.AppendUvarint(b, n) }

func appendField[T string | []byte](b []byte, field T) []byte {
	return append(appendNumber(b, uint64(len(field))), field...)
}

func appendSignature(b []byte, s signature) []byte {
	return appendNumber(appendNumber(appendNumber(appendNumber(b, s.size), s.modified), s.changed), s.inode)
}

func appendList[T any](b []byte, list []T, appendItem func([]byte, T) []byte) []byte {
	b = appendNumber(b, uint64(len(list)))
	for _, item := range list {
		b = appendItem(b, item)
	}
	return b
}

func decode(key Key, data []byte) (Entry, error) {
	end := len(data) - sha256.Size
	if end < 0 || sha256.Sum256(data[:end]) != digest(data[end:]) {
		return Entry{}, errDamaged
	}
	body, ok := bytes.CutPrefix(data[:end], header(key))
	d := &decoder{rest: body, failed: !ok}
	s := new(snapshot)
	s.files = decodeList(d, func() file {
		f := file{path: d.text(), signature: d.signature()}
		copy(f.digest[:], d.take(sha256.Size))
		return f
	})
	s.gaps = decodeList(d, func() gap {
		return gap{dir: d.text(), signature: d.signature(), names: decodeList(d, d.text)}
	})
	parts := decodeList(d, d.field)
	if d.failed || len(d.rest) != 0 {
		return Entry{}, errDamaged
	}
	return Entry{Parts: parts, Files: newFiles(s)}, nil
}

type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.failed = true
		return nil
	}
	b := d.rest[:n:n]
	d.rest = d.rest[n:]
	return b
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.failed = true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) field() []byte { return d.take(d.number()) }

func (d *decoder) text() string { return string(d.field()) }

func (d *decoder) signature() signature {
	return signature{size: d.number(), modified: d.number(), changed: d.number(), inode: d.number()}
}

func decodeList[T any](d *decoder, item func() T) (list []T) {
	for n := d.number(); n > 0 && !d.failed; n-- {
		list = append(list, item())
	}
	return list
}
