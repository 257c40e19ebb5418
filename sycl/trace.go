package sycl

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gosycl/gosycl/internal/core"
)

// Tracing makes a queue remember when its latest n commands ran, for [WriteTrace]. It implies [Profiling], and
// gives every command an event. With n less than 1 it does nothing.
func Tracing(n int) QueueOption {
	return QueueOption{func(o *queueOptions) { o.trace, o.Profiling = n, o.Profiling || n > 0 }}
}

// WriteTrace waits for the work on some queues that were made with [Tracing], and writes what they remember in
// the Trace Event Format, which ui.perfetto.dev opens. Each Device's time starts at its earliest command.
func WriteTrace(ctx context.Context, w io.Writer, queues ...*Queue) error {
	traces := make([][]core.Record, len(queues))
	origins := map[*core.Context]time.Duration{}
	for i, q := range queues {
		queue, err := acquire("queue", q.ref())
		if err != nil {
			return err
		}
		traces[i], err = queue.Trace(ctx)
		queue.Drop()
		if err != nil {
			return err
		}
		for _, r := range traces[i] {
			if origin, ok := origins[queue.Context]; !ok || r.Start < origin {
				origins[queue.Context] = r.Start
			}
		}
	}

	out := traceWriter{Writer: bufio.NewWriter(w)}
	out.text(`{"displayTimeUnit":"ns","traceEvents":[`)
	for i, q := range queues {
		on := q.ref().Peek().Context
		out.queue(i+1, fmt.Sprintf("queue %d on %s (%s)", i, on.Info.ID, on.Info.Name), traces[i], origins[on])
	}
	out.text("]}\n")
	return cmp.Or(out.err, out.Flush())
}

// traceEvent is an entry of the format. Times are in microseconds.
type traceEvent struct {
	Name     string         `json:"name"`
	Phase    string         `json:"ph"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Time     float64        `json:"ts"`
	Duration float64        `json:"dur"`
	Args     map[string]any `json:"args,omitempty"`
}

type traceWriter struct {
	*bufio.Writer
	err       error
	separator string
	// threads counts the tracks so far. Perfetto wants a thread's number to be unique among processes.
	threads int
}

// queue writes a queue as a process. Slices on one track must not overlap, so commands that do get more tracks.
func (w *traceWriter) queue(process int, name string, records []core.Record, origin time.Duration) {
	microseconds := func(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
	w.event(traceEvent{Name: "process_name", Phase: "M", Process: process, Args: map[string]any{"name": name}})
	slices.SortStableFunc(records, func(a, b core.Record) int { return cmp.Compare(a.Start, b.Start) })
	var busyUntil []time.Duration
	for _, r := range records {
		track := slices.IndexFunc(busyUntil, func(end time.Duration) bool { return end <= r.Start })
		if track < 0 {
			track, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		busyUntil[track] = r.End
		e := traceEvent{
			Name: r.Name, Phase: "X", Process: process, Thread: w.threads + track + 1,
			Time: microseconds(r.Start - origin), Duration: microseconds(r.End - r.Start),
		}
		switch r.Op {
		case core.OpTag:
			e.Phase, e.Time, e.Duration = "i", microseconds(r.End-origin), 0
		case core.OpLaunch:
			e.Args = map[string]any{"work-items": r.Size}
		default:
			e.Args = map[string]any{"bytes": r.Size}
		}
		w.event(e)
	}
	w.threads += len(busyUntil)
}

func (w *traceWriter) event(e traceEvent) {
	w.text(w.separator)
	w.separator = ","
	w.err = cmp.Or(w.err, json.NewEncoder(w).Encode(e))
}

func (w *traceWriter) text(s string) {
	_, err := w.WriteString(s)
	w.err = cmp.Or(w.err, err)
}
