package cache

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// program is counted by package own, so TestMain finds any that leaks.
type program struct {
	own.Object
	freed atomic.Bool
}

type result = Built[*program]

func built(bytes int64) result {
	p := new(program)
	p.Init(own.Program, nil, func() error {
		if p.freed.Swap(true) {
			panic("freed twice")
		}
		return nil
	})
	return result{Value: p, Bytes: bytes}
}

func sized(bytes int64) func(context.Context) (result, error) {
	return func(context.Context) (result, error) { return built(bytes), nil }
}

var errExhausted = errors.New("out of resources")

func newMemory(t testing.TB, config MemoryConfig) *Memory[string, *program] {
	config.Exhausted = func(err error) bool { return errors.Is(err, errExhausted) }
	m := NewMemory[string, *program](config)
	t.Cleanup(m.Close)
	return m
}

// use gets a value and releases it at once.
func use(t testing.TB, m *Memory[string, *program], key string, build func(context.Context) (result, error)) *program {
	t.Helper()
	p, err := m.Get(t.Context(), key, build)
	require.NoError(t, err)
	require.False(t, p.freed.Load())
	p.Drop()
	return p
}

type outcome struct {
	p   *program
	err error
}

// ask starts a Get inside a synctest bubble, and returns when it blocks or ends.
func ask(ctx context.Context, m *Memory[string, *program], build func(context.Context) (result, error)) <-chan outcome {
	done := make(chan outcome, 1)
	go func() {
		p, err := m.Get(ctx, "k", build)
		if err == nil {
			p.Drop()
		}
		done <- outcome{p, err}
	}()
	synctest.Wait()
	return done
}

func until(gate <-chan struct{}) func(context.Context) (result, error) {
	return func(ctx context.Context) (result, error) {
		select {
		case <-gate:
			return built(1), nil
		case <-ctx.Done():
			return result{}, ctx.Err()
		}
	}
}

func TestOneBuildServesAllWhoStay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, gate := newMemory(t, MemoryConfig{}), make(chan struct{})
		impatient, cancel := context.WithCancel(t.Context())
		starter, leaver := ask(impatient, m, until(gate)), ask(impatient, m, nil)
		a, b := ask(t.Context(), m, nil), ask(t.Context(), m, nil)
		cancel()
		require.ErrorIs(t, (<-starter).err, context.Canceled)
		require.ErrorIs(t, (<-leaver).err, context.Canceled)
		close(gate)
		first := <-a
		require.NoError(t, first.err)
		require.Same(t, first.p, (<-b).p)
		require.Equal(t, MemoryStats{Entries: 1, Bytes: 1, Hits: 2, Misses: 1}, m.Stats())
	})
}

func TestAbandonedBuild(t *testing.T) {
	for _, succeeds := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			m, gate := newMemory(t, MemoryConfig{}), make(chan struct{})
			ctx, cancel := context.WithCancel(t.Context())
			starter := ask(ctx, m, func(ctx context.Context) (result, error) {
				<-ctx.Done()
				<-gate
				if succeeds {
					return built(1), nil
				}
				return result{}, ctx.Err()
			})
			cancel()
			require.ErrorIs(t, (<-starter).err, context.Canceled)
			late := ask(t.Context(), m, sized(2))
			require.EqualValues(t, 1, m.Stats().Misses, "builds of one key do not pile up")
			close(gate)
			require.NoError(t, (<-late).err)
			require.Equal(t, succeeds, m.Stats().Bytes == 1)
		})
	}
}

func TestPanicStrandsNobody(t *testing.T) {
	for want, end := range map[any]func(){"boom": func() { panic("boom") }, nil: runtime.Goexit} {
		synctest.Test(t, func(t *testing.T) {
			m, gate := newMemory(t, MemoryConfig{}), make(chan struct{})
			starter := ask(t.Context(), m, func(context.Context) (result, error) { <-gate; end(); return result{}, nil })
			waiter := ask(t.Context(), m, nil)
			close(gate)
			for _, o := range []outcome{<-starter, <-waiter} {
				var panicked *PanicError
				require.ErrorAs(t, o.err, &panicked)
				require.Equal(t, want, panicked.Value)
				require.ErrorContains(t, o.err, "memory_test.go")
			}
			use(t, m, "k", sized(1))
		})
	}
}

func TestCloseDuringBuild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, gate, late := newMemory(t, MemoryConfig{}), make(chan struct{}), built(1)
		kept := use(t, m, "other", sized(1))
		waiter := ask(t.Context(), m, func(ctx context.Context) (result, error) { <-ctx.Done(); <-gate; return late, nil })
		m.Close()
		require.ErrorIs(t, (<-waiter).err, ErrClosed)
		require.True(t, kept.freed.Load())
		close(gate)
		synctest.Wait()
		require.True(t, late.Value.freed.Load())
		require.ErrorIs(t, (<-ask(t.Context(), m, nil)).err, ErrClosed)
	})
}

func TestExhaustionClearsAndRetries(t *testing.T) {
	reclaimed := 0
	m := newMemory(t, MemoryConfig{Reclaim: func() { reclaimed++ }})
	idle := use(t, m, "idle", sized(1))
	held, err := m.Get(t.Context(), "held", sized(1))
	require.NoError(t, err)
	use(t, m, "new", func(context.Context) (result, error) {
		if !idle.freed.Load() {
			return result{}, fmt.Errorf("building: %w", errExhausted)
		}
		return built(1), nil
	})
	require.False(t, held.freed.Load())
	held.Drop()
	require.True(t, held.freed.Load())
	require.Equal(t, 1, reclaimed)
	require.Equal(t, MemoryStats{Entries: 1, Bytes: 1, Misses: 3, Clears: 1, Retries: 1}, m.Stats())
}

func TestErrorsAreSharedAndForgotten(t *testing.T) {
	for failure, want := range map[error]struct{ calls, entries int }{errExhausted: {attempts, 0}, errors.New("syntax"): {1, 1}} {
		synctest.Test(t, func(t *testing.T) {
			m, gate, calls := newMemory(t, MemoryConfig{}), make(chan struct{}), 0
			use(t, m, "other", sized(1))
			starter := ask(t.Context(), m, func(context.Context) (result, error) { <-gate; calls++; return result{}, failure })
			waiter := ask(t.Context(), m, nil)
			close(gate)
			require.Equal(t, failure, (<-starter).err)
			require.Equal(t, failure, (<-waiter).err)
			require.Equal(t, want.calls, calls)
			require.Equal(t, want.entries, m.Stats().Entries)
			use(t, m, "k", sized(1))
		})
	}
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	for _, config := range []MemoryConfig{{MaxEntries: 2, MaxBytes: 99}, {MaxBytes: 25}} {
		m := newMemory(t, config)
		a, b := use(t, m, "a", sized(10)), use(t, m, "b", sized(10))
		use(t, m, "a", nil)
		use(t, m, "c", sized(10))
		require.True(t, b.freed.Load())
		require.True(t, use(t, m, "huge", sized(100)).freed.Load())
		require.False(t, a.freed.Load())
		require.Equal(t, MemoryStats{Entries: 2, Bytes: 20, Hits: 1, Misses: 4, Evictions: 1}, m.Stats())
	}
	for _, config := range []MemoryConfig{{MaxEntries: -1}, {MaxBytes: -1}} {
		require.True(t, use(t, newMemory(t, config), "a", sized(0)).freed.Load())
	}
}

func TestChangedFileRebuilds(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.h", "1")
	m := newMemory(t, MemoryConfig{})
	build := func(context.Context) (result, error) {
		b := built(1)
		b.Files = StartWatch().Files([]string{"a.h"}, nil)
		return b, nil
	}
	old := use(t, m, "k", build)
	require.Same(t, old, use(t, m, "k", build))
	write(t, "a.h", "2")
	require.NotSame(t, old, use(t, m, "k", build))
	require.True(t, old.freed.Load())
	require.Equal(t, MemoryStats{Entries: 1, Bytes: 1, Hits: 1, Misses: 2, Stale: 1}, m.Stats())
}

func TestUnknownFilesServeOnlyThoseWhoAskedBeforeTheBuild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, gate := newMemory(t, MemoryConfig{}), make(chan struct{})
		build := func(context.Context) (result, error) {
			<-gate
			b := built(1)
			b.Files = Unknown(errors.New("computed include"))
			return b, nil
		}
		starter, a, b := ask(t.Context(), m, build), ask(t.Context(), m, build), ask(t.Context(), m, build)
		gate <- struct{}{}
		synctest.Wait()
		gate <- struct{}{}
		second := (<-a).p
		require.NotSame(t, (<-starter).p, second)
		require.Same(t, second, (<-b).p)
		require.True(t, second.freed.Load())
	})
}

func TestStorm(t *testing.T) {
	m := newMemory(t, MemoryConfig{MaxEntries: 3})
	var wg sync.WaitGroup
	for seed := range uint64(64) {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 300 {
				ctx, cancel := context.WithCancel(t.Context())
				switch random.IntN(8) {
				case 0:
					m.Clear()
				case 1:
					go cancel()
				}
				p, err := m.Get(ctx, fmt.Sprint(random.IntN(6)), sized(1))
				if err == nil {
					runtime.Gosched()
					assert.False(t, p.freed.Load())
					p.Drop()
				} else {
					assert.Equal(t, ctx.Err(), err)
				}
				cancel()
			}
		})
	}
	wg.Wait()
	m.Close()
	testenv.RequireLive(t, nil)
}

func TestLookupAllocatesNothing(t *testing.T) {
	m := newMemory(t, MemoryConfig{})
	use(t, m, "k", sized(1))
	require.Zero(t, testing.AllocsPerRun(100, func() { p, _ := m.Lookup("k"); p.Drop() }))
}

func BenchmarkLookup(b *testing.B) {
	m, source := newMemory(b, MemoryConfig{}), strings.Repeat("kernel ", 100)
	for i := range 100 {
		use(b, m, fmt.Sprint(source, i), sized(1))
	}
	use(b, m, strings.Clone(source), sized(1))
	for b.Loop() {
		p, _ := m.Lookup(source)
		p.Drop()
	}
}
