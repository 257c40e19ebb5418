package sycl

import (
	"context"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
)

// Event is the completion of a command. It needs no Close: the driver's event is released when the command
// ends. Among the events that a command waits for, nil ones are ignored.
type Event core.Event

// Times are the points on the device's clock at which a command was submitted, started and ended.
type Times = backend.Times

// Wait returns once the command has ended, with its failure if it had one.
func (e *Event) Wait(ctx context.Context) error {
	if e == nil {
		return nil
	}
	return (*core.Event)(e).Wait(ctx)
}

// Times waits for the command and returns when it ran. Its queue must have been made with [Profiling].
func (e *Event) Times(ctx context.Context) (Times, error) {
	if e == nil {
		return Times{}, ErrClosed
	}
	return (*core.Event)(e).Times(ctx)
}

func coreEvents(events []*Event) []*core.Event {
	if len(events) == 0 {
		return nil
	}
	converted := make([]*core.Event, len(events))
	for i, e := range events {
		converted[i] = (*core.Event)(e)
	}
	return converted
}
