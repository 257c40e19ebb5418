package device

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gosycl/gosycl/sycl"
)

// TuneOptions configures [Tune]. The zero value is a full, silent search.
type TuneOptions struct {
	// Quick measures only the default tiles.
	Quick bool
	// Progress, if not nil, is called after each candidate.
	Progress func(Candidate)
}

// Candidate is a tile that [Tune] has tried.
type Candidate struct {
	// Number counts from 1 to Total.
	Number, Total int
	Tile          string
	// GFLOPS is the speed on the shape that suited the tile best.
	GFLOPS float64
	// Err says why the tile was dropped: it did not build, did not run or gave a wrong result.
	Err error
}

// Tuning is what [Tune] has stored.
type Tuning struct {
	File  string   `json:"file"`
	Tiles []string `json:"tiles"`
}

// Tune checks and times candidate tiles on an otherwise idle device, and stores the best with their costs.
// [New] uses them from then on, for this device and driver. It takes minutes; if it fails or is cancelled, what
// was stored before stays.
func Tune(ctx context.Context, dev *sycl.Device, options TuneOptions) (Tuning, error) {
	tuning, err := tune(ctx, dev, options)
	if err != nil {
		return Tuning{}, fmt.Errorf("gemm: tune: %w", err)
	}
	return tuning, nil
}

func tune(ctx context.Context, dev *sycl.Device, options TuneOptions) (tuning Tuning, err error) {
	info := dev.Info()
	side := largestSide(&info)
	t, err := newTrials(ctx, dev, max(side*(side+4)+4, verifiedElements))
	defer func() { err = errors.Join(err, t.Close()) }()
	if err != nil {
		return tuning, err
	}
	if tuning.File, err = tuningPath(&info); err == nil {
		err = os.MkdirAll(filepath.Dir(tuning.File), 0o700)
	}
	if err != nil {
		return tuning, fmt.Errorf("no place for the result: %w", err)
	}
	if side, err = t.affordableSide(ctx, side); err != nil {
		return tuning, err
	}
	l, err := t.search(ctx, candidates(&info, options.Quick), t.shapes(side), options.Progress)
	if err != nil {
		return tuning, err
	}
	for _, r := range l {
		tuning.Tiles = append(tuning.Tiles, r.Tile.String())
	}
	return tuning, store(tuning.File, &info, l)
}

// largestSide returns the side of the largest matrices that are worth timing and leave most of the memory free.
func largestSide(info *sycl.DeviceInfo) int {
	side := 4096
	if info.Type == "cpu" {
		side = 1024
	}
	for side > 128 && int64(16*side*side) > info.MaxAllocation {
		side /= 2
	}
	return side
}

// affordableSide returns the largest side up to limit whose product takes no more than tens of milliseconds.
func (t *trials) affordableSide(ctx context.Context, limit int) (side int, err error) {
	l := defaultLadder(&t.info)
	for side = 128; side < limit; side *= 2 {
		p := t.problem(side, side, side, 0)
		if ns, err := t.time(ctx, &p, l.choose(&p, t.units)); err != nil || ns > float64(2*time.Millisecond) {
			return side, err
		}
	}
	return side, nil
}

// shapes returns square, random, thin and deep products, none with a matrix of more than side×side elements.
func (t *trials) shapes(side int) (problems []problem) {
	add := func(m, n, k int) { problems = append(problems, t.problem(m, n, k, len(problems)*5%len(everyLayout))) }
	random := rand.New(rand.NewPCG(2, 2))
	some := func() int { return int(float64(side) / 2 / math.Pow(16, random.Float64()*random.Float64())) }
	for range 2 {
		for s := side; s >= side/16; s /= 2 {
			add(s, s, s)
		}
		for range 10 {
			add(some(), some(), some())
		}
		for few := 1; few <= 64; few *= 2 {
			add(few, side, some())
		}
		add(16, 16, side*side/256)
		add(side/2, side/2, 16)
		add(side/64, side/64, 4*side)
	}
	return problems
}

func (t *trials) search(ctx context.Context, tiles []tile, shapes []problem, progress func(Candidate)) (ladder, error) {
	var rungs []*timedRung
	var dropped error
	for i := range tiles {
		r := &timedRung{rung: rung{Tile: tiles[i]}}
		c := Candidate{Number: i + 1, Total: len(tiles), Tile: r.Tile.String()}
		if c.Err = t.verify(ctx, &r.Tile, everyLayout...); c.Err == nil {
			c.GFLOPS, c.Err = t.measure(ctx, r, shapes)
		}
		if err := errors.Join(ctx.Err(), t.dropKernels()); err != nil {
			return nil, err
		}
		switch {
		case errors.Is(c.Err, sycl.ErrDeviceLost):
			return nil, c.Err
		case c.Err != nil:
			dropped = c.Err
		case len(r.samples) > 0:
			rungs = append(rungs, r)
		}
		if progress != nil {
			progress(c)
		}
	}
	if len(rungs) == 0 {
		return nil, errors.Join(errors.New("no tile works on this device"), dropped)
	}
	fit(rungs)
	return pick(rungs, len(shapes)), nil
}

// measure times a tile on the shapes where it has a chance, whole and in a few numbers of parts.
func (t *trials) measure(ctx context.Context, r *timedRung, shapes []problem) (gflops float64, err error) {
	for shape := range shapes {
		p := &shapes[shape]
		if r.Tile.M > max(4*p.m, 16) || r.Tile.M < 32 && p.m > 16*r.Tile.M {
			continue
		}
		var plans []plan
		eachPlan(p, &r.Tile, t.units, func(pl plan) { plans = append(plans, pl) })
		for i := 0; i < len(plans); i += ceilDiv(len(plans), 4) {
			ns, err := t.time(ctx, p, plans[i])
			if err != nil {
				return 0, err
			}
			r.samples = append(r.samples, sample{shape, p.aligned, plans[i].work(p, t.units), ns})
			gflops = max(gflops, 2*float64(p.results())*float64(p.k)/ns)
		}
	}
	return gflops, nil
}
