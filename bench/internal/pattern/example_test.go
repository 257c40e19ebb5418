package pattern_test

import (
	"fmt"

	"github.com/gosycl/gosycl/bench/internal/pattern"
)

func ExampleYardsticks() {
	p := pattern.Program{
		Sizes: []int64{512, 128, 256},
		Steps: []pattern.Step{{Write: 0}, {Reads: []int{0}, Write: 1}, {Reads: []int{1}, Write: 2}},
	}
	fmt.Println(pattern.Yardsticks(p.InOrder(), 128))
	// Output: 896 640
}
