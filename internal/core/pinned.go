package core

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
)

// visible holds the allocations that the host can reach, in the order of their addresses. A transfer whose slice
// lies in one needs no staging, and must keep it from being freed. Level Zero takes none of another context.
var visible struct {
	sync.RWMutex
	all []*allocation
}

func addressOf(bytes []byte) uintptr { return reflect.ValueOf(&bytes[0]).Pointer() }

// searchVisible returns the index of the first allocation that ends after an address.
func searchVisible(address uintptr) int {
	i, _ := slices.BinarySearchFunc(visible.all, address, func(m *allocation, address uintptr) int {
		return cmp.Compare(addressOf(m.native.Bytes())+uintptr(m.length-1), address)
	})
	return i
}

func (m *allocation) publish() {
	visible.Lock()
	defer visible.Unlock()
	visible.all = slices.Insert(visible.all, searchVisible(addressOf(m.native.Bytes())), m)
}

func (m *allocation) withdraw() {
	visible.Lock()
	defer visible.Unlock()
	i := searchVisible(addressOf(m.native.Bytes()))
	visible.all = slices.Delete(visible.all, i, i+1)
}

// ownerOf returns a reference to the allocation that a slice lies in, or nil for Go memory.
func ownerOf(bytes []byte) *allocation {
	visible.RLock()
	defer visible.RUnlock()
	if len(visible.all) == 0 || len(bytes) == 0 {
		return nil
	}
	address := addressOf(bytes)
	if i := searchVisible(address); i < len(visible.all) {
		if m := visible.all[i]; addressOf(m.native.Bytes()) <= address && m.TryRetain() {
			return m
		}
	}
	return nil
}
