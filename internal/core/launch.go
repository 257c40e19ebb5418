package core

import "github.com/gosycl/gosycl/internal/backend"

// Launch prepares a launch and submits it. Without signal it allocates nothing.
func (q *Queue) Launch(k *Kernel, r *Range, values []any, after []*Event, signal bool) (e *Event, err error) {
	k.mu.Lock()
	c := Command{Args: k.scratch}
	if err = k.Prepare(&c, q.Context, r, values); err == nil {
		plain := !signal && len(after) == 0 && q.takesAsItIs(&c)
		if plain {
			err = q.launchPlainly(&c)
		}
		if !plain || err != nil && exhausted(err) {
			e, err = q.submit(&c, after, signal)
		}
	}
	c.Release()
	k.mu.Unlock()
	return e, err
}

// takesAsItIs reports whether a launch needs nothing but the driver's call.
func (q *Queue) takesAsItIs(c *Command) bool {
	for i := range c.Args {
		if v := c.Args[i].View; v != nil && (v.memory.planned || v.memory.fresh.Load()) {
			return false
		}
	}
	return q.trace == nil && q.recorder.Load() == nil && !c.Empty()
}

// launchPlainly is what submit comes to for such a launch. A driver's call empties the processor's caches and
// predictors, so that each function on the way to it costs several times its usual price.
func (q *Queue) launchPlainly(c *Command) error {
	k := c.Kernel
	q.mu.Lock()
	_, err := k.issue(q.native, c, backend.Sync{})
	if err == nil {
		q.submitted.Add(1)
		k.usedOn(q)
		for i := range c.Args {
			if v := c.Args[i].View; v != nil {
				v.memory.usedOn(q)
			}
		}
	}
	q.mu.Unlock()
	return err
}
