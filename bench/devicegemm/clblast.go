package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/gosycl/gosycl/bench/internal/cc"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/ocl"
	"github.com/gosycl/gosycl/sycl"
)

// shim passes alpha and beta in floating-point registers, which package cgo cannot. 101 is row-major.
const shim = `
typedef unsigned long size;
int CLBlastSgemm(int, int, int, size, size, size, float, void *, size, size, void *, size, size, float, void *, size, size, void **, void **);
int sgemm(int tA, int tB, size m, size n, size k, void *a, size lda, void *b, size ldb, void *c, void *queue) {
	return CLBlastSgemm(101, tA, tB, m, n, k, 1, a, 0, lda, b, 0, ldb, 0, c, 0, n, &queue, 0);
}`

const clblastNoTrans, clblastTrans uintptr = 111, 112

type clblast struct {
	api     *ocl.API
	library *cgo.Library
	sgemm   cgo.Func
	context ocl.Context
	queue   ocl.CommandQueue
	a, b, c ocl.Mem
}

func openCLBlast(info sycl.DeviceInfo, a, b []float32) (_ rival, err error) {
	var index int
	if _, err := fmt.Sscanf(info.ID, "opencl:%d", &index); err != nil {
		return nil, fmt.Errorf("%s is no OpenCL device", info.ID)
	}
	p := new(clblast)
	if p.api, err = ocl.Open(); err != nil {
		return nil, err
	}
	if err := p.load(); err != nil {
		return nil, err
	}
	platforms, err := p.api.Platforms()
	if err != nil {
		return nil, err
	}
	var devices []ocl.Device
	for _, platform := range platforms {
		more, err := p.api.Devices(platform)
		if err != nil {
			return nil, err
		}
		devices = slices.Concat(devices, more)
	}
	var errs [5]error
	p.context, errs[0] = p.api.CreateContext(nil, 1, &devices[index], 0, nil)
	p.queue, errs[1] = p.api.CreateCommandQueue(p.context, devices[index], 0)
	upload := func(values []float32) (ocl.Mem, error) {
		return p.api.CreateBuffer(p.context, ocl.MemCopyHostPtr, uintptr(4*len(values)), unsafe.Pointer(&values[0]))
	}
	p.a, errs[2] = upload(a)
	p.b, errs[3] = upload(b)
	p.c, errs[4] = upload(make([]float32, len(a)))
	return p, errors.Join(errs[:]...)
}

func (p *clblast) load() error {
	// The shim's need for this soname is met by the copy that is loaded here.
	peer, err := cgo.Open(cgo.Spec{Sonames: []string{"libclblast.so.1"}, Hint: "install libclblast1", Resident: true})
	if err != nil {
		return err
	}
	defer peer.Close()
	dir, err := os.MkdirTemp("", "gosycl-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "libshim.so")
	if err := cc.Compile(file, shim, "-shared", "-fPIC", peer.Path()); err != nil {
		return err
	}
	p.library, err = cgo.Open(cgo.Spec{Sonames: []string{file}}, cgo.Symbol{Name: "sgemm", Func: &p.sgemm})
	return err
}

func (p *clblast) multiply(s shape) error {
	return status(p.sgemm.Call(choose(s.transA, clblastTrans, clblastNoTrans), choose(s.transB, clblastTrans, clblastNoTrans),
		uintptr(s.m), uintptr(s.n), uintptr(s.k), uintptr(p.a), uintptr(s.lda()), uintptr(p.b), uintptr(s.ldb()), uintptr(p.c), uintptr(p.queue)))
}

func (p *clblast) wait() error { return p.api.Finish(p.queue) }

func (p *clblast) read(c []float32) error {
	return p.api.EnqueueReadBuffer(p.queue, p.c, ocl.True, 0, uintptr(4*len(c)), unsafe.Pointer(&c[0]), 0, nil, nil)
}

func (p *clblast) Close() error {
	return errors.Join(p.api.ReleaseMemObject(p.a), p.api.ReleaseMemObject(p.b), p.api.ReleaseMemObject(p.c),
		p.api.ReleaseCommandQueue(p.queue), p.api.ReleaseContext(p.context), p.library.Close(), p.api.Close())
}

func status(result uintptr, err error) error {
	if err == nil && int32(result) != 0 {
		return fmt.Errorf("status %d", int32(result))
	}
	return err
}
