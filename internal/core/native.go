package core

import (
	"errors"
	"log/slog"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// maxRecording bounds the steps of one recording. PoCL 3.1 keeps arrays of that length on the stack.
const maxRecording = 1024

// piece is some steps in a row, with the driver's recording of them if it has one.
type piece struct {
	steps     []*Step
	recording backend.Recording
}

func (r *Replay) issuePiece(q *Queue, p *piece) error {
	if p.recording != nil {
		if queued, err := p.recording.Run(q.native); queued || err != nil {
			return err
		}
	}
	return r.issueSteps(q, p.steps)
}

// pieces returns the steps as recorded for a kind of queue, or nil if they are all to be issued one by one.
func (r *Replay) pieces(options backend.QueueOptions) []piece {
	if !r.native || r.changed {
		return nil
	}
	pieces, known := r.recorded[options]
	if recorder, ok := r.context.native.(backend.Recorder); ok && !known {
		pieces = r.cut(recorder, options)
		r.recorded[options] = pieces
	}
	return pieces
}

// cut records every stretch of steps that the driver can hold.
func (r *Replay) cut(recorder backend.Recorder, options backend.QueueOptions) []piece {
	launches, copiesAndFills := recorder.Records()
	recordable := func(s *Step) bool {
		return launches && (s.preset || s.borrows()) || copiesAndFills && s.Command != nil && (s.Command.Op == OpCopy || s.Command.Op == OpFill)
	}
	var pieces []piece
	steps := r.order(options)
	done := 0
	for low := 0; low < len(steps); {
		high := low
		for high < len(steps) && high-low < maxRecording && recordable(steps[high]) {
			high++
		}
		if high > low {
			recording, err := record(recorder, options, steps[low:high])
			if err != nil {
				slog.Debug("gosycl: the driver did not record a graph, which is replayed step by step", "error", err)
				break
			}
			pieces = append(pieces, piece{steps: steps[done:low]}, piece{steps[low:high], recording})
			done = high
		}
		low = max(high, low+1)
	}
	return append(pieces, piece{steps: steps[done:]})
}

func record(recorder backend.Recorder, options backend.QueueOptions, steps []*Step) (backend.Recording, error) {
	recording, err := recorder.NewRecording(options)
	if err != nil {
		return nil, err
	}
	for i, s := range steps {
		if options.OutOfOrder && i > 0 && s.Wave != steps[i-1].Wave {
			if err = recording.Barrier(); err != nil {
				break
			}
		}
		switch c := s.Command; c.Op {
		case OpLaunch:
			err = s.recordLaunch(recording)
		case OpCopy:
			err = recording.Copy(c.Dst.span(), c.Src.span())
		default:
			err = recording.Fill(c.Dst.span(), c.Host)
		}
		if err != nil {
			break
		}
	}
	if err == nil {
		err = recording.Seal()
	}
	if err != nil {
		return nil, errors.Join(err, recording.Close())
	}
	return recording, nil
}

func (s *Step) recordLaunch(recording backend.Recording) error {
	s.kernel.mu.Lock()
	defer s.kernel.mu.Unlock()
	if err := s.kernel.setArgs(s.Command.Args); err != nil {
		return err
	}
	return recording.Launch(s.kernel.native, s.Command.Range)
}

// NativeSteps returns how many steps the driver has recorded, for the kind of queue that had the latest run.
func (r *Replay) NativeSteps() int {
	var options backend.QueueOptions
	if r.last != nil {
		options = r.last.Options
	}
	n := 0
	for _, p := range r.recorded[options] {
		if p.recording != nil {
			n += len(p.steps)
		}
	}
	return n
}

func (r *Replay) forgetRecordings() {
	r.changed = true
	if old := r.recorded; len(old) > 0 {
		r.recorded = map[backend.QueueOptions][]piece{}
		context := r.context
		context.Retain()
		own.Log(r.AfterRuns(func() error { return errors.Join(closePieces(old), context.Release()) }))
	}
}

func closePieces(recorded map[backend.QueueOptions][]piece) (err error) {
	for _, pieces := range recorded {
		for _, p := range pieces {
			if p.recording != nil {
				err = errors.Join(err, p.recording.Close())
			}
		}
	}
	return err
}
