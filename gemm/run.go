package gemm

import (
	"fmt"
	"math"
	"time"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/internal/team"
)

// operands point to the first elements of checked matrices.
type operands struct{ a, b, c unsafe.Pointer }

// cyclesToShare is the least work that repays a second thread, and cyclesPerThread what each must then have.
const cyclesToShare, cyclesPerThread = 10e3, 4e3

const cyclesPerNanosecond = 3

// run does a checked product or batch, on as many threads as it repays.
func (s *schedule) run(o operands, set *settings) error {
	count := set.products()
	if s.extentC == 0 || count == 0 {
		return nil
	}
	if s.takesTurns {
		turned := *set // a plan's settings are shared
		turned.backwards, set = s.sweeps.Add(1)%2 == 0, &turned
	}
	var crew team.Crew
	if cycles := min(s.cycles*float64(count), math.MaxInt32); cycles >= cyclesToShare {
		threads := int(cycles / cyclesPerThread)
		if set.threads > 0 {
			threads = min(threads, set.threads)
		}
		crew = team.Gather(threads, time.Duration(cycles/cyclesPerNanosecond))
		defer crew.Leave()
	}
	var err error
	if crew.Size() == 1 {
		err = s.items(o, set, 0, count, 0)
	} else {
		err = s.share(crew, o, set)
	}
	if err != nil {
		return fmt.Errorf("gemm: %w", err)
	}
	return nil
}

// items does some products of a batch on one thread.
func (s *schedule) items(o operands, set *settings, from, to, member int) error {
	size := s.form.elementBytes()
	var w worker
	w.schedule, w.member = s, member
	defer w.returnScratch()
	for i := from; i < to && w.err == nil; i++ {
		item := o
		item.c = unsafe.Add(o.c, i*set.strides[2]*size)
		if s.k > 0 {
			item.a, item.b = unsafe.Add(o.a, i*set.strides[0]*size), unsafe.Add(o.b, i*set.strides[1]*size)
		}
		switch {
		case s.machine.Vector == 0 && size == 4:
			portable[float32](s, item, &set.Terms)
		case s.machine.Vector == 0:
			portable[float64](s, item, &set.Terms)
		case s.small && code.Call(code.Ticket(s.whole.Load()), item.a, item.b, item.c, &set.Terms):
		default:
			if w.product(item, set); w.err == nil {
				s.specialise()
			}
		}
	}
	return w.err
}
