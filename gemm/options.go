package gemm

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
	"github.com/gosycl/gosycl/gemm/internal/shape"
)

// Option adds to a product. Of two options of a kind, the later counts.
type Option struct {
	kind optionKind
	bias kernel.Bias
	// values is a bias, of n elements of size bytes.
	values    unsafe.Pointer
	n, size   int
	strides   [3]int
	low, high float64
}

type optionKind uint8

const (
	_ optionKind = iota
	biasOption
	clampOption
	threadsOption
	batchOption
)

// BiasPerColumn adds bias[j] to each element of column j, as a dense layer does. It takes n values.
func BiasPerColumn[T Float](bias []T) Option { return newBias(kernel.PerColumn, bias) }

// BiasPerRow adds bias[i] to each element of row i. It takes m values.
func BiasPerRow[T Float](bias []T) Option { return newBias(kernel.PerRow, bias) }

func newBias[T Float](kind kernel.Bias, bias []T) Option {
	return Option{kind: biasOption, bias: kind, values: start(bias), n: len(bias), size: sizeOf[T]()}
}

// Clamp limits the results to the range from low to high, after the bias. A NaN stays a NaN.
func Clamp(low, high float64) Option { return Option{kind: clampOption, low: low, high: high} }

// ReLU replaces negative results by zero. It is Clamp from 0 to infinity.
func ReLU() Option { return Clamp(0, math.Inf(1)) }

// Threads caps the threads of the call. With 0 the cap is GOMAXPROCS, as it is without the option.
func Threads(n int) Option { return Option{kind: threadsOption, n: n} }

// Batch does count products of one shape. Product i finds its matrices i strides into a, b and c. A stride of 0
// shares one A or B among all, and all share the bias.
func Batch(count, strideA, strideB, strideC int) Option {
	return Option{kind: batchOption, n: count, strides: [3]int{strideA, strideB, strideC}}
}

// settings are the values of a call that have no bearing on its schedule.
type settings struct {
	kernel.Terms
	biasLen, threads int
	// backwards is the direction of a sweep. A call that threads share has a serial number.
	backwards bool
	serial    uintptr
	batch
}

type batch struct {
	batched bool
	count   int
	strides [3]int
}

func (b *batch) products() int {
	if b.batched {
		return b.count
	}
	return 1
}

func scale[T Float](set *settings, alpha, beta T) {
	*scalar[T](&set.Alpha), *scalar[T](&set.Beta) = alpha, beta
}

// apply stores the options' values, and returns the form with what they add to it.
func (set *settings) apply(f form, options []Option) (form, error) {
	size := f.elementBytes()
	for i := range options {
		switch o := &options[i]; o.kind {
		case biasOption:
			if o.size != size {
				return 0, fmt.Errorf("gemm: the bias is float%d and the matrices are float%d", 8*o.size, 8*size)
			}
			f = f&^biasBits | form(o.bias)<<biasShift
			set.Bias, set.biasLen = o.values, o.n
		case clampOption:
			if err := shape.CheckClamp(o.low, o.high); err != nil {
				return 0, fmt.Errorf("gemm: %w", err)
			}
			f |= clamped
			set.Low, set.High = word(o.low, size), word(o.high, size)
		case threadsOption:
			if o.n < 0 {
				return 0, fmt.Errorf("gemm: cannot use %d threads", o.n)
			}
			set.threads = o.n
		case batchOption:
			set.batch = batch{true, o.n, o.strides}
		}
	}
	return f, nil
}
