package cgo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/own"
)

var (
	// ErrUnavailable reports a library that is not installed or does not load.
	ErrUnavailable = errors.New("unavailable")
	// ErrClosed reports a call into a library that has been closed.
	ErrClosed = own.ErrClosed
)

// System stands for the dynamic linker's own search, as one of a Spec's Dirs.
const System = ""

// Spec says where a library is looked for.
type Spec struct {
	// Sonames are the file names that it may have, best first. The versioned soname is enough: the
	// unversioned link of a development package is not needed.
	Sonames []string
	// Dirs are absolute folders or System, in the order of search. None means System.
	Dirs []string
	// Hint tells the user how to install the library.
	Hint string
	// Resident marks a library that cannot be unloaded safely. It is mapped once and stays.
	Resident bool
}

// Symbol asks Open to bind the function Name to Func.
type Symbol struct {
	Name string
	Func *Func
	// Optional functions may be missing; see [Func.Available].
	Optional bool
}

// Library is one reference to a loaded library. Every Open makes a reference of its own, and the library
// is unloaded when the last has been closed.
type Library struct {
	handle   *own.Handle
	native   uintptr
	path     string
	unloaded chan struct{}
	kept     atomic.Bool
}

// NotFoundError lists the places where a library was looked for. It matches ErrUnavailable.
type NotFoundError struct {
	Spec Spec
	// Tried holds each place, with the reason why it did not serve.
	Tried []string
}

func (e *NotFoundError) Error() string {
	text := fmt.Sprintf("%s is unavailable; tried:\n\t%s", strings.Join(e.Spec.Sonames, " or "), strings.Join(e.Tried, "\n\t"))
	if e.Spec.Hint != "" {
		text += "\n" + e.Spec.Hint
	}
	return text
}

// Unwrap returns ErrUnavailable.
func (e *NotFoundError) Unwrap() error { return ErrUnavailable }

// Open loads the first library that spec finds, and binds symbols. If a required one is missing, the
// library is unloaded again and no Func is changed.
func Open(spec Spec, symbols ...Symbol) (*Library, error) {
	preloadCXX()
	native, path, err := spec.load()
	if err != nil {
		return nil, err
	}
	unloaded := make(chan struct{})
	object := new(own.Object)
	object.Init(own.Library, nil, func() error {
		defer close(unloaded)
		return dlclose(native)
	})
	lib := &Library{handle: own.NewHandle(object), native: native, path: path, unloaded: unloaded}
	if err := lib.Bind(symbols...); err != nil {
		return nil, errors.Join(err, lib.Close())
	}
	if spec.Resident {
		object.Uncount()
	}
	return lib, nil
}

func (s Spec) load() (native uintptr, path string, err error) {
	dirs := s.Dirs
	if len(dirs) == 0 {
		dirs = []string{System}
	}
	missing := &NotFoundError{Spec: s}
	for _, dir := range dirs {
		for _, soname := range s.Sonames {
			path := filepath.Join(dir, soname)
			if native, err = s.loadFile(path); err == nil {
				return native, loadedPath(native), nil
			}
			if dir == System && !filepath.IsAbs(path) {
				path += " in the system's library paths"
			}
			missing.Tried = append(missing.Tried, fmt.Sprintf("%s: %v", path, err))
		}
	}
	return 0, "", missing
}

func (s Spec) loadFile(path string) (native uintptr, err error) {
	if filepath.IsAbs(path) {
		if _, err := os.Stat(path); err != nil {
			return 0, errors.Unwrap(err)
		}
	} else if filepath.Base(path) != path {
		return 0, errors.New("a relative path would load code from the working directory")
	}
	GuardSignals(func() { native, err = dlopen(path, s.Resident) })
	return native, err
}

// Bind binds more functions of an open library: all of them, or none if a required one is missing.
func (l *Library) Bind(symbols ...Symbol) error {
	if err := l.handle.Acquire(); err != nil {
		return fmt.Errorf("%s: %w", l.path, err)
	}
	defer l.handle.Done()
	addresses := make([]uintptr, len(symbols))
	for i, s := range symbols {
		if addresses[i] = dlsym(l.native, s.Name); addresses[i] == 0 && !s.Optional {
			return fmt.Errorf("%s is %w: it lacks the function %s", l.path, ErrUnavailable, s.Name)
		}
	}
	for i, s := range symbols {
		*s.Func = l.FuncAt(s.Name, addresses[i])
	}
	return nil
}

// FuncAt returns the function at an address that the library handed out, as for an extension. Address 0
// gives a function that is not available.
func (l *Library) FuncAt(name string, address uintptr) Func {
	return Func{library: l, name: name, address: address}
}

// Path returns the file that was loaded, with links unresolved.
func (l *Library) Path() string { return l.path }

// Keep makes Close do nothing from now on, for a Resident library that serves until the process ends. Calls then
// need not be counted, which is what they spend on sharing a cache line between threads. It must not race with Close.
func (l *Library) Keep() {
	l.kept.Store(l.handle.Keep())
}

// Close waits for the calls in flight and drops the reference. Later calls into the library through it
// return ErrClosed. Close is idempotent.
func (l *Library) Close() error {
	if l.kept.Load() {
		return nil
	}
	err := l.handle.Close()
	<-l.unloaded
	return err
}
