package main

import (
	"cmp"
	"context"
	"io"
	"slices"
)

// A scan returns the best score in each block of rows, as float32 arithmetic has it. It serves one caller at a time.
type scan func(query []float32) ([]float32, error)

// blockRows is the size of a block, and lanes the number of searches that are scanned at once.
const blockRows, lanes = 32, 4

type index struct {
	matrix
	device string
	idle   chan scan
	owned  []io.Closer
}

type match struct {
	Row   int     `json:"row"`
	Score float64 `json:"score"`
}

// search returns the k best rows, and of equal ones the earlier. Each GEMM rounds in its own way, so a scan only
// rules blocks out, and the rows that are left are scored again in float64.
func (x *index) search(ctx context.Context, query []float32, k int) ([]match, error) {
	maxima, err := x.scan(ctx, query)
	if err != nil {
		return nil, err
	}
	// At least k rows reach the k-th largest maximum. Between unit vectors, a score is off by about dim/2²⁴ at
	// most, and that counts once for those rows and once for a rival. The margin is twice the sum.
	floor := slices.Sorted(slices.Values(maxima))[max(0, len(maxima)-k)] - float32(x.dim+1)*0x1p-22
	var best []match
	trim := func() {
		slices.SortFunc(best, func(a, b match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Row-b.Row) })
		best = best[:min(k, len(best))]
	}
	for block, maximum := range maxima {
		if maximum < floor {
			continue
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for row := block * blockRows; row < min((block+1)*blockRows, x.rows); row++ {
			var score float64
			for i, v := range x.row(row) {
				score += float64(v) * float64(query[i])
			}
			best = append(best, match{row, score})
		}
		if len(best) > 4*k {
			trim()
		}
	}
	trim()
	return best, nil
}

// scan waits for a lane until ctx ends. It keeps the lane until the work has ended, since that cannot be cancelled.
func (x *index) scan(ctx context.Context, query []float32) ([]float32, error) {
	select {
	case lane := <-x.idle:
		defer func() { x.idle <- lane }()
		return lane(query)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// close need not wait for the scans: work that is under way keeps alive what it uses.
func (x *index) close() {
	for _, c := range x.owned {
		c.Close()
	}
}
