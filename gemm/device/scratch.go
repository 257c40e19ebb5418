package device

import (
	"errors"
	"math/bits"
	"slices"
	"sync"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

const scratchQueues = 4

// scratch keeps a buffer for each of the latest in-order queues, whose order keeps its uses apart.
type scratch struct {
	mu     sync.Mutex
	closed bool
	// kept has the latest last.
	kept []queueScratch
}

type queueScratch struct {
	// queue is only compared.
	queue  *core.Queue
	buffer *sycl.Buffer[float32]
}

// use calls f with at least n floats for the commands that f puts on q. The buffer is out of the list meanwhile,
// so that another goroutine's commands cannot come between them.
func (s *scratch) use(dev *sycl.Device, q *core.Queue, n int, f func(*sycl.Buffer[float32]) error) (err error) {
	var buffer *sycl.Buffer[float32]
	// A recorded command may run at any time, on any queue.
	reusable := !q.Options.OutOfOrder && q.Recorder() == nil
	if reusable {
		buffer = s.take(q)
	}
	if buffer.Len() < n {
		own.Log(buffer.Close())
		if reusable {
			n = 1 << bits.Len(uint(n-1))
		}
		if buffer, err = sycl.Alloc[float32](dev, n, sycl.Uninitialized()); err != nil {
			return err
		}
	}
	err = f(buffer)
	if reusable && q.Recorder() == nil {
		buffer = s.keep(q, buffer)
	}
	own.Log(buffer.Close())
	return err
}

func (s *scratch) take(q *core.Queue) *sycl.Buffer[float32] {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.kept, func(k queueScratch) bool { return k.queue == q })
	if i < 0 {
		return nil
	}
	return s.remove(i)
}

// keep returns the buffer that there is no room for, or nil.
func (s *scratch) keep(q *core.Queue, buffer *sycl.Buffer[float32]) *sycl.Buffer[float32] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return buffer
	}
	if s.kept = append(s.kept, queueScratch{q, buffer}); len(s.kept) <= scratchQueues {
		return nil
	}
	return s.remove(0)
}

func (s *scratch) remove(i int) *sycl.Buffer[float32] {
	buffer := s.kept[i].buffer
	s.kept = slices.Delete(s.kept, i, i+1)
	return buffer
}

func (s *scratch) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.kept {
		err = errors.Join(err, k.buffer.Close())
	}
	s.closed, s.kept = true, nil
	return err
}
