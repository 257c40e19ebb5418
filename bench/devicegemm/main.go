// Command devicegemm times gemm/device beside CLBlast and cuBLAS on one GPU, and prints Markdown tables.
// A peer that is not installed is left out. Every result is checked before it is timed.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/sycl"
)

var (
	selector = flag.String("device", "opencl:gpu", "an OpenCL device")
	side     = flag.Int("side", 4096, "the side of the large product; the other shapes scale with it")
	count    = flag.Int("shapes", 32, "the number of random shapes, and of skinny ones")
	seed     = flag.Uint64("seed", 1, "chooses the shapes")
	budget   = flag.Duration("time", 30*time.Millisecond, "time for each figure")
)

// A rival multiplies dense matrices at the start of its own copies of the inputs.
type rival interface {
	multiply(s shape) error
	wait() error
	read(c []float32) error
	Close() error
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *side < 128 || *count < 1 {
		return errors.New("-side must be at least 128, and -shapes at least 1")
	}
	a, b := make([]float32, *side**side), make([]float32, *side**side)
	for i := range a {
		a[i], b[i] = rand.Float32()-0.5, rand.Float32()-0.5
	}
	dev, err := sycl.Open(*selector)
	if err != nil {
		return err
	}
	defer dev.Close()
	us, err := openOurs(context.Background(), dev, a, b)
	if err != nil {
		return err
	}
	defer us.Close()
	info := dev.Info()
	fmt.Printf("%s, driver %s; tuned: %v; seed %d\n\n", info.Name, info.DriverVersion, us.Tuned(), *seed)

	names, rivals := []string{"gosycl"}, []rival{us}
	for i, open := range []func(sycl.DeviceInfo, []float32, []float32) (rival, error){openCLBlast, openCuBLAS} {
		name := []string{"CLBlast", "cuBLAS"}[i]
		peer, err := open(info, a, b)
		if err != nil {
			log.Printf("%s is left out: %v", name, err)
			continue
		}
		defer peer.Close()
		names, rivals = append(names, name), append(rivals, peer)
	}

	shapeColumns, summaryColumns := []string{"Shape", "gosycl µs", "TFLOP/s"}, []string{"Speed relative to"}
	for _, name := range names[1:] {
		shapeColumns, summaryColumns = append(shapeColumns, name+" µs", "ratio"), append(summaryColumns, name+", geometric mean", "worst")
	}
	details, summary := table.New(shapeColumns...), table.New(summaryColumns...)
	defer func() { fmt.Print(details, "\n", summary) }()
	summarize := func(name string, ratios [][]float64) {
		row := []string{name}
		for _, r := range ratios {
			row = append(row, fmt.Sprintf("%.2f", measure.GeometricMean(r)), fmt.Sprintf("%.2f", slices.Min(r)))
		}
		summary.Add(row...)
	}
	both := make([][]float64, len(rivals)-1)
	for i, set := range shapeSets(*side, *count, *seed) {
		ratios := make([][]float64, len(both))
		for _, s := range set.shapes {
			seconds, err := race(s, names, rivals, a, b)
			if err != nil {
				return fmt.Errorf("%v: %w", s, err)
			}
			row := []string{s.String(), fmt.Sprintf("%.1f", seconds[0]*1e6), fmt.Sprintf("%.2f", 2e-12*float64(s.m*s.n*s.k)/seconds[0])}
			for peer, t := range seconds[1:] {
				row = append(row, fmt.Sprintf("%.1f", t*1e6), fmt.Sprintf("%.2f", t/seconds[0]))
				if ratios[peer] = append(ratios[peer], t/seconds[0]); i > 0 {
					both[peer] = append(both[peer], t/seconds[0])
				}
			}
			details.Add(row...)
		}
		summarize(set.name, ratios)
	}
	summarize("random and skinny", both)
	return nil
}

// race returns the seconds of a call of each rival, among calls that are queued back to back.
func race(s shape, names []string, rivals []rival, a, b []float32) ([]float64, error) {
	var loops []measure.Loop
	c := make([]float32, s.m*s.n)
	for i, r := range rivals {
		if err := cmp.Or(r.multiply(s), r.read(c), check(s, a, b, c)); err != nil {
			return nil, fmt.Errorf("%s: %w", names[i], err)
		}
		loops = append(loops, measure.Timed(func(calls int) error {
			for range calls {
				if err := r.multiply(s); err != nil {
					return err
				}
			}
			return r.wait()
		}))
	}
	return measure.Best(*budget, loops...)
}

// check compares a sample of c with float64 sums, closely enough to tell float32 from TF32.
func check(s shape, a, b, c []float32) error {
	var wrong, size float64
	for range 200 {
		i, j := rand.IntN(s.m), rand.IntN(s.n)
		var want float64
		for term := range s.k {
			x, y := i*s.k+term, term*s.n+j
			if s.transA {
				x = term*s.m + i
			}
			if s.transB {
				y = j*s.k + term
			}
			want += float64(a[x]) * float64(b[y])
		}
		wrong, size = math.Hypot(wrong, float64(c[i*s.n+j])-want), math.Hypot(size, want)
	}
	if !(wrong < 2e-5*size) {
		return fmt.Errorf("the relative error is %.1e", wrong/size)
	}
	return nil
}
