package plan

import (
	"math/bits"
	"sort"
)

// span is the positions from lo to hi-1.
type span struct{ lo, hi int32 }

// spans is a set of positions. Its spans ascend and do not touch.
type spans []span

func (s spans) has(p int32) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].hi > p })
	return i < len(s) && s[i].lo <= p
}

// union writes a ∪ b over out.
func union(out, a, b spans) spans {
	out = out[:0]
	for len(a)+len(b) > 0 {
		if len(a) == 0 || (len(b) > 0 && b[0].lo < a[0].lo) {
			a, b = b, a
		}
		if last := len(out) - 1; last >= 0 && a[0].lo <= out[last].hi {
			out[last].hi = max(out[last].hi, a[0].hi)
		} else {
			out = append(out, a[0])
		}
		a = a[1:]
	}
	return out
}

// intersection writes a ∩ b over out.
func intersection(out, a, b spans) spans {
	out = out[:0]
	for len(a) > 0 && len(b) > 0 {
		if b[0].hi < a[0].hi {
			a, b = b, a
		}
		if lo := max(a[0].lo, b[0].lo); lo < a[0].hi {
			out = append(out, span{lo, a[0].hi})
		}
		a = a[1:]
	}
	return out
}

// trim drops spans, in place, until at most limit are left. It keeps the first and then the longest, judged
// to a power of two.
func (s spans) trim(limit int) spans {
	if len(s) <= limit {
		return s
	}
	class := func(x span) int { return bits.Len32(uint32(x.hi - x.lo)) }
	var count [33]int
	for _, x := range s[1:] {
		count[class(x)]++
	}
	least, room := len(count)-1, limit-1
	for ; count[least] <= room; least-- {
		room -= count[least]
	}
	out := s[:1]
	for _, x := range s[1:] {
		if c := class(x); c > least {
			out = append(out, x)
		} else if c == least && room > 0 {
			out = append(out, x)
			room--
		}
	}
	return out
}

// spanStore keeps many small sets in few heap objects.
type spanStore struct{ chunk spans }

func (st *spanStore) keep(s spans) spans {
	if len(s) > cap(st.chunk)-len(st.chunk) {
		st.chunk = make(spans, 0, max(len(s), min(2*cap(st.chunk)+16, 1<<14)))
	}
	start := len(st.chunk)
	st.chunk = append(st.chunk, s...)
	return st.chunk[start:]
}
