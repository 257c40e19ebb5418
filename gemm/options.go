package gemm

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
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

// setOptions stores the options' values and returns what they add to the form.
func (p *Plan[T]) setOptions(options []Option) (f form, err error) {
	for i := range options {
		switch o := &options[i]; o.kind {
		case biasOption:
			if o.size != sizeOf[T]() {
				return 0, fmt.Errorf("gemm: the bias is float%d and the matrices are float%d", 8*o.size, 8*sizeOf[T]())
			}
			f = f&^biasBits | form(o.bias)<<biasShift
			p.args.Bias, p.biasLen = o.values, o.n
		case clampOption:
			if !(o.low <= o.high) {
				return 0, fmt.Errorf("gemm: cannot clamp to the range from %v to %v", o.low, o.high)
			}
			f |= clamped
			*scalar[T](&p.args.Low), *scalar[T](&p.args.High) = T(o.low), T(o.high)
		case threadsOption:
			if o.n < 0 {
				return 0, fmt.Errorf("gemm: cannot use %d threads", o.n)
			}
			p.threads = o.n
		case batchOption:
			p.batched, p.count, p.strides = true, o.n, o.strides
		}
	}
	return f, nil
}
