package device

import (
	"errors"
	"slices"
	"testing"
	"unsafe"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/internal/gemmtest"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type buffer = sycl.Buffer[float32]

// hosted is an operand of the suite, with what it takes to find its rows.
type hosted struct {
	values                    []float32
	rows, columns, ld, stride int
}

func (h hosted) low() int  { return int(uintptr(unsafe.Pointer(unsafe.SliceData(h.values))) / 4) }
func (h hosted) high() int { return h.low() + len(h.values) }

// runs returns the parts to copy: everything, unless the operand is gigabytes of gaps.
func (h hosted) runs(count int) (runs [][2]int) {
	if len(h.values) < 1<<24 {
		return [][2]int{{0, len(h.values)}}
	}
	for i := range count * h.rows {
		at := i/h.rows*h.stride + i%h.rows*h.ld
		runs = append(runs, [2]int{at, at + h.columns})
	}
	return runs
}

// multiply does a call of the suite on the device. Operands that share host memory share a buffer.
func multiply(r Rig, g *GEMM, c gemmtest.Call[float32]) (err error) {
	var made []*buffer
	defer func() {
		for _, b := range made {
			err = errors.Join(err, b.Close())
		}
	}()
	keep := func(b *buffer, failure error) *buffer {
		made, err = append(made, b), errors.Join(err, failure)
		return b
	}
	var options []Option
	count := 1
	if c.Batched {
		count, options = c.Count, append(options, Batch(c.Count, c.StrideA, c.StrideB, c.StrideC))
	}
	operands := []hosted{{c.A, c.M, c.K, c.LDA, c.StrideA}, {c.B, c.K, c.N, c.LDB, c.StrideB}, {c.C, c.M, c.N, c.LDC, c.StrideC}}
	for i, transposed := range []bool{c.TransA, c.TransB} {
		if o := &operands[i]; transposed {
			o.rows, o.columns = o.columns, o.rows
		}
	}
	var buffers [3]*buffer
	var offsets [3]int
	shared := map[[2]int]*buffer{}
	for i, o := range operands {
		span := [2]int{o.low(), o.high()}
		for _, other := range slices.Concat(operands, operands) {
			if other.low() < span[1] && span[0] < other.high() {
				span = [2]int{min(span[0], other.low()), max(span[1], other.high())}
			}
		}
		if shared[span] == nil {
			shared[span] = keep(sycl.Alloc[float32](r.Device, span[1]-span[0], sycl.Uninitialized()))
		}
		offsets[i] = o.low() - span[0]
		buffers[i] = keep(shared[span].View(0, o.high()-span[0]))
		for _, run := range o.runs(count) {
			part := keep(buffers[i].View(offsets[i]+run[0], offsets[i]+run[1]))
			err = errors.Join(err, sycl.Write(r.Context(), r.Queue, part, o.values[run[0]:run[1]]))
		}
	}
	options = append(options, Offsets(offsets[0], offsets[1], offsets[2]),
		[]Option{{}, ReLU(), Clamp(float64(c.Low), float64(c.High))}[c.Activation])
	if c.Bias != gemmtest.NoBias {
		bias := keep(sycl.Upload(r.Context(), r.Queue, c.BiasValues))
		options = append(options, []Option{{}, BiasPerColumn(bias), BiasPerRow(bias)}[c.Bias])
	}
	if err != nil {
		r.Error(err)
		return err
	}
	err = g.Sgemm(r.Context(), r.Queue, gemm.Transpose(c.TransA), gemm.Transpose(c.TransB), c.M, c.N, c.K,
		c.Alpha, buffers[0], c.LDA, buffers[1], c.LDB, c.Beta, buffers[2], c.LDC, options...)
	for _, run := range operands[2].runs(count) {
		part := keep(buffers[2].View(offsets[2]+run[0], offsets[2]+run[1]))
		err = errors.Join(err, sycl.Read(r.Context(), r.Queue, c.C[run[0]:run[1]], part))
	}
	return err
}

func conform(r Rig, l ladder) {
	g := Keep(New(r.Device))(r)
	g.ladder.Store(&l)
	gemmtest.Suite[float32]{
		Multiply:    func(c gemmtest.Call[float32]) error { return multiply(r, g, c) },
		SmallMemory: r.Info.MaxAllocation < 9<<30,
	}.Run(r.T)
}

func TestConformance(t *testing.T) {
	Each(t, func(r Rig) { conform(r, defaultLadder(&r.Info)) })
}

func TestOnLevelZero(t *testing.T) { OnLevelZero(t) }

// The kernels for GPUs run on the Intel CPU device, which has sub-groups, with costs that favour parts.
func TestConformanceOfGPUKernels(t *testing.T) {
	for _, tile := range []tile{localTile(16, 32, 16, 4, 4, 2, 0).peeled(), subGroupTile(16, 64, 4, 8, 2)} {
		t.Run(string(tile.Family), func(t *testing.T) {
			conform(Open(t, Find(t, "intel-cpu").ID), ladder{{tile, costs{3: 1}, costs{3: 1}}})
		})
	}
}
