package plan

import "math/rand/v2"

// line records which block last owned each byte, and whether the byte is on offer. Bytes are only ever taken
// from the start of a free run, so what a block still owns is one piece. The pieces form a treap by offset.
type line struct {
	pieces []piece // block i has piece i+1; piece 0 is the empty tree
	root   int32
	arena  int64
	random *rand.PCG
}

type piece struct {
	offset, size int64 // size is 0 once other blocks have taken it all
	free         bool
	opens        bool // it starts an arena, so no run reaches it from the left
	priority     uint32
	left, right  int32
	runs         runs // of the subtree
}

// runs describes the free runs of neighbouring pieces.
type runs struct {
	head, tail, longest int64
	broken              bool // the pieces are not all one run
}

func (a runs) then(b runs) runs {
	out := runs{a.head, b.tail, max(a.longest, b.longest, a.tail+b.head), a.broken || b.broken}
	if !a.broken {
		out.head += b.head
	}
	if !b.broken {
		out.tail += a.tail
	}
	return out
}

func (p *piece) own() runs {
	switch {
	case !p.free:
		return runs{broken: true}
	case p.opens:
		return runs{0, p.size, p.size, true}
	}
	return runs{p.size, p.size, p.size, false}
}

func newLine(blocks int, arena int64) *line {
	return &line{pieces: make([]piece, blocks+1), arena: arena, random: rand.NewPCG(1, 1)}
}

// find returns the offset of the lowest free run of at least size bytes.
func (l *line) find(size int64) (offset int64, ok bool) {
	if l.pieces[l.root].runs.longest < size {
		return 0, false
	}
	var passed runs
	for p := &l.pieces[l.root]; ; {
		left := passed.then(l.pieces[p.left].runs)
		if left.longest >= size {
			p = &l.pieces[p.left]
			continue
		}
		if passed = left.then(p.own()); passed.tail >= size {
			return p.offset + p.size - passed.tail, true
		}
		p = &l.pieces[p.right]
	}
}

func (l *line) freeAtTop() int64 { return l.pieces[l.root].runs.tail }

// toggle puts what a block still owns on offer, or takes it off again.
func (l *line) toggle(block int32) {
	if p := &l.pieces[block+1]; p.size > 0 {
		p.free = !p.free
		l.refresh(l.root, p.offset)
	}
}

// take gives a block the bytes from offset on, where a free run starts or the line ends.
func (l *line) take(block int32, offset, size int64) {
	below, rest := l.split(l.root, offset)
	taken, above := l.split(rest, offset+size)
	l.pieces[block+1] = piece{offset: offset, size: size, opens: offset%l.arena == 0, priority: uint32(l.random.Uint64())}
	middle := l.merge(l.update(block+1), l.cut(taken, offset+size))
	l.root = l.merge(l.merge(below, middle), above)
}

// cut empties the pieces of tree t up to end, and returns the one that reaches further, if any.
func (l *line) cut(t int32, end int64) int32 {
	if t == 0 {
		return 0
	}
	p := &l.pieces[t]
	l.cut(p.left, end)
	rest := l.cut(p.right, end)
	*p = piece{offset: end, size: max(0, p.offset+p.size-end), free: true, priority: p.priority}
	if p.size > 0 {
		return l.update(t)
	}
	return rest
}

func (l *line) update(t int32) int32 {
	p := &l.pieces[t]
	p.runs = l.pieces[p.left].runs.then(p.own()).then(l.pieces[p.right].runs)
	return t
}

// refresh updates the path from t to the piece at offset.
func (l *line) refresh(t int32, offset int64) {
	if p := &l.pieces[t]; offset < p.offset {
		l.refresh(p.left, offset)
	} else if offset > p.offset {
		l.refresh(p.right, offset)
	}
	l.update(t)
}

// split parts tree t into the pieces that start below offset and the others.
func (l *line) split(t int32, offset int64) (below, rest int32) {
	if t == 0 {
		return 0, 0
	}
	p := &l.pieces[t]
	if p.offset < offset {
		p.right, rest = l.split(p.right, offset)
		return l.update(t), rest
	}
	below, p.left = l.split(p.left, offset)
	return below, l.update(t)
}

func (l *line) merge(low, high int32) int32 {
	if low == 0 || high == 0 {
		return low + high
	}
	a, b := &l.pieces[low], &l.pieces[high]
	if a.priority > b.priority {
		a.right = l.merge(a.right, high)
		return l.update(low)
	}
	b.left = l.merge(low, b.left)
	return l.update(high)
}
