package include_test

import (
	"fmt"
	"io/fs"
	"log"
	"testing"

	"github.com/gosycl/gosycl/include"
	"github.com/gosycl/gosycl/internal/testenv"
)

// The package sycljit compiles and runs the headers.
func TestMain(m *testing.M) { testenv.Main(m) }

func Example() {
	names, err := fs.Glob(include.FS, "gosycl/*.hpp")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names)
	// Output: [gosycl/atomic.hpp gosycl/group.hpp gosycl/ids.hpp gosycl/kernel.hpp gosycl/local.hpp gosycl/math.hpp gosycl/types.hpp]
}
