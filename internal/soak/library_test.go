package soak

import (
	"github.com/gosycl/gosycl/algo"
	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/device"
	"github.com/gosycl/gosycl/graph"
)

// product is C = A*B + C, of whole numbers so small that each order of summing gives the same result.
type product struct {
	m, n, k       int
	a, b, c, want []float32
}

func (j *job) product(m, n, k int) product {
	matrix := func(size int) []float32 {
		elements := make([]float32, size)
		for i := range elements {
			elements[i] = float32(j.IntN(9) - 4)
		}
		return elements
	}
	p := product{m, n, k, matrix(m * k), matrix(k * n), matrix(m * n), make([]float32, m*n)}
	for i := range p.want {
		p.want[i] = p.c[i]
		for l := range k {
			p.want[i] += p.a[i/n*k+l] * p.b[l*n+i%n]
		}
	}
	return p
}

// hostGEMM has far more shapes than the GEMM keeps code for, and now and then releases that code under other calls.
func hostGEMM(j *job) {
	p := j.product(1+j.IntN(80), 1+j.IntN(80), 1+j.IntN(80))
	switch j.IntN(3) {
	case 0:
		check(gemm.Sgemm(gemm.NoTrans, gemm.NoTrans, p.m, p.n, p.k, 1, p.a, p.k, p.b, p.n, 1, p.c, p.n))
	case 1:
		check(must(gemm.Pack(gemm.NoTrans, p.k, p.n, p.b, p.n)).Mul(gemm.NoTrans, p.m, 1, p.a, p.k, 1, p.c, p.n))
	default:
		check(must(gemm.NewPlan[float32](gemm.NoTrans, gemm.NoTrans, p.m, p.n, p.k, 1, p.k, p.n, 1, p.n)).Run(p.a, p.b, p.c))
	}
	if j.IntN(200) == 0 {
		gemm.Release()
	}
	same("the product", p.want, p.c)
}

// deviceGEMM keeps to shapes that need few kernels, since each takes seconds to compile.
func deviceGEMM(j *job) {
	p, q, g := j.product(33+j.IntN(8), 33+j.IntN(8), 17+j.IntN(8)), j.inOrder(), keep(j, must(device.New(j.dev)))
	a, b, c := upload(j, q, p.a), upload(j, q, p.b), upload(j, q, p.c)
	check(g.Sgemm(j.ctx, q, gemm.NoTrans, gemm.NoTrans, p.m, p.n, p.k, 1, a, p.k, b, p.n, 1, c, p.n))
	j.closeSome(g, a, b)
	holds(j, q, c, p.want)
}

// everyday sums the result of two maps, which a graph fuses.
func everyday(j *job) {
	q, n, a := j.newQueue(), j.length(), j.Uint32()
	xs := j.values(n)
	x := upload(j, q, xs)
	maps := func() error {
		err := algo.Map(j.ctx, q, x, "a * x", algo.Scalar("a", a), algo.Elements("x", x))
		if err != nil {
			return err
		}
		return algo.Map(j.ctx, q, x, "a * x", algo.Scalar("a", uint32(3)), algo.Elements("x", x))
	}
	if j.heads() {
		check(maps())
	} else {
		g := keep(j, graph.New(j.dev))
		must(g.Record(q, maps))
		exec := keep(j, must(g.Finalize()))
		check(exec.Run(q))
		j.closeSome(exec)
	}
	var want uint32
	for _, v := range xs {
		want += 3 * a * v
	}
	same("the sum", []uint32{want}, []uint32{must(algo.Sum(j.ctx, q, x))})
}
