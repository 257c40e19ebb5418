package levelzero

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ze"
)

// The rest of the back end is tested through package sycl, on the test driver and on Intel's.

func TestMain(m *testing.M) { testenv.Main(m) }

func TestClockKeepsTimeForMonths(t *testing.T) {
	const hertz, day = 19_200_000, 24 * time.Hour
	for _, bits := range [][2]uint32{{32, 32}, {36, 32}, {64, 64}} {
		// 52 ns is what a driver that reports whole nanoseconds makes of this frequency.
		for resolution, accuracy := range map[uint64]float64{hertz: 1e-4, 52: 2e-3} {
			t.Run(fmt.Sprint(bits, resolution), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					began := time.Now()
					counter := func(bits uint32) uint64 {
						return (uint64(time.Since(began).Seconds()*hertz) - hertz) << (64 - bits) >> (64 - bits)
					}
					var c clock
					c.init(&ze.DeviceProperties{TimerResolution: resolution, TimestampValidBits: bits[0], KernelTimestampValidBits: bits[1]},
						func(host, now *uint64) error {
							*host, *now = uint64(time.Since(began)), counter(bits[0])
							return nil
						})
					var previous time.Duration
					var previousAt time.Time
					for _, step := range []struct{ idle, runs, unread time.Duration }{
						{0, 2 * time.Second, 0}, {0, time.Millisecond, 0}, {time.Minute, 200 * time.Second, 0},
						{time.Hour, time.Second, 3 * time.Minute}, {90 * day, time.Second, 0}, {0, time.Millisecond, 0},
					} {
						time.Sleep(step.idle)
						submitted := time.Now()
						time.Sleep(time.Millisecond)
						start := counter(bits[1])
						time.Sleep(step.runs)
						end, endedAt := counter(bits[1]), time.Now()
						time.Sleep(step.unread)

						times, err := c.times(submitted, start, end)
						require.NoError(t, err)
						assert.InEpsilon(t, step.runs, times.End-times.Start, accuracy, "%+v", step)
						assert.InDelta(t, time.Millisecond, times.Start-times.Submit, 2e3+accuracy*float64(step.runs+step.unread), "%+v", step)
						if previous != 0 {
							assert.InEpsilon(t, endedAt.Sub(previousAt), times.End-previous, accuracy, "%+v", step)
						}
						previous, previousAt = times.End, endedAt
					}
				})
			})
		}
	}
}

func TestDeviceWithoutATimer(t *testing.T) {
	var c clock
	c.init(&ze.DeviceProperties{TimerResolution: 80}, nil)
	_, err := c.times(time.Now(), 0, 0)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}
