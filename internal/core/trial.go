package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/worker"
)

// A trial builds a user's SPIR-V or binary in a worker, on the same driver and device, since drivers end their
// process on damaged code. It does there all that the service will do short of a launch.

var trialJob = worker.Register("driver", runTrial)

type trialRequest struct {
	ID, Name string
	Assembly assembly
}

type trialReply struct {
	Image image
	// Shortage is the text of an error that matches shortages[Kind], which the worker's own errors cannot carry.
	Shortage string
	Kind     int
}

func (b *Builder) try(ctx context.Context, a assembly) (image, error) {
	info := &b.context.Info
	reply, err := b.tools.trials.Do(ctx, trialRequest{info.ID, info.Name, a})
	if _, refused := errors.AsType[*buildlog.Error](err); refused {
		b.tools.trials.Unload() // damaged code may have harmed the worker, whose next binary would be cached
	}
	switch {
	case errors.Is(err, worker.ErrCrashed) || errors.Is(err, worker.ErrOutOfMemory):
		err = &buildlog.Error{Compiler: info.Name, Err: fmt.Errorf("the code is damaged, or more than the driver can take: %w", err)}
	case reply.Shortage != "":
		err = fmt.Errorf("%w in a worker: %s", shortages[reply.Kind], reply.Shortage)
	}
	return reply.Image, err
}

func runTrial(q trialRequest) (trialReply, error) {
	made, err := q.run()
	if kind := shortage(err); kind >= 0 {
		return trialReply{Shortage: err.Error(), Kind: kind}, nil
	}
	return trialReply{Image: made}, err
}

func (q trialRequest) run() (made image, err error) {
	found, err := Select(q.ID)
	if err != nil {
		return made, err
	}
	if name := found[0].Info.Name; name != q.Name {
		return made, fmt.Errorf("%s is %s in a new process, not %s: the drivers have changed", q.ID, name, q.Name)
	}
	driver, err := found[0].native.Open()
	if err != nil {
		return made, err
	}
	defer driver.Close()
	p, description, err := q.Assembly.assemble(driver)
	if err != nil {
		return made, err
	}
	defer p.Close()
	made = image{description, q.Assembly.binaryOf(p)}
	if err := made.createKernels(p); err != nil || len(made.Binary) == 0 {
		return made, err
	}
	loaded, err := driver.Build(q.Assembly.reload(made.Binary))
	if err != nil {
		return made, err
	}
	defer loaded.Close()
	return made, made.createKernels(loaded)
}

func (i image) createKernels(p backend.Program) error {
	for _, signature := range i.Kernels {
		k, err := p.NewKernel(signature.Symbol)
		if err == nil {
			err = k.Close()
		}
		if err != nil {
			return fmt.Errorf("create kernel %s: %w", signature.Name, err)
		}
	}
	return nil
}
