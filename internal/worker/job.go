package worker

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"reflect"
	"runtime/debug"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/buildlog"
)

const (
	// marker, followed by a job's name, is a worker's only argument. Unlike a variable of the environment,
	// it does not reach the processes that the worker starts.
	marker = "gosycl-worker:"
	// protocol changes with the meaning of the messages. A change of their fields is noticed without it.
	protocol = 1
)

// Job is a kind of work, with requests of type Q and replies of type R.
type Job[Q, R any] struct {
	name string
	// greeting is the first line that a worker sends.
	greeting string
}

// Register declares a job. Call it while the package is initialised, as in
//
//	var job = worker.Register("ocloc", handle)
//
// In that job's worker it never returns, so the package's init functions have not run when handle does.
//
// Requests and replies travel as gob. Calls of handle come one at a time, all on the main thread, and one
// may be repeated in a new worker after a crash. A thread that C created cannot call back into Go. An error
// arrives as its text, except that a [*buildlog.Error] keeps its type, and [cgo.ErrUnavailable] and
// [errors.ErrUnsupported] still match. After any but a build error, the worker is replaced.
func Register[Q, R any](name string, handle func(Q) (R, error)) *Job[Q, R] {
	shape := fnv.New64a()
	describe(shape, reflect.TypeFor[request[Q]](), map[reflect.Type]bool{})
	describe(shape, reflect.TypeFor[reply[R]](), map[reflect.Type]bool{})
	job := &Job[Q, R]{name: name, greeting: fmt.Sprintf("%s%s %d %016x\n", marker, name, protocol, shape.Sum64())}
	if len(os.Args) == 2 && os.Args[1] == marker+name {
		job.serve(handle)
	}
	if bytes.Contains(debug.Stack(), []byte("\nplugin.open(")) {
		inPlugin.Store(true)
	}
	return job
}

// describe writes the shape of t. Gob drops the fields that one side lacks without a word, so a worker
// from another release has to be told apart by this.
func describe(w io.Writer, t reflect.Type, seen map[reflect.Type]bool) {
	fmt.Fprint(w, t.Kind(), "(")
	if !seen[t] {
		seen[t] = true
		switch t.Kind() {
		case reflect.Struct:
			for field := range t.Fields() {
				fmt.Fprint(w, field.Name, " ")
				describe(w, field.Type, seen)
			}
		case reflect.Map:
			describe(w, t.Key(), seen)
			fallthrough
		case reflect.Pointer, reflect.Slice, reflect.Array:
			describe(w, t.Elem(), seen)
		}
	}
	fmt.Fprint(w, ")")
}

type request[Q any] struct{ Value Q }

type reply[R any] struct {
	Value   R
	Failure *failure
}

// failure is a handler's error in transit.
type failure struct {
	Text                     string
	Unavailable, Unsupported bool
	// Build marks a build error, whose status is in Text.
	Build         bool
	Compiler, Log string
}

func newFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Unavailable: errors.Is(err, cgo.ErrUnavailable), Unsupported: errors.Is(err, errors.ErrUnsupported)}
	if build, ok := errors.AsType[*buildlog.Error](err); ok {
		f.Build, f.Compiler, f.Log, err = true, build.Compiler, build.Log, build.Err
	}
	if err != nil {
		f.Text = err.Error()
	}
	return f
}

func (f *failure) err() error {
	switch {
	case f == nil:
		return nil
	case !f.Build:
		return f
	case f.Text == "":
		return &buildlog.Error{Compiler: f.Compiler, Log: f.Log}
	}
	return &buildlog.Error{Compiler: f.Compiler, Log: f.Log, Err: f}
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(target error) bool {
	return f.Unavailable && target == cgo.ErrUnavailable || f.Unsupported && target == errors.ErrUnsupported
}
