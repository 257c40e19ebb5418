package own

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Origin says where a handle was made.
type Origin struct {
	Kind string
	// Stack is for runtime.CallersFrames.
	Stack []uintptr
}

// watching holds the origins of the open handles that were made during a Watch, by serial number.
var watching struct {
	watchers atomic.Int32
	sync.Mutex
	serial  uint32
	origins map[uint32]Origin
}

// Watch notes the origin of each handle that is made until stop is called, which must happen once. Stop returns
// those that their owners have not closed, oldest first, even if the garbage collector has.
func Watch() (stop func() []Origin) {
	watching.Lock()
	defer watching.Unlock()
	if watching.watchers.Add(1) == 1 {
		watching.origins = map[uint32]Origin{}
	}
	before := watching.serial
	return func() (open []Origin) {
		watching.Lock()
		defer watching.Unlock()
		for _, serial := range slices.Sorted(maps.Keys(watching.origins)) {
			if serial > before {
				open = append(open, watching.origins[serial])
			}
		}
		if watching.watchers.Add(-1) == 0 {
			watching.origins = nil
		}
		return open
	}
}

// noteOrigin returns the serial number of a new handle of o, or 0 if it is not watched.
func noteOrigin(o *Object) uint32 {
	if watching.watchers.Load() == 0 {
		return 0
	}
	for o != nil && o.kind == uncounted {
		o = o.parent
	}
	// What holds no native object needs no Close, and drivers stay loaded for good.
	if o == nil || o.kind == Library {
		return 0
	}
	kind := o.kind
	if kind == View {
		kind = Buffer // as users know it
	}
	stack := make([]uintptr, 64)
	stack = stack[:runtime.Callers(1, stack)]

	watching.Lock()
	defer watching.Unlock()
	if watching.origins == nil {
		return 0
	}
	watching.serial++
	watching.origins[watching.serial] = Origin{kindNames[kind], stack}
	return watching.serial
}

func dropOrigin(serial uint32) {
	if serial != 0 {
		watching.Lock()
		defer watching.Unlock()
		delete(watching.origins, serial)
	}
}
