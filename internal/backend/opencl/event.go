package opencl

import (
	"errors"
	"time"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

type event struct {
	api    *ocl.API
	handle ocl.Event
}

func (e *event) Poll() (bool, error) { return e.status(nil) }

func (e *event) Wait() (bool, error) {
	if err := e.api.WaitForEvents(1, &e.handle); err != nil {
		return e.status(err) // the wait alone may have failed, with the command still using its memory
	}
	return true, nil
}

// status asks how the command stands. A driver that fails both a wait and this is past answering.
func (e *event) status(waitErr error) (bool, error) {
	status, err := e.api.EventStatus(e.handle)
	switch {
	case err != nil:
		return waitErr != nil, conditions.Name(waitErr)
	case status < ocl.Complete:
		return true, conditions.Name(status)
	}
	return status == ocl.Complete, nil
}

func (e *event) Times() (backend.Times, error) {
	var failures []error
	at := func(name ocl.ProfilingInfo) time.Duration {
		t, err := ocl.Info[time.Duration](e.api.GetEventProfilingInfo, e.handle, name)
		failures = append(failures, err)
		return t
	}
	times := backend.Times{Submit: at(ocl.ProfilingCommandSubmit), Start: at(ocl.ProfilingCommandStart), End: at(ocl.ProfilingCommandEnd)}
	if times.Submit == 0 { // Intel's CPU runtime 2025.3 gives none for a barrier on an out-of-order queue
		times.Submit = times.Start
	}
	return times, conditions.Name(errors.Join(failures...))
}

func (e *event) Close() error { return conditions.Name(e.api.ReleaseEvent(e.handle)) }
