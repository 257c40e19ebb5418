package core

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/kernelgen"
)

// Generated is a kernel of package kernelgen that has been built. Drop releases it.
type Generated struct {
	*Kernel
	Source *kernelgen.Kernel
}

// generatedEntry is what the cache of programs holds for one, so that its bounds cover generated kernels too.
type generatedEntry struct {
	*Program
	source *kernelgen.Kernel
}

// Geometries returns how generated kernels divide their work on the device.
func (c *Context) Geometries() kernelgen.Geometries {
	return kernelgen.For(c.Info.Type, min(c.Info.MaxGroupSize, c.Info.MaxGroupSides[0]))
}

// Cached returns the kernel that Generate has made under a name, if it is still there.
func (c *Context) Cached(name string) (Generated, bool) {
	v, ok := c.builder.memory.Lookup(key{product: generatedProgram, code: name})
	if !ok {
		return Generated{}, false
	}
	g, err := v.(*generatedEntry).take()
	return g, err == nil
}

// Generate builds a kernel, and keeps it under a name that stands for all of the source.
func (c *Context) Generate(ctx context.Context, name string, source *kernelgen.Kernel) (Generated, error) {
	isDouble := func(p kernelgen.Param) bool { return p.Type == kernelgen.Double }
	if !c.Info.Float64 && slices.ContainsFunc(source.Params, isDouble) {
		return Generated{}, fmt.Errorf("%s has no float64: %w", c.Info.Name, errors.ErrUnsupported)
	}
	b, k := c.builder, key{product: generatedProgram, code: name}
	v, err := b.get(ctx, k, func(ctx context.Context) (built, error) {
		r := &Recipe{Language: backend.OpenCLC, Code: source.Text}
		u, err := b.translate(ctx, r)
		if err != nil {
			return built{}, err
		}
		var p *Program
		if u.Language == backend.OpenCLC {
			p, _, err = b.fromText(ctx, r.key(builtProgram), u)
		} else {
			p, err = b.fromUnits(ctx, assembly{Units: []*unit{u}})
		}
		if err != nil {
			return built{}, err
		}
		return built{Value: &generatedEntry{p, source}, Bytes: k.size() + int64(len(source.Text)) + p.size}, nil
	})
	if err != nil {
		return Generated{}, err
	}
	return v.(*generatedEntry).take()
}

// take exchanges a reference to the entry for one to its kernel.
func (e *generatedEntry) take() (Generated, error) {
	defer e.Drop()
	k, err := e.Kernel(e.source.Name)
	return Generated{k, e.source}, err
}

// Operand is an argument of a generated kernel: a view, or else the bits of a number.
type Operand struct {
	View *View
	Bits uint64
}

// Shifted reports whether the operands need a kernel that is shifted.
func Shifted(operands []Operand) bool {
	return slices.ContainsFunc(operands, func(o Operand) bool { return o.View != nil && o.View.shifted() })
}

func (v *View) shifted() bool { return v.offset%kernelgen.VectorAlignment != 0 || v.slack() != 0 }

// slack is the bytes from the nearest place that a kernel can be given up to the view.
func (v *View) slack() int { return v.offset % v.memory.context.Info.ViewAlignment }

// Collides reports whether v and w share bytes in any other way than element for element.
func (v *View) Collides(w *View) bool {
	return v.overlaps(w) && (v.Extent() != w.Extent() || v.Element.Size != w.Element.Size)
}

// command returns a launch over n elements, with its arguments in args. It holds no references.
func (g Generated) command(args []Arg, operands []Operand, n int, flag uint64) Command {
	next := len(operands)
	set := func(i int, bits uint64) {
		args[i].Value = binary.LittleEndian.AppendUint64(args[i].Value[:0], bits)[:g.Signature.Params[i].Size]
	}
	set(next, uint64(n))
	set(next+1, flag)
	next += 2
	for i, o := range operands {
		if args[i].View = o.View; o.View == nil {
			set(i, o.Bits)
		} else if g.Source.Shifted {
			set(next, uint64(o.View.slack()/o.View.Element.Size))
			next++
		}
	}
	groups, size := g.Source.Groups(n), g.Source.GroupSize
	return Command{
		Op: OpLaunch, Kernel: g.Kernel, Args: args, Generated: g.Source,
		Range: backend.Range{Dims: 1, Global: [3]int{groups * size, 1, 1}, Local: [3]int{size, 1, 1}},
	}
}

// Command returns a stored command that runs the kernel over n elements.
func (g Generated) Command(operands []Operand, n int) *Command {
	return new(g.command(make([]Arg, len(g.Signature.Params)), operands, n, 0))
}

// Operand returns argument i of a launch.
func (c *Command) Operand(i int) Operand {
	var bits [8]byte
	copy(bits[:], c.Args[i].Value)
	return Operand{c.Args[i].View, binary.LittleEndian.Uint64(bits[:])}
}

// Run queues a generated kernel over n elements, after the queue's earlier commands and before its later
// ones. The caller has checked the operands, and holds them.
func (q *Queue) Run(g Generated, operands []Operand, n int, flag uint64) error {
	// A graph finds the order from the use of memory, and barriers would keep it from fusing.
	fenced := q.Options.OutOfOrder && q.Recorder() == nil
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.command(g.scratch, operands, n, flag)
	defer func() {
		for i := range operands {
			g.scratch[i].View = nil
		}
	}()
	if fenced && !q.idle() {
		if _, err := q.submit(&Command{Op: OpBarrier}, nil, false); err != nil {
			return err
		}
	}
	_, err := q.submit(&c, nil, false)
	if fenced && err == nil {
		_, err = q.submit(&Command{Op: OpBarrier}, nil, false)
	}
	return err
}

// Planner is a Recorder whose graph has memory of its own.
type Planner interface {
	// Temporary returns a planned view of uninitialised elements.
	Temporary(element *Type, n int) (*View, error)
}

// Temporary returns uninitialised elements for the commands that follow on q. While q is recorded they are the
// graph's, so that executables which run side by side do not share them.
func (q *Queue) Temporary(element *Type, n int) (*View, error) {
	if p, ok := q.Recorder().(Planner); ok {
		return p.Temporary(element, n)
	}
	return q.Context.AllocPooled(backend.DeviceMemory, element, n, false)
}

// Overwrites reports whether a launch is known to set all of argument i and to read none of it.
func (c *Command) Overwrites(i int) bool {
	if c.Generated == nil || i >= c.Generated.Outputs {
		return false
	}
	return !slices.ContainsFunc(c.Args[c.Generated.Outputs:], func(a Arg) bool { return a.View != nil && a.View.overlaps(c.Args[i].View) })
}

// CheckChange refuses a change to a generated launch that its kernel was not made for.
func (c *Command) CheckChange(old *Command) error {
	g := c.Generated
	if g == nil {
		return nil
	}
	sameValue := func(a, b Arg) bool { return slices.Equal(a.Value, b.Value) }
	if fixed := len(g.Params); c.Range != old.Range || !slices.EqualFunc(c.Args[fixed:], old.Args[fixed:], sameValue) {
		return fmt.Errorf("its range is fixed, and so are its arguments from %d on", fixed)
	}
	for i := range g.Params {
		switch v, was := c.Args[i].View, old.Args[i].View; {
		case v == nil:
		case v.Size != was.Size || v.Element.Scalar != was.Element.Scalar:
			return fmt.Errorf("argument %d must stay %d elements of %v", i, was.Len(), was.Element.Go)
		case v.slack() != was.slack() || v.shifted() && !g.Shifted:
			return fmt.Errorf("argument %d must stay aligned as it was: %w", i, errors.ErrUnsupported)
		case slices.ContainsFunc(c.Args[:g.Outputs], func(out Arg) bool { return out.View.Collides(v) }):
			return fmt.Errorf("argument %d would overlap a part of the destination", i)
		}
	}
	return nil
}
