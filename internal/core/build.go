package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/libc"
	"github.com/gosycl/gosycl/internal/own"
)

// Builder makes a device's programs, through the caches.
type Builder struct {
	context *Context
	tools   *tools
	// memory holds a *Program or a *unit under each key.
	memory  *cache.Memory[key, cache.Value]
	kernels kernelCache
	disk    *cache.Disk
	// target is the start of the key of all that the driver makes.
	target func() cache.Key
}

type built = cache.Built[cache.Value]

func newBuilder(c *Context) *Builder {
	b := &Builder{context: c, disk: cache.NewDisk(cache.DiskConfig{}), target: sync.OnceValue(c.target)}
	b.memory = cache.NewMemory[key, cache.Value](cache.MemoryConfig{Exhausted: exhausted, Reclaim: b.reclaim})
	register(b)
	return b
}

func (b *Builder) close() {
	b.memory.Close()
	b.kernels.close()
	unregister(b)
}

// shortages are the errors that freeing programs may cure.
var shortages = []error{backend.ErrOutOfResources, backend.ErrOutOfHostMemory, backend.ErrOutOfDeviceMemory}

func exhausted(err error) bool { return shortage(err) >= 0 }

// shortage returns an error's index in shortages, or -1.
func shortage(err error) int {
	return slices.IndexFunc(shortages, func(s error) bool { return errors.Is(err, s) })
}

// reclaim follows the clearing of b's programs. Other Devices may be the same hardware, and share the host's memory.
func (b *Builder) reclaim() {
	b.kernels.clear()
	b.context.reclaimMemory(context.Background(), true)
	for _, other := range openBuilders() {
		if other != b {
			other.ClearCache()
		}
	}
	libc.Trim()
}

// ClearCache drops the programs and kernels that are kept in memory.
func (b *Builder) ClearCache() {
	b.memory.Clear()
	b.kernels.clear()
}

// LimitCache bounds what is kept in memory, as cache.MemoryConfig does.
func (b *Builder) LimitCache(entries int, bytes int64) { b.memory.SetBounds(entries, bytes) }

// CacheStats returns the counters of both caches.
func (b *Builder) CacheStats() (cache.MemoryStats, cache.DiskStats) {
	return b.memory.Stats(), b.disk.Stats()
}

// Build returns a reference to the recipe's program. If ctx ends first and nobody else waits, a worker is
// stopped, while a driver finishes in the background.
func (b *Builder) Build(ctx context.Context, r *Recipe) (*Program, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	k := r.key(builtProgram)
	if p, ok := b.memory.Lookup(k); ok {
		return p.(*Program), nil
	}
	var u *unit // a retry does not compile C++ again
	return b.program(ctx, k, func(ctx context.Context) (p *Program, files *cache.Files, err error) {
		if u == nil {
			if u, err = b.translate(ctx, r); err != nil {
				return nil, nil, err
			}
		}
		if u.Language == backend.OpenCLC {
			return b.fromText(ctx, k, u)
		}
		p, err = b.fromUnits(ctx, assembly{Units: []*unit{u}})
		return p, u.files, err
	})
}

// Compile checks that a recipe compiles, and keeps the result for Link.
func (b *Builder) Compile(ctx context.Context, r *Recipe) error {
	_, err := b.unit(ctx, r)
	return err
}

// Link returns a reference to the program that the recipes make together. It compiles those that are not in the
// caches, or whose headers have changed.
func (b *Builder) Link(ctx context.Context, recipes []*Recipe) (*Program, error) {
	if len(recipes) == 0 {
		return nil, errors.New("there is nothing to link")
	}
	a := assembly{Link: true}
	var digests strings.Builder
	for _, r := range recipes {
		u, err := b.unit(ctx, r)
		if err != nil {
			return nil, err
		}
		a.Units = append(a.Units, u)
		digests.WriteString(u.digest().String())
	}
	return b.program(ctx, key{product: linkedProgram, code: digests.String()}, func(ctx context.Context) (*Program, *cache.Files, error) {
		p, err := b.fromUnits(ctx, a)
		return p, a.files(), err
	})
}

func (b *Builder) unit(ctx context.Context, r *Recipe) (*unit, error) {
	if r.Language == backend.Native {
		return nil, fmt.Errorf("a native binary cannot be linked: %w", errors.ErrUnsupported)
	}
	k := r.key(compiledUnit)
	v, err := b.get(ctx, k, func(ctx context.Context) (built, error) {
		u, err := b.translate(ctx, r)
		if err == nil && u.Language == backend.OpenCLC {
			err = b.compileText(ctx, k, u)
		}
		if err != nil {
			return built{}, err
		}
		return built{Value: u, Bytes: k.size() + int64(len(u.Code)+len(u.Object)), Files: u.files}, nil
	})
	u, _ := v.(*unit)
	return u, err
}

var errStateful = errors.New("the program has variables of its own")

// program shares what build makes, unless it is stateful: then no two callers may see each other's variables.
func (b *Builder) program(ctx context.Context, k key, build func(context.Context) (*Program, *cache.Files, error)) (*Program, error) {
	for {
		v, err := b.get(ctx, k, func(ctx context.Context) (built, error) {
			p, files, err := build(ctx)
			if err != nil {
				return built{}, err
			}
			if p.Stateful {
				files = cache.Unknown(errStateful) // which is not kept
			}
			return built{Value: p, Bytes: k.size() + p.size, Files: files}, nil
		})
		if err != nil {
			return nil, err
		}
		p := v.(*Program)
		if !p.Stateful || !p.taken.Swap(true) {
			return p, nil
		}
		p.Drop()
	}
}

// get holds the context for a build, which may outlive its callers and the device.
func (b *Builder) get(ctx context.Context, k key, build func(context.Context) (built, error)) (cache.Value, error) {
	return b.memory.Get(ctx, k, func(ctx context.Context) (built, error) {
		if !b.context.TryRetain() {
			return built{}, own.ErrClosed
		}
		defer b.context.Drop()
		return build(ctx)
	})
}
