package team

import (
	"sync"
	"time"
)

type copying struct {
	dst, src []byte
	piece    int
}

var idleCopies = sync.Pool{New: func() any { return new(copying) }}

func (c *copying) Do(task, _ int) {
	at := task * c.piece
	copy(c.dst[at:min(at+c.piece, len(c.dst))], c.src[at:])
}

// Copy copies between slices of one length, in pieces of some bytes, with up to so many members.
func Copy(dst, src []byte, piece, members int) {
	pieces := (len(dst) + piece - 1) / piece
	if pieces <= 1 {
		copy(dst, src)
		return
	}
	// That is about what a core manages when the other side of the memory is a device.
	const bytesPerNanosecond = 10
	crew := Gather(min(pieces, members), time.Duration(len(dst)/bytesPerNanosecond))
	defer crew.Leave()
	c := idleCopies.Get().(*copying)
	*c = copying{dst, src, piece}
	crew.Run(c, pieces)
	*c = copying{}
	idleCopies.Put(c)
}
