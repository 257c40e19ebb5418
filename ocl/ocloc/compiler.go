package ocloc

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/spirv"
)

var (
	// ErrUnavailable reports that ocloc is not installed or does not load.
	ErrUnavailable = cgo.ErrUnavailable
	// ErrUnknownDevice reports a device that the installed ocloc cannot compile for.
	ErrUnknownDevice = errors.New("unknown device")
	// ErrCrashed reports that the compiler ended its process. The next call starts a new one.
	ErrCrashed = worker.ErrCrashed
	// ErrTimeout reports a call that ran past the time in [Limits].
	ErrTimeout = worker.ErrTimeout
	// ErrOutOfMemory reports a call that grew past the memory in [Limits].
	ErrOutOfMemory = worker.ErrOutOfMemory
	// ErrClosed reports the use of a Compiler after Close.
	ErrClosed = own.ErrClosed
)

// BuildError reports a program that the compiler rejected. Its field Log has all the diagnostics.
type BuildError = buildlog.Error

// Limits bound a Compiler's processes: Workers, Time, Memory, IdleTime and IdleMemory. The zero value
// gives up to 4 processes, each with 5 minutes and 4 GiB for a call, which end after 30 idle seconds.
type Limits = worker.Limits

// Compiler runs ocloc in child processes, which it starts as they are needed. It is safe for concurrent use.
type Compiler struct {
	pool   *worker.Pool[invocation, outcome]
	shared bool
}

// New returns a compiler with processes of its own.
func New(limits Limits) *Compiler { return &Compiler{pool: job.NewPool(limits)} }

var shared = sync.OnceValue(func() *Compiler { return &Compiler{pool: job.NewPool(Limits{}), shared: true} })

// Default returns the compiler that the whole program shares. It need not be closed.
func Default() *Compiler { return shared() }

// Unload ends the compiler's processes, which gives all their memory back: idle ones now, and busy ones
// when they finish. The compiler stays usable.
func (c *Compiler) Unload() { c.pool.Unload() }

// Close ends the compiler's processes. Running and later calls fail with [ErrClosed]. The [Default]
// compiler has other users, so closing it only unloads it.
func (c *Compiler) Close() error {
	if c.shared {
		c.Unload()
		return nil
	}
	return c.pool.Close()
}

// Result is what a compile made.
type Result struct {
	// Code is the SPIR-V module or the native binary.
	Code []byte
	// Log holds the warnings, and is empty if there are none.
	Log string
}

// Target says what native code to make.
type Target struct {
	// Devices are names such as "dg2" or "pvc", IP versions such as "12.60.7", or one PCI ID such as
	// "0x9a49". For several, the binary is an archive from which the driver picks.
	Devices []string
	// Flags are options for the code generator, such as "-ze-opt-large-register-file".
	Flags []string
}

// SPIRV compiles source to a module that keeps the names and types of its kernels' arguments. The device
// decides which extensions the source sees. With "", it sees those of a GPU with double and half precision.
// A source without kernels gives a module for [Compiler.Link].
func (c *Compiler) SPIRV(ctx context.Context, source Source, device string) (*Result, error) {
	in, err := source.invocation()
	if err != nil {
		return nil, err
	}
	in.Args = append(in.Args, "-spv_only")
	if device != "" {
		return c.compile(ctx, in, []string{device}, ".spv")
	}
	// Without any device, ocloc 22.43 has neither double nor half, and fails on -cl-std=CL3.0, as it does
	// for pvc. Later releases have dropped skl.
	result, err := c.compile(ctx, in, []string{"skl"}, ".spv")
	if errors.Is(err, ErrUnknownDevice) {
		return c.compile(ctx, in, []string{"pvc"}, ".spv")
	}
	return result, err
}

// Native compiles source to a binary for Intel's OpenCL and Level Zero drivers. The source sees each
// device's own extensions.
func (c *Compiler) Native(ctx context.Context, source Source, target Target) (*Result, error) {
	source.Flags = slices.Concat(source.Flags, target.Flags)
	in, err := source.invocation()
	if err != nil {
		return nil, err
	}
	return c.native(ctx, in, target.Devices)
}

// NativeFromSPIRV compiles a module to a binary. A module that is truncated or whose structure is broken
// gives an error that matches [spirv.ErrInvalid].
func (c *Compiler) NativeFromSPIRV(ctx context.Context, module []byte, target Target) (*Result, error) {
	parsed, err := spirv.Parse(module) // ocloc compiles most truncated modules without a word
	if err != nil {
		return nil, err
	}
	return c.nativeFromIR(ctx, "-spirv_input", parsed.LoadBuiltInsWhole(), target)
}

// Link links SPIR-V modules into one binary. ocloc cannot link to SPIR-V, so the binary embeds none: the
// signatures of its kernels are those of the modules. A function that no module defines is left for the
// driver to report.
func (c *Compiler) Link(ctx context.Context, modules [][]byte, target Target) (*Result, error) {
	if len(modules) == 0 {
		return nil, errors.New("there is no module to link")
	}
	const linked = "linked"
	in := invocation{Args: []string{"link", "-out", linked, "-out_format", "LLVM_BC"}}
	for i, module := range modules {
		parsed, err := spirv.ParseLibrary(module)
		if err != nil {
			return nil, fmt.Errorf("module %d: %w", i, err)
		}
		name := input + strconv.Itoa(i)
		in.Args = append(in.Args, "-file", name)
		in.Sources = append(in.Sources, file{name, parsed.LoadBuiltInsWhole()})
	}
	bitcode, err := c.build(ctx, in, linked)
	if err != nil {
		return nil, err
	}
	result, err := c.nativeFromIR(ctx, "-llvm_input", bitcode.Code, target)
	if err == nil {
		result.Log = bitcode.Log + result.Log
	}
	return result, err
}

func (c *Compiler) nativeFromIR(ctx context.Context, format string, code []byte, target Target) (*Result, error) {
	flags, err := parseFlags(target.Flags)
	if err != nil {
		return nil, err
	}
	in := invocation{Args: []string{"compile", "-file", input, format}, Sources: []file{{input, code}}}
	if len(flags.others) > 0 {
		in.Args = append(in.Args, "-options", strings.Join(flags.others, " "))
	}
	return c.native(ctx, in, target.Devices)
}

func (c *Compiler) native(ctx context.Context, in invocation, devices []string) (*Result, error) {
	if len(devices) == 0 {
		return nil, errors.New("a native binary needs at least one device")
	}
	var names []string
	for _, name := range devices {
		// ocloc 22.43 takes dg2 for one of its three chips, and refuses it in a list.
		if name = strings.ToLower(name); name == "dg2" {
			name = "xe-hpg"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return c.compile(ctx, in, names, ".bin", ".ar")
}

var deviceName = regexp.MustCompile(`^[\w:][\w.:-]*$`)

func checkDevices(devices ...string) error {
	for _, name := range devices {
		if !deviceName.MatchString(name) {
			return fmt.Errorf("ocloc: %w %q", ErrUnknownDevice, name)
		}
	}
	return nil
}

func (c *Compiler) compile(ctx context.Context, in invocation, devices []string, suffixes ...string) (*Result, error) {
	if err := checkDevices(devices...); err != nil {
		return nil, err
	}
	list := strings.Join(devices, ",")
	in.Args = slices.Concat(in.Args, []string{"-device", list})
	result, err := c.build(ctx, in, suffixes...)
	if errors.Is(err, ErrUnknownDevice) {
		err = fmt.Errorf("ocloc: %w in %q", err, list)
		if known, _ := c.Devices(ctx); len(known) > 0 {
			err = fmt.Errorf("%w; the installed release knows %s", err, strings.Join(known, ", "))
		}
	}
	return result, err
}

// build runs ocloc and returns the output that has one of the suffixes.
func (c *Compiler) build(ctx context.Context, in invocation, suffixes ...string) (*Result, error) {
	out, err := c.pool.Do(ctx, in)
	if err == nil {
		err = out.err()
	}
	if err != nil {
		return nil, err
	}
	code, _ := out.file(suffixes...)
	if len(code) == 0 {
		return nil, &BuildError{Compiler: "ocloc", Log: out.log(), Err: fmt.Errorf("no %s file came of it; a flag or a device that stands for several can cause that", suffixes[0])}
	}
	return &Result{Code: code, Log: out.log()}, nil
}
