package core

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// Kernel is a driver's kernel. It is freed once the queues have finished with it.
type Kernel struct {
	own.Object
	usage
	Signature abi.Kernel
	context   *Context
	native    backend.Kernel
	limits    backend.KernelLimits

	// mu is held from setting the arguments until the launch is queued. It is taken before a queue's.
	mu      sync.Mutex
	scratch []Arg
	// set is what the driver holds, so that an argument which has not changed costs no call.
	set []setArg
}

type setArg struct {
	valid bool
	// memory is compared only. It keeps its Go value from being reused, as the driver's handle may be.
	memory     backend.Memory
	localBytes int
	value      []byte
}

// MaxGroupSize returns the most work-items that a group of this kernel can have.
func (k *Kernel) MaxGroupSize() int { return k.limits.MaxGroupSize }

func (k *Kernel) errorf(format string, args ...any) error {
	return fmt.Errorf("kernel %s: %w", k.Signature.Name, fmt.Errorf(format, args...))
}

// Prepare checks a launch on the context and fills in c. c.Args has a place for each parameter, and the
// caller releases it whatever happens.
func (k *Kernel) Prepare(c *Command, on *Context, r *Range, values []any) (err error) {
	if on != k.context {
		return k.errorf("it %w", errForeign)
	}
	c.Op, c.Kernel = OpLaunch, k
	if c.Range, err = k.checkRange(r); err != nil {
		return err
	}
	return k.decode(c.Args, values)
}

// instance returns the same kernel with arguments of its own. The caller keeps it while queues use it.
func (k *Kernel) instance(cloner backend.Cloner) (*Kernel, error) {
	native, err := cloner.Clone()
	if err != nil {
		return nil, k.errorf("%w", err)
	}
	clone := &Kernel{Signature: k.Signature, context: k.context, native: native, set: make([]setArg, len(k.set))}
	clone.Init(own.Kernel, &k.Object, native.Close)
	return clone, nil
}

// issue hands a launch to the driver. k.mu is held.
func (k *Kernel) issue(q backend.Queue, c *Command, s backend.Sync) (backend.Event, error) {
	if err := k.setArgs(c.Args); err != nil {
		return nil, err
	}
	e, err := q.Launch(k.native, c.Range, s)
	if err != nil {
		return nil, k.errorf("%w", err)
	}
	return e, nil
}

func (k *Kernel) setArgs(args []Arg) error {
	for i := range args {
		if err := k.setArg(i, &args[i]); err != nil {
			k.set[i].valid = false
			return k.argumentError(i, err)
		}
	}
	return nil
}

func (k *Kernel) setArg(i int, arg *Arg) error {
	set := &k.set[i]
	valid := set.valid
	set.valid = true
	switch k.Signature.Params[i].Kind {
	case abi.Global:
		memory, err := arg.View.argument()
		if err != nil || valid && memory == set.memory {
			return err
		}
		set.memory = memory
		return k.native.SetMemory(i, memory)
	case abi.Local:
		if valid && arg.LocalBytes == set.localBytes {
			return nil
		}
		set.localBytes = arg.LocalBytes
		return k.native.SetLocal(i, arg.LocalBytes)
	}
	if valid && bytes.Equal(arg.Value, set.value) {
		return nil
	}
	set.value = append(set.value[:0], arg.Value...)
	return k.native.SetValue(i, set.value)
}
