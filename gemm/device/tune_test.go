package device

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cache"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestTuningIsStoredAndUsed(t *testing.T) {
	r := Open(t, Find(t, "intel-cpu").ID)
	testenv.FreshCache(t)
	assert.False(t, Keep(New(r.Device))(t).Tuned())
	var tried []Candidate
	tuning := Must(Tune(t.Context(), r.Device, TuneOptions{Quick: true, Progress: func(c Candidate) { tried = append(tried, c) }}))(t)
	require.Len(t, tried, len(vectorLadder))
	for _, c := range tried {
		assert.NoError(t, c.Err)
		assert.Positive(t, c.GFLOPS)
	}
	g := Keep(New(r.Device))(t)
	assert.True(t, g.Tuned())
	assert.Len(t, *g.ladder.Load(), len(tuning.Tiles))

	before := Must(os.ReadFile(tuning.File))(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Tune(ctx, r.Device, TuneOptions{Progress: func(Candidate) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, before, Must(os.ReadFile(tuning.File))(t))

	r.Info.DriverVersion += ".1"
	assert.Nil(t, load(&r.Info))
	t.Setenv("GOSYCL_CACHE_DIR", cache.Off)
	_, err = Tune(t.Context(), r.Device, TuneOptions{})
	assert.ErrorIs(t, err, cache.ErrOff)
}

func TestADamagedTuningCostsOnlySpeed(t *testing.T) {
	r := Open(t, Find(t, "intel-cpu").ID)
	testenv.FreshCache(t)
	path := Must(tuningPath(&r.Info))(t)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, store(path, &r.Info, vectorLadder))
	good := string(Must(os.ReadFile(path))(t))
	change := func(old, with string) string {
		require.Contains(t, good, old)
		return strings.ReplaceAll(good, old, with)
	}
	for text, tuned := range map[string]bool{
		change("\n", "\r\n"): true, change("5000", "-1e308"): true, "": false, "null": false, good[:len(good)/2]: false,
		change(`"Version": 1`, `"Version": 2`): false, change("vector", "reduce"): false, change("vector", "local"): false,
		change(`"M": 16`, `"M": 17`): false, change(`"ItemM": 4`, `"ItemM": 0`): false,
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		g, x, c := Keep(New(r.Device))(t), filled(r, 1), Zeros[float32](r, 1)
		require.NoError(t, g.dot(t.Context(), r.Queue, x, x, c))
		assert.Equal(t, []float32{deep}, Download(r, c))
		assert.Equal(t, tuned, g.Tuned(), text)
	}
}

func TestATuningThatDoesNotBuildIsDropped(t *testing.T) {
	r := Open(t, Find(t, "pocl").ID)
	g, x, c := Keep(New(r.Device))(t), filled(r, 1), Zeros[float32](r, 1)
	g.stored = new(estimated(1, 1, vectorTile(16, 16, -1, 4)))
	(*g.stored)[0].Aligned, (*g.stored)[0].Unaligned = costs{}, costs{}
	g.ladder.Store(g.stored)
	require.NoError(t, g.dot(t.Context(), r.Queue, x, x, c))
	assert.Equal(t, []float32{deep}, Download(r, c))
	assert.False(t, g.Tuned())
}

func TestAWrongCandidateIsDropped(t *testing.T) {
	r := Open(t, Find(t, "intel-cpu").ID)
	trials := Keep(newTrials(t.Context(), r.Device, verifiedElements))(t)
	// Sub-groups of 16 cannot cover 24 columns.
	wrong := tile{Family: subGroupFamily, M: 1, N: 24, K: 4, ItemM: 1, ItemN: 1, Slices: 1}
	assert.ErrorIs(t, trials.verify(t.Context(), &wrong, 0), errWrong)
	_, err := trials.search(t.Context(), []tile{wrong}, trials.shapes(128), nil)
	assert.ErrorIs(t, err, errWrong)
}

func TestFitAndPickFindTheFastestTiles(t *testing.T) {
	truth := []costs{{100, 0, 50}, {200, 0, 60}, {5000, 0, 1}}
	var rungs []*timedRung
	for i, c := range truth {
		r := &timedRung{rung: rung{Tile: tile{M: i}}}
		for shape := range 12 {
			work := costs{1, 0, float64(int(1) << shape)}
			r.samples = append(r.samples, sample{shape, false, work, c.of(&work)})
		}
		rungs = append(rungs, r)
	}
	fit(rungs)
	var picked []int
	for _, r := range pick(rungs, 12) {
		picked = append(picked, r.Tile.M)
		assert.InDeltaSlice(t, truth[r.Tile.M][:], r.Aligned[:], 0.01)
	}
	assert.ElementsMatch(t, []int{0, 2}, picked)
}
