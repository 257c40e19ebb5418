package native

import (
	"bytes"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
)

// These types mirror include/sycl_jit_abi.h.

const formatSPIRV = 2

type array[T any] struct {
	data   *T
	length uintptr
}

type file struct{ path, contents *byte }

//nolint:unused // the fields are there for the layout
type property struct {
	name     *byte
	isNumber bool
	number   uint32
	bytes    array[byte]
}

type propertySet struct {
	name       *byte
	properties array[property]
}

//nolint:unused // the fields are there for the layout
type image struct {
	format      uint32
	addressBits uint64
	start       *byte
	size        uint64
	symbols     array[*byte]
	sets        array[propertySet]
}

type result struct {
	status      int32
	images      array[image]
	driverFlags *byte
	ir          array[byte]
	log         *byte
}

// take copies r and frees all that it points to.
func (l *library) take(r *result) Reply {
	reply := Reply{Failed: r.status != 0, Log: l.takeString(r.log), DriverFlags: l.takeString(r.driverFlags)}
	l.takeBytes(r.ir)
	takeEach(l, r.images, func(im image) {
		taken := Image{SPIRV: bytes.Clone(unsafe.Slice(im.start, im.size)), Properties: map[string]map[string][]byte{}}
		_, _ = l.destroyBinary.Call(uintptr(unsafe.Pointer(im.start))) // fails only once the library is closed
		takeEach(l, im.symbols, func(symbol *byte) { taken.Symbols = append(taken.Symbols, l.takeString(symbol)) })
		takeEach(l, im.sets, func(set propertySet) {
			values := map[string][]byte{}
			takeEach(l, set.properties, func(p property) {
				value := l.takeBytes(p.bytes)
				values[l.takeString(p.name)] = value[min(8, len(value)):]
			})
			taken.Properties[l.takeString(set.name)] = values
		})
		reply.Images = append(reply.Images, taken)
	})
	return reply
}

func (l *library) takeString(p *byte) string {
	defer l.release(unsafe.Pointer(p))
	return cgo.GoString(p)
}

func (l *library) takeBytes(a array[byte]) []byte {
	defer l.release(unsafe.Pointer(a.data))
	return bytes.Clone(unsafe.Slice(a.data, a.length))
}

// takeEach visits and frees an array that new[] made, whose memory starts with its length.
func takeEach[T any](l *library, a array[T], take func(T)) {
	if a.data == nil {
		return
	}
	for _, element := range unsafe.Slice(a.data, a.length) {
		take(element)
	}
	l.release(unsafe.Add(unsafe.Pointer(a.data), -8))
}

func (l *library) release(p unsafe.Pointer) {
	_, _ = l.free.Call(uintptr(p)) // fails only once the library is closed
}
