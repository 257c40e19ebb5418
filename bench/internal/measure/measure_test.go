package measure_test

import (
	"fmt"
	"time"

	"github.com/gosycl/gosycl/bench/internal/measure"
)

func ExampleBest() {
	// A loop whose calls take each, with a clock that costs 50 ns and a machine that stalls every third sample.
	loop := func(each time.Duration) measure.Loop {
		samples := 0
		return func(_, calls int) (time.Duration, error) {
			took := time.Duration(calls)*each + 50
			if samples++; samples%3 == 0 {
				took *= 5
			}
			return took, nil
		}
	}
	seconds, err := measure.Best(12*time.Millisecond, loop(10), loop(time.Second))
	fmt.Printf("%.3g %v\n", seconds, err)
	// Output: [1e-08 1] <nil>
}

func ExampleGeometricMean() {
	fmt.Printf("%.3g\n", measure.GeometricMean([]float64{0.5, 8}))
	// Output: 2
}
