package sycljit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/sycljit/internal/native"
)

var (
	// ErrUnavailable reports that no libsycl-jit of a known release is installed.
	ErrUnavailable = cgo.ErrUnavailable
	// ErrClosed reports the use of a Compiler after Close.
	ErrClosed = cgo.ErrClosed
	// ErrCrashed reports a source that ended the compiler's process.
	ErrCrashed = worker.ErrCrashed
	// ErrTimeout reports a compile that ran past the Time of its Limits.
	ErrTimeout = worker.ErrTimeout
	// ErrOutOfMemory reports a compile that grew past the Memory of its Limits.
	ErrOutOfMemory = worker.ErrOutOfMemory
)

// BuildError reports a source that the compiler rejected. It holds the whole Log, and prints its first errors.
type BuildError = buildlog.Error

// Limits bound the worker processes: Workers at once, the Time and Memory of a compile, and the IdleTime and
// IdleMemory past which a worker ends. The zero value gives the defaults.
type Limits = worker.Limits

// Program is a compiled source.
type Program struct {
	// SPIRV is the module.
	SPIRV []byte
	// Kernels are what spirv.Parse reads from it.
	Kernels []abi.Kernel
	// Log holds the compiler's warnings.
	Log string
	// DriverFlags are the flags that were meant for the driver's own compiler, as with -Xs. The module does not
	// hold them.
	DriverFlags string
	// Includes is nil if the compiler did not tell, in which case the program cannot be cached safely.
	Includes *Includes
}

// Compiler compiles in worker processes, which it starts when they are needed. It is safe for concurrent use.
type Compiler struct {
	pool *worker.Pool[native.Request, native.Reply]
	// lastID is that of the installation that the workers have loaded.
	lastID atomic.Value
}

// New returns a compiler. It holds nothing until it compiles, nor once its workers have idled.
func New(limits Limits) *Compiler { return &Compiler{pool: native.Job.NewPool(limits)} }

// Unload ends the workers, which gives their memory back: idle ones now, and busy ones when they finish.
// The compiler stays usable.
func (c *Compiler) Unload() { c.pool.Unload() }

// Close stops the compiles that are running and ends the workers. It is idempotent.
func (c *Compiler) Close() error { return c.pool.Close() }

// Compile compiles a source with the installation that [Find] returns. A source that does not compile gives a
// [*BuildError]. Cancelling ctx stops the compiler. After any error the next compile starts afresh.
func (c *Compiler) Compile(ctx context.Context, src Source) (*Program, error) {
	q, err := src.request()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", compilerName, err)
	}
	in, err := Find()
	if err != nil {
		return nil, err
	}
	if last := c.lastID.Swap(in.ID); last != nil && last != in.ID {
		c.pool.Unload()
	}
	q.Library = in.Path
	withLibraries := q
	withLibraries.Flags = slices.Concat(in.linkFlags(), q.Flags)

	// Loading Intel's device libraries takes 80 ms, and few sources need them. One that does without showing it
	// is compiled twice.
	if likelyNeedsLibraries.MatchString(src.Text) {
		q = withLibraries
	}
	p, err := c.compile(ctx, src, q)
	if errors.Is(err, errUndefined) && len(q.Flags) < len(withLibraries.Flags) {
		p, err = c.compile(ctx, src, withLibraries)
	}
	return p, err
}

func (c *Compiler) compile(ctx context.Context, src Source, q native.Request) (*Program, error) {
	reply, err := c.pool.Do(ctx, q)
	if err != nil {
		return nil, err
	}
	log := cleanLog(reply.Log, src.name())
	if reply.Failed {
		return nil, &BuildError{Compiler: compilerName, Log: log}
	}
	p := &Program{Log: log, DriverFlags: reply.DriverFlags, Includes: readIncludes(reply.Dependencies, reply.Verbose)}
	if p.SPIRV, p.Kernels, err = finish(reply); err != nil {
		failure := &BuildError{Compiler: compilerName, Log: fmt.Sprintf("%s%s: error: %v\n", log, src.name(), err)}
		if errors.Is(err, errUndefined) {
			failure.Err = errUndefined
		}
		return nil, failure
	}
	return p, nil
}

var likelyNeedsLibraries = regexp.MustCompile(`complex|bfloat16|intel(::|/)math`)
