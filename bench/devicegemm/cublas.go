package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/sycl"
)

// cublas runs on the first CUDA device, in its default mode, which is true float32.
type cublas struct {
	driver, library                       *cgo.Library
	sgemm, destroy, synchronize, download cgo.Func
	release                               cgo.Func
	handle                                uintptr
	matrices                              [3]uintptr
	alpha, beta                           float32
}

func openCuBLAS(info sycl.DeviceInfo, a, b []float32) (_ rival, err error) {
	if !strings.HasPrefix(info.Vendor, "NVIDIA") {
		return nil, fmt.Errorf("%s is no CUDA device", info.Name)
	}
	runtime.LockOSThread() // a CUDA context is current on one thread
	p := &cublas{alpha: 1}
	var initialize, retain, setCurrent, alloc, upload, create cgo.Func
	p.driver, err = cgo.Open(cgo.Spec{Sonames: []string{"libcuda.so.1"}, Resident: true},
		cgo.Symbol{Name: "cuInit", Func: &initialize}, cgo.Symbol{Name: "cuDevicePrimaryCtxRetain", Func: &retain},
		cgo.Symbol{Name: "cuDevicePrimaryCtxRelease_v2", Func: &p.release}, cgo.Symbol{Name: "cuCtxSetCurrent", Func: &setCurrent},
		cgo.Symbol{Name: "cuMemAlloc_v2", Func: &alloc}, cgo.Symbol{Name: "cuMemcpyHtoD_v2", Func: &upload},
		cgo.Symbol{Name: "cuMemcpyDtoH_v2", Func: &p.download}, cgo.Symbol{Name: "cuCtxSynchronize", Func: &p.synchronize})
	if err != nil {
		return nil, err
	}
	p.library, err = cgo.Open(cgo.Spec{
		Sonames: []string{"libcublas.so.13", "libcublas.so.12"}, Dirs: []string{cgo.System, "/usr/local/cuda/lib64"},
		Hint: "put its folder in LD_LIBRARY_PATH", Resident: true,
	}, cgo.Symbol{Name: "cublasCreate_v2", Func: &create}, cgo.Symbol{Name: "cublasSgemm_v2", Func: &p.sgemm}, cgo.Symbol{Name: "cublasDestroy_v2", Func: &p.destroy})
	if err != nil {
		return nil, err
	}
	var context uintptr
	if err := cmp.Or(status(initialize.Call(0)), status(retain.Call(uintptr(unsafe.Pointer(&context)), 0))); err != nil {
		return nil, err
	}
	err = cmp.Or(status(setCurrent.Call(context)), status(create.Call(uintptr(unsafe.Pointer(&p.handle)))))
	for i, values := range [][]float32{a, b, a} {
		err = cmp.Or(err, status(alloc.Call(uintptr(unsafe.Pointer(&p.matrices[i])), uintptr(4*len(values)))))
		err = cmp.Or(err, status(upload.Call(p.matrices[i], uintptr(unsafe.Pointer(&values[0])), uintptr(4*len(values)))))
	}
	return p, err
}

// multiply computes Cᵀ = op(B)ᵀ op(A)ᵀ, since cuBLAS is column-major.
func (p *cublas) multiply(s shape) error {
	return status(p.sgemm.Call(p.handle, choose[uintptr](s.transB, 1, 0), choose[uintptr](s.transA, 1, 0), uintptr(s.n), uintptr(s.m), uintptr(s.k),
		uintptr(unsafe.Pointer(&p.alpha)), p.matrices[1], uintptr(s.ldb()), p.matrices[0], uintptr(s.lda()),
		uintptr(unsafe.Pointer(&p.beta)), p.matrices[2], uintptr(s.n)))
}

func (p *cublas) wait() error { return status(p.synchronize.Call()) }

func (p *cublas) read(c []float32) error {
	return status(p.download.Call(uintptr(unsafe.Pointer(&c[0])), p.matrices[2], uintptr(4*len(c))))
}

// Close frees the matrices with their context.
func (p *cublas) Close() error {
	return errors.Join(status(p.destroy.Call(p.handle)), status(p.release.Call(0)), p.library.Close(), p.driver.Close())
}
