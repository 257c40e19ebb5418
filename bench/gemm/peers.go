//go:build linux

package main

import (
	"os"
	"path/filepath"

	"github.com/klauspost/cpuid/v2"
)

// peer is a library, and the way to make it use the kernels that are wanted.
type peer struct {
	name string
	// library is the file to load, if it is not linked in by flags.
	library    string
	flags, env []string
	// prepared marks libxsmm, which is set beside plans only.
	prepared bool
}

// peers lists the rivals. Where a library may not choose its best kernels by itself, it runs once with each choice.
func (c *config) peers() []peer {
	find := func(sonames ...string) string {
		for _, soname := range sonames {
			for _, path := range []string{filepath.Join(c.folder, "lib", soname), filepath.Join(c.folder, soname), "/usr/lib/x86_64-linux-gnu/" + soname} {
				if _, err := os.Stat(path); err == nil {
					return path
				}
			}
		}
		return sonames[0]
	}
	capped := func(settings ...string) []string {
		if c.isa == "avx2" {
			return settings
		}
		return nil
	}
	// The Haswell kernels of OpenBLAS 0.3.34 crash when it sizes its blocks for an L2 cache of 1 MiB.
	openCap, openL2 := "OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512"
	mklCap, dnnlCap := "MKL_ENABLE_INSTRUCTIONS=AVX2", "ONEDNN_MAX_CPU_ISA=AVX2"
	blis := find("libblis.so.4")

	// BLIS falls back to generic code on a processor that is newer than itself, so it is always told.
	blisAVX2 := "BLIS_ARCH_TYPE=zen3"
	if cpuid.CPU.VendorID == cpuid.Intel {
		blisAVX2 = "BLIS_ARCH_TYPE=haswell"
	}
	peers := []peer{
		{name: "OpenBLAS", library: find("libopenblas.so.0"), env: capped(openCap, openL2)},
		{name: "BLIS", library: blis, env: []string{blisAVX2}},
	}
	if c.wide() {
		peers = append(peers, peer{name: "BLIS skx", library: blis, env: []string{"BLIS_ARCH_TYPE=skx"}})
	}
	// On other makers' processors MKL takes a path of its own, whatever it is told.
	peers = append(peers, peer{name: "MKL", library: find("libmkl_rt.so.3", "libmkl_rt.so.2"), env: capped(mklCap)},
		peer{name: "oneDNN", library: find("libdnnl.so.3"), env: capped(dnnlCap)})
	for _, path := range c.libraries {
		peers = append(peers, peer{name: filepath.Base(path), library: path, env: capped(openCap, openL2, mklCap, dnnlCap)})
	}
	return append(peers, peer{name: "libxsmm", prepared: true, env: capped("LIBXSMM_TARGET=hsw"),
		flags: []string{"-DXSMM", "-L" + c.folder, "-L" + filepath.Join(c.folder, "lib"), "-lxsmm", "-lxsmmnoblas", "-lpthread", "-lrt", "-lm"}})
}

func hasAVX512() bool { return cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512VL) }

// wide reports whether the run is on AVX-512.
func (c *config) wide() bool { return c.isa != "avx2" && hasAVX512() }
