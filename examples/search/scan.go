package main

import (
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"slices"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/device"
	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
)

//go:embed maxima.cl
var source string

// newIndex falls back on the CPU only if no device was asked for.
func newIndex(ctx context.Context, m matrix, selector string) (*index, error) {
	x := &index{matrix: m, device: "none", idle: make(chan scan, lanes)}
	if selector == "none" {
		return x, x.onCPU()
	}
	dev, err := sycl.Open(selector)
	if selector == "" && errors.Is(err, sycl.ErrNoDevice) {
		slog.Warn("using the CPU GEMM", "reason", err)
		return x, x.onCPU()
	} else if err != nil {
		return nil, err
	}
	x.owned = append(x.owned, dev)
	if err := x.onDevice(ctx, dev); err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

func (x *index) onCPU() error {
	packed, err := gemm.Pack(gemm.Trans, x.dim, x.rows, x.values, x.dim)
	if err != nil {
		return err
	}
	for range lanes {
		scores := make([]float32, x.rows)
		x.idle <- func(query []float32) (maxima []float32, err error) {
			err = packed.Mul(gemm.NoTrans, 1, 1, query, x.dim, 0, scores, x.rows)
			for block := range slices.Chunk(scores, blockRows) {
				maxima = append(maxima, slices.Max(block))
			}
			return maxima, err
		}
	}
	return nil
}

// onDevice keeps a queue and a graph for each lane. They keep the rest alive.
func (x *index) onDevice(ctx context.Context, dev *sycl.Device) error {
	x.device = dev.Info().ID
	program, err := dev.Build(ctx, sycl.OpenCLC(source))
	if err != nil {
		return err
	}
	defer program.Close()
	kernel, err := program.Kernel("block_maxima")
	if err != nil {
		return err
	}
	defer kernel.Close()
	blas, err := device.New(dev)
	if err != nil {
		return err
	}
	defer blas.Close()

	var embeddings *sycl.Buffer[float32]
	for range lanes {
		q, err := dev.NewQueue()
		if err != nil {
			return err
		}
		x.owned = append(x.owned, q)
		if embeddings == nil {
			if embeddings, err = sycl.Upload(ctx, q, x.values); err != nil {
				return err
			}
			defer embeddings.Close()
		}

		in, out := make([]float32, x.dim), make([]float32, (x.rows+blockRows-1)/blockRows)
		g := graph.New(dev)
		temporary := func(n int) *sycl.Buffer[float32] { return graph.Alloc[float32](g, n, graph.Uninitialized()) }
		query, scores, maxima := temporary(x.dim), temporary(x.rows), temporary(len(out))
		graph.Write(g, query, in)
		_, _ = g.Record(q, func() error { // Finalize returns any error
			return blas.Sgemm(ctx, q, gemm.NoTrans, gemm.Trans, 1, x.rows, x.dim, 1, query, x.dim, embeddings, x.dim, 0, scores, x.rows)
		})
		g.Launch(kernel, sycl.Range(len(out)), scores, int32(x.rows), int32(blockRows), maxima)
		graph.Read(g, out, maxima)
		exec, err := g.Finalize()
		if err != nil {
			return errors.Join(err, g.Close())
		}
		x.owned = append(x.owned, exec)

		lane := func(query []float32) ([]float32, error) {
			copy(in, query)
			err := errors.Join(exec.Run(q), q.Wait(context.Background()))
			return slices.Clone(out), err
		}
		// Drivers leave some compiling to the first run, which no request should pay for.
		if _, err := lane(x.row(0)); err != nil {
			return err
		}
		x.idle <- lane
	}
	return nil
}
