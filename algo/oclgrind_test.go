package algo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/kernelgen"
)

func TestCleanUnderOclgrind(t *testing.T) {
	UnderOclgrind(t, everyGeometry, func(report string) { require.Empty(t, report) })
}

func everyGeometry(r Rig) {
	t := r.T
	check := func(n int) {
		checkMap(r, n, 0)
		checkMap(r, n, 35)
		checkReductions[float32](r, randoms[float32](n, -200, 200))
	}
	gpu, cpu := kernelgen.For("gpu", 1024), kernelgen.For("cpu", 1024)
	use(t, gpu)
	check(4500)
	use(t, cpu)
	check(1100)
	useSmall(t)
	for _, n := range []int{0, 1, 64, 333} {
		check(n)
	}
	checkChain(r, 333)
}
