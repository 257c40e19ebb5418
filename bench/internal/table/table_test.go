package table_test

import (
	"fmt"

	"github.com/gosycl/gosycl/bench/internal/table"
)

func Example() {
	t := table.New("Shape", "µs")
	t.Add("8³", "0.02")
	t.Add("1024³", "9000")
	fmt.Print(t)
	// Output:
	// | Shape |   µs |
	// |-------|-----:|
	// | 8³    | 0.02 |
	// | 1024³ | 9000 |
}
