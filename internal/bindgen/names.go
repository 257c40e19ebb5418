package main

import (
	"go/token"
	"strings"
)

// spellings are the words that Go does not write with one capital.
var spellings = func() map[string]string {
	m := map[string]string{}
	for _, word := range strings.Fields(`
		1D 2D 3D ALU AMD API ARM AVC CPU DMA DP4A ECC EU EXT FD FMA FP FP16 FP32 FP64 FPGA GL GPU HW ICD ID IDs IL IMG INTEL
		IP IPC KHR LOD LUID MCA NaN NDRange NUMA NV OpenCL PCI QCOM RG RGB RGBA BGRA ARGB ABGR SIMD SPIRV SVM UUID VPU
		Image1D Image2D Image3D`) {
		m[strings.ToLower(word)] = word
	}
	return m
}()

// exported spells a C name of words and underscores in Go: DEVICE_VENDOR_ID is DeviceVendorID.
func exported(name string) string {
	var out strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		if stem, ok := strings.CutSuffix(word, "Id"); ok {
			word = stem + "ID"
		}
		if known, ok := spellings[word]; ok {
			out.WriteString(known)
		} else if word != "" {
			out.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return out.String()
}

// unexported spells a parameter's name.
func unexported(name string) string {
	first, rest, _ := strings.Cut(name, "_")
	if name = strings.ToLower(first[:1]) + first[1:] + exported(rest); token.IsKeyword(name) {
		return name + "Arg"
	}
	return name
}
