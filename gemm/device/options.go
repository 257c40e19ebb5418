package device

import (
	"math"

	"github.com/gosycl/gosycl/sycl"
)

// Option adds to a product. Of two options of a kind, the later counts.
type Option struct {
	kind      optionKind
	bias      *sycl.Buffer[float32]
	count     int
	each      [3]int // for A, B and C
	low, high float64
}

type optionKind uint8

const (
	_ optionKind = iota
	columnBiasOption
	rowBiasOption
	clampOption
	batchOption
	offsetsOption
)

// BiasPerColumn adds element j of bias to each element of column j, as a dense layer does. It takes n values.
func BiasPerColumn(bias *sycl.Buffer[float32]) Option {
	return Option{kind: columnBiasOption, bias: bias}
}

// BiasPerRow adds element i of bias to each element of row i. It takes m values.
func BiasPerRow(bias *sycl.Buffer[float32]) Option { return Option{kind: rowBiasOption, bias: bias} }

// Clamp limits the results to the range from low to high, after the bias. A NaN stays a NaN.
func Clamp(low, high float64) Option { return Option{kind: clampOption, low: low, high: high} }

// ReLU replaces negative results by zero. It is Clamp from 0 to infinity.
func ReLU() Option { return Clamp(0, math.Inf(1)) }

// Batch does count products of one shape. Product i finds its matrices i strides into a, b and c. A stride of 0
// shares one A or B among all, and all share the bias.
func Batch(count, strideA, strideB, strideC int) Option {
	return Option{kind: batchOption, count: count, each: [3]int{strideA, strideB, strideC}}
}

// Offsets starts the matrices so many elements into their buffers. Unlike the start of a view, these may be
// anywhere on every device.
func Offsets(a, b, c int) Option { return Option{kind: offsetsOption, each: [3]int{a, b, c}} }
