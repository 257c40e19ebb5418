//go:build linux

// Command gemm times gosycl's GEMM beside OpenBLAS, BLIS, MKL, oneDNN and libxsmm, which `make setup-bench`
// installs. Each peer is called from C in a process of its own, on the same pages as gosycl, and in turn with it.
// The program needs gcc where it runs, and leaves out the peers that it does not find.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/gemm"
)

type config struct {
	isa, folder, svg string
	chosen, elements []string
	libraries        []string
	shapes           []shape
	count, threads   int
	seed             uint64
	budget           time.Duration
	verbose          bool
}

func (c *config) threadsFor(class class) int {
	switch {
	case c.threads > 0:
		return c.threads
	case class.allCores:
		return runtime.GOMAXPROCS(0)
	}
	return 1
}

// listFlag defines a flag that takes some of allowed, separated by commas.
func listFlag(list *[]string, name, usage string, allowed []string) {
	flag.Func(name, usage+": "+strings.Join(allowed, ","), func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if !slices.Contains(allowed, item) {
				return fmt.Errorf("%q is none of %s", item, strings.Join(allowed, ", "))
			}
			*list = append(*list, item)
		}
		return nil
	})
}

func parseFlags() *config {
	c := new(config)
	var names []string
	for _, class := range classes {
		names = append(names, class.name)
	}
	names = append(names, singles...)
	elements := []string{"float32", "float64"}
	listFlag(&c.chosen, "class", "the `classes` to run, by default all", names)
	listFlag(&c.elements, "type", "the `types` to run, by default both", elements)
	flag.Func("shape", "run these `shapes`, such as 16x3072x768:NT or 64x64x64:NN:4096 with a stride, in the manner of --class", func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			s, err := parseShape(item)
			if err != nil {
				return err
			}
			c.shapes = append(c.shapes, s)
		}
		return nil
	})
	flag.Func("lib", "the `file` of another peer, which exports cblas_sgemm or sgemm_; may be repeated", func(path string) error {
		path, err := filepath.Abs(path)
		c.libraries = append(c.libraries, path)
		return err
	})
	flag.StringVar(&c.isa, "isa", "", "avx2 caps gosycl and every peer; avx512 insists on it; by default each uses its best")
	flag.StringVar(&c.folder, "peers", filepath.Join(cgo.SetupDir(), "peers"), "the `folder` of the peers' libraries")
	flag.StringVar(&c.svg, "svg", "", "write a plot to this `file`")
	flag.IntVar(&c.count, "n", 12, "shapes in each class")
	flag.IntVar(&c.threads, "threads", 0, "threads for all; by default one, and all cores for the class parallel")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed that shapes are drawn from")
	flag.DurationVar(&c.budget, "time", 9*time.Millisecond, "time for each library on each shape")
	flag.BoolVar(&c.verbose, "v", false, "print a row for each shape, worst ratio first")
	flag.Parse()
	if flag.NArg() > 0 || c.count < 1 || c.threads < 0 || c.budget <= 0 || !slices.Contains([]string{"", "avx2", "avx512"}, c.isa) {
		fmt.Fprintln(os.Stderr, "gemm takes only flags; --n and --time are positive, and --isa is avx2 or avx512")
		flag.Usage()
		os.Exit(2)
	}
	if c.elements == nil {
		c.elements = elements
	}
	if c.shapes != nil {
		c.verbose = true
		names = []string{"large"}
	}
	if c.chosen == nil {
		c.chosen = names
	}
	return c
}

func main() {
	log.SetFlags(0)
	if err := run(parseFlags()); err != nil {
		log.Fatal(err)
	}
}

func run(c *config) error {
	if c.isa == "avx512" && !hasAVX512() {
		return errors.New("this processor lacks AVX-512")
	}
	b := &bench{config: c, programs: map[string]string{}, rivals: map[int][]*process{}}
	var errs [4]error
	b.memory, errs[0] = newMemory()
	b.scratch, errs[1] = os.MkdirTemp("", "gosycl-bench")
	c.folder, errs[2] = filepath.Abs(c.folder)
	errs[3] = os.Setenv("GOSYCL_GEMM_ISA", c.isa)
	defer b.close()
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}

	title := fmt.Sprintf("%s, %s", cpuid.CPU.BrandName, gemm.ISA())
	fmt.Printf("%s, %d cores, seed %d\n\n", title, runtime.GOMAXPROCS(0), c.seed)
	b.peersFor(max(c.threads, 1))
	var all []series
	var notes []string
	for _, element := range c.elements {
		runType := runAll[float32]
		if element == "float64" {
			runType = runAll[float64]
		}
		results, lines, err := runType(b)
		if err != nil {
			return err
		}
		all, notes = append(all, results...), append(notes, lines...)
	}
	if slices.ContainsFunc(all, func(s series) bool { return s.results[0].limit > 0 }) {
		notes = append(notes, "Limit: the ratio of a library that ran at the FMA peak, or took only the time to read A and B where that is longer")
	}
	if most, ok := allocations(all); ok {
		notes = append(notes, fmt.Sprintf("Allocations in a call of a small shape: %g", most))
	}
	if len(all) > 0 {
		fmt.Printf("\n%v", summary(all))
	}
	fmt.Println()
	for _, class := range classes {
		if c.shapes == nil && slices.Contains(c.chosen, class.name) {
			fmt.Printf("- %s: %s\n", class.name, class.about)
		}
	}
	for _, note := range notes {
		fmt.Println("-", note)
	}
	if c.svg != "" {
		return os.WriteFile(c.svg, plot(title, all), 0o666)
	}
	return nil
}

// runAll runs all that was chosen for one type.
func runAll[T float](b *bench) (all []series, notes []string, err error) {
	for _, class := range classes {
		if !slices.Contains(b.chosen, class.name) {
			continue
		}
		s, err := runClass[T](b, class)
		if err != nil {
			return nil, nil, err
		}
		if all = append(all, s); b.verbose {
			fmt.Printf("\n%v", s.details())
		}
	}
	measurements := map[string]func(*bench) (string, error){"peak": besidePeak[T], "first": firstCall[T], "batch": besideCalls[T]}
	if sizeOf[T]() == 8 {
		measurements["gonum"] = besideGonum
	}
	for _, name := range singles {
		if f := measurements[name]; f != nil && slices.Contains(b.chosen, name) {
			note, err := f(b)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", name, err)
			}
			notes = append(notes, note)
		}
	}
	return all, notes, nil
}

func (b *bench) close() {
	for _, rivals := range b.rivals {
		for _, r := range rivals {
			r.stop()
		}
	}
	for _, r := range b.bounds {
		r.stop()
	}
	os.RemoveAll(b.scratch)
}
